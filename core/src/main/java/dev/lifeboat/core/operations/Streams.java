package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import java.util.Optional;

/** Finds the stream that a name means. */
final class Streams {
    private Streams() {}

    static StoredStream open(Repository repository, String name, Optional<String> series, Job job) {
        Manifest backup = repository.resolve(name, series.orElse(null), kind -> kind != Manifest.Kind.LOGICAL);
        return new ChunkedStream(repository.read(backup), job);
    }
}
