package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.Chains;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import java.util.List;
import java.util.Optional;

/** Finds the stream that a name means. */
final class Streams {
    private Streams() {}

    static StoredStream open(Repository repository, String name, Optional<String> series, Job job) {
        Manifest backup = repository.resolve(name, series.orElse(null), kind -> kind != Manifest.Kind.LOGICAL);
        return new ChunkedStream(repository.read(backup), job);
    }

    static boolean isPhysical(Repository repository, String name, Optional<String> series) {
        return repository.resolve(name, series.orElse(null)).kind() != Manifest.Kind.LOGICAL;
    }

    /** A physical backup after those that it builds on. */
    static List<StoredStream> chain(Repository repository, String name, Optional<String> series, Job job) {
        Manifest last = repository.resolve(name, series.orElse(null), Manifest.Kind.PHYSICAL::equals);
        if (last.physical() == null) {
            throw Failure.usage(
                    "Backup %s is not a physical backup.".formatted(last.name()),
                    "`lifeboat get` gives back a stream as it was stored.");
        }
        List<Manifest> others = last.physical().incremental() ? Chains.complete(repository.list()) : List.of();
        return Chains.upTo(last, others).stream()
                .<StoredStream>map(link -> new ChunkedStream(repository.read(link), job))
                .toList();
    }
}
