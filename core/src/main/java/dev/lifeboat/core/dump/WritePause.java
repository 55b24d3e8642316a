package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One short attempt to stop writes, open every reader's snapshot, and let the writes go on. */
final class WritePause {
    private static final Logger LOG = LoggerFactory.getLogger(WritePause.class);

    private static final Duration TO_FREEZE = Duration.ofMillis(350);
    private static final long MOST_FROZEN_BYTES = 8L * Units.MIB;

    /** A replica shows a transaction's position a moment after it has committed. */
    private static final Duration REPLICA_SETTLES = Duration.ofMillis(30);

    private final Sessions sessions;
    private final Session helper;
    private final List<Session> readers;
    private final List<TableToDump> tables;
    private final boolean seesOthers;
    private final Job job;

    WritePause(
            Sessions sessions,
            Session helper,
            List<Session> readers,
            List<TableToDump> tables,
            boolean seesOthers,
            Job job) {
        this.sessions = sessions;
        this.seesOthers = seesOthers;
        this.helper = helper;
        this.readers = readers;
        this.tables = tables;
        this.job = job;
    }

    /** Empty if the lock did not come in time. */
    Optional<Snapshot> attempt(Consistency way) throws WriteLocks.Unavailable {
        boolean replica = !Positions.replicas(helper).isEmpty();
        List<TableToDump> outside = tables.stream()
                .filter(source -> !source.table().transactional() && source.hasRowsToRead())
                .sorted(Comparator.comparingLong(TableToDump::estimatedBytes))
                .toList();
        try (WriteLocks locks = new WriteLocks(helper)) {
            locks.prepare(way, tables.stream().map(TableToDump::entry).toList(), sessions);
            RowScanner scanner = new RowScanner(locks.holder(), Integer.MAX_VALUE);
            long start = System.nanoTime();
            if (!locks.acquire()) {
                return Optional.empty();
            }
            Snapshot.begin(readers);
            Instant time = job.clock().instant();
            if (replica) {
                job.sleep(REPLICA_SETTLES);
            }
            Optional<Manifest.Binlog> binlog = Positions.binlog(helper);
            List<ReplicaPosition> sources = replica ? Positions.replicas(helper) : List.of();
            if (!locks.haveHeld()) {
                return Optional.empty();
            }
            Map<ObjectName, Snapshot.Frozen> frozen = new ConcurrentHashMap<>();
            OtherSessions others = new OtherSessions(helper, sessions);
            locks.within(TO_FREEZE, () -> seesOthers && others.areIdle(), () -> freeze(outside, scanner, frozen));
            locks.release();
            Duration pause = Duration.ofNanos(System.nanoTime() - start);
            return Optional.of(new Snapshot(way, readers, time, binlog.orElse(null), sources, frozen, pause));
        }
    }

    /** Reads the small tables that no snapshot covers, as many as time allows. */
    private static void freeze(
            List<TableToDump> smallestFirst, RowScanner scanner, Map<ObjectName, Snapshot.Frozen> frozen) {
        long room = MOST_FROZEN_BYTES;
        for (TableToDump source : smallestFirst) {
            if (source.estimatedBytes() <= room) {
                Optional<Snapshot.Frozen> rows = read(source, scanner);
                rows.ifPresent(found -> frozen.put(source.name(), found));
                room -= rows.map(found -> found.text().size()).orElse(0);
            }
        }
    }

    private static Optional<Snapshot.Frozen> read(TableToDump source, RowScanner scanner) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        List<RowDigest> digests = new ArrayList<>();
        try {
            long inexact = scanner.scan(source.table(), Ranges.whole(source), (batch, length, digest) -> {
                text.write(batch, 0, length);
                digests.add(digest);
            });
            return Optional.of(new Snapshot.Frozen(
                    text,
                    digests.stream().reduce(RowDigest.EMPTY, RowDigest::plus),
                    inexact,
                    Computed.read(scanner, source, Ranges.whole(source))));
        } catch (SqlError e) {
            LOG.debug("{} will be read later, with the other tables", source.name(), e);
            return Optional.empty();
        }
    }
}
