package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One moment of a server, held open by connections that all see the same rows.
 *
 * @param binlog null where the position of that moment is not known
 * @param frozen rows of non-transactional tables, read while writes were paused
 * @param pause how long writes were held up, in the attempt that succeeded
 */
record Snapshot(
        Consistency consistency,
        List<Session> readers,
        Instant time,
        Manifest.@Nullable Binlog binlog,
        List<ReplicaPosition> sources,
        Map<ObjectName, Frozen> frozen,
        Duration pause) {
    /** The rows of a small table as stored text. */
    record Frozen(ByteArrayOutputStream text, RowDigest digest, long inexactRows, RowDigest computed) {}

    /** Starts a fresh snapshot on each session. */
    static void begin(List<Session> readers) {
        readers.forEach(reader -> reader.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"));
    }

    /** The same snapshot with the positions that only it can tell. */
    Snapshot settled() {
        Session first = readers.get(0);
        Manifest.Binlog position = first.version().has(Capability.SNAPSHOT_POSITION)
                ? Positions.ofSnapshot(first)
                        .map(at -> Positions.withGtids(first, at, Optional.ofNullable(binlog)))
                        .orElse(null)
                : binlog;
        List<ReplicaPosition> corrected = sources.stream()
                .map(source -> Positions.corrected(first, source))
                .toList();
        return new Snapshot(consistency, readers, time, position, corrected, frozen, pause);
    }
}
