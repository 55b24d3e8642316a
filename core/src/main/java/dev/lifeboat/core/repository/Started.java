package dev.lifeboat.core.repository;

import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The first object of a backup, which claims its name.
 * Its {@code machine} and {@code pid} are the writer's {@link ProcessId}.
 */
public record Started(
        int format, String id, String series, Manifest.Kind kind, Instant started, String machine, long pid) {

    public Started {
        Stream.of(id, series, kind, started, machine).forEach(Objects::requireNonNull);
    }

    static Started now(String series, Manifest.Kind kind, Instant time) {
        ProcessId writer = ProcessId.current();
        return new Started(
                Manifest.FORMAT, UUID.randomUUID().toString(), series, kind, time, writer.machine(), writer.pid());
    }

    static Started of(Manifest backup) {
        return new Started(backup.format(), backup.id(), backup.series(), backup.kind(), backup.started(), "", 0);
    }

    boolean writerHasDied() {
        return new ProcessId(machine, pid).hasDied();
    }
}
