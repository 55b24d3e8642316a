package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.XbcloudStream;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.xbcloud.XbcloudBackup;
import java.util.List;
import java.util.Optional;

/** Finds the stream that a name means, in either layout. */
final class Streams {
    private Streams() {}

    static StoredStream open(Repository repository, String name, Optional<String> series, Job job) {
        Optional<XbcloudBackup> foreign = new XbcloudBackups(repository, job).resolve(name, series);
        if (foreign.isPresent()) {
            return new XbcloudStream(foreign.get(), job);
        }
        Manifest backup = repository.resolve(name, series.orElse(null), kind -> kind != Manifest.Kind.LOGICAL);
        return new ChunkedStream(repository.read(backup), job);
    }

    static boolean isStream(Repository repository, String name, Optional<String> series, Job job) {
        return new XbcloudBackups(repository, job).resolve(name, series).isPresent()
                || repository
                                .resolve(name, series.orElse(null), kind -> kind != Manifest.Kind.STREAM)
                                .kind()
                        != Manifest.Kind.LOGICAL;
    }

    /** A physical backup after those that it builds on. */
    static List<StoredStream> chain(Repository repository, String name, Optional<String> series, Job job) {
        XbcloudBackups foreign = new XbcloudBackups(repository, job);
        return foreign.resolve(name, series)
                .map(foreign::chain)
                .orElseGet(() -> ownChain(repository, name, series, job));
    }

    private static List<StoredStream> ownChain(Repository repository, String name, Optional<String> series, Job job) {
        Manifest last = repository.resolve(name, series.orElse(null), Manifest.Kind.PHYSICAL::equals);
        if (last.physical() == null) {
            throw Failure.usage(
                    "Backup %s is not a physical backup.".formatted(last.name()),
                    "`lifeboat get` gives back a stream as it was stored.");
        }
        List<Manifest> chain =
                last.physical().incremental() ? new Lineage(repository.list()).requireIntact(last) : List.of(last);
        return chain.stream()
                .<StoredStream>map(link -> new ChunkedStream(repository.read(link), job))
                .toList();
    }
}
