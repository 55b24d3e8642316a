package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One short attempt to stop writes, open every reader's snapshot, and let the writes go on. */
final class WritePause {
    private static final Logger LOG = LoggerFactory.getLogger(WritePause.class);

    /** Writers queue from the moment that the lock is asked for, so this is all that a failed attempt costs them. */
    private static final Duration TO_ACQUIRE = Duration.ofMillis(350);

    private static final Duration TO_FREEZE = Duration.ofMillis(350);
    private static final long MOST_FROZEN_BYTES = 8L * Units.MIB;

    /** A replica shows a transaction's position a moment after it has committed. */
    private static final Duration REPLICA_SETTLES = Duration.ofMillis(30);

    private final Sessions sessions;
    private final Session killer;
    private final List<Session> readers;
    private final List<SourceTable> tables;
    private final Job job;

    /** The server will not ever grant this kind of lock. */
    static final class Unavailable extends Exception {
        Unavailable(SqlError cause) {
            super(cause.words(), cause);
        }
    }

    WritePause(Sessions sessions, Session killer, List<Session> readers, List<SourceTable> tables, Job job) {
        this.sessions = sessions;
        this.killer = killer;
        this.readers = readers;
        this.tables = tables;
        this.job = job;
    }

    /** Empty if the lock did not come in time. */
    Optional<Snapshot> attempt(Consistency way) throws Unavailable {
        try (Session holder = sessions.open()) {
            // Should this program be suspended, the server frees the lock by itself. InnoDB locks a table only outside
            // autocommit, and MariaDB relies on that to wait for open transactions.
            holder.execute(
                    "SET lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, wait_timeout = 3, net_write_timeout = 3, innodb_table_locks = 1, autocommit = 0");
            Scanner scanner = new Scanner(holder, Integer.MAX_VALUE);
            boolean replica = !Positions.replicas(holder).isEmpty();
            List<String> statements = statements(way);
            long start = System.nanoTime();
            if (!acquire(holder, statements)) {
                return Optional.empty();
            }
            Snapshot.begin(readers);
            Instant time = job.clock().instant();
            if (replica) {
                job.sleep(REPLICA_SETTLES);
            }
            Optional<Manifest.Binlog> binlog;
            List<ReplicaPosition> sources;
            try {
                // An answer on this connection also proves that the lock has held until now.
                sources = replica ? Positions.replicas(holder) : List.of();
                binlog = Positions.binlog(holder);
            } catch (SqlError e) {
                LOG.debug("Lost the lock while the snapshots were opened", e);
                return Optional.empty();
            }
            Map<ObjectName, Snapshot.Frozen> frozen = freeze(holder, scanner);
            release(holder, way);
            Duration pause = Duration.ofNanos(System.nanoTime() - start);
            return Optional.of(new Snapshot(way, readers, time, binlog.orElse(null), sources, frozen, pause));
        }
    }

    private List<String> statements(Consistency way) {
        return switch (way) {
            case BACKUP_STAGE -> List.of("BACKUP STAGE START", "BACKUP STAGE BLOCK_COMMIT");
            case TABLE_LOCKS ->
                List.of(tables.stream()
                        .map(table -> table.name().sql() + " READ")
                        .collect(joining(", ", "LOCK TABLES ", "")));
            default -> List.of("FLUSH TABLES WITH READ LOCK");
        };
    }

    private boolean acquire(Session holder, List<String> statements) throws Unavailable {
        Alarm alarm = new Alarm(holder, killer, TO_ACQUIRE);
        SqlError refusal = null;
        try (alarm) {
            statements.forEach(holder::execute);
        } catch (SqlError e) {
            refusal = e;
        }
        // The alarm closes the connection, also when it rang just as the lock came.
        if (holder.isUsable() && refusal != null && !refusal.lockConflict()) {
            throw new Unavailable(refusal);
        }
        return holder.isUsable() && refusal == null;
    }

    /** Reads the small tables that no snapshot covers, as many as time allows. */
    private Map<ObjectName, Snapshot.Frozen> freeze(Session holder, Scanner scanner) {
        List<SourceTable> outside = tables.stream()
                .filter(source ->
                        !source.table().transactional() && source.table().holdsRows())
                .sorted(Comparator.comparingLong(SourceTable::estimatedBytes))
                .toList();
        Map<ObjectName, Snapshot.Frozen> frozen = new HashMap<>();
        Alarm alarm = new Alarm(holder, killer, TO_FREEZE);
        try (alarm) {
            long room = MOST_FROZEN_BYTES;
            for (SourceTable source : outside) {
                if (source.estimatedBytes() > room || !holder.isUsable()) {
                    break;
                }
                Optional<Snapshot.Frozen> rows = read(source, scanner);
                rows.ifPresent(found -> frozen.put(source.name(), found));
                room -= rows.map(found -> found.text().size()).orElse(0);
            }
        }
        return frozen;
    }

    private static Optional<Snapshot.Frozen> read(SourceTable source, Scanner scanner) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        List<RowDigest> digests = new ArrayList<>();
        try {
            long inexact = scanner.scan(source.table(), Ranges.whole(source), (batch, length, digest) -> {
                text.write(batch, 0, length);
                digests.add(digest);
            });
            return Optional.of(
                    new Snapshot.Frozen(text, digests.stream().reduce(RowDigest.EMPTY, RowDigest::plus), inexact));
        } catch (SqlError e) {
            LOG.debug("{} will be read later, with the other tables", source.name(), e);
            return Optional.empty();
        }
    }

    private static void release(Session holder, Consistency way) {
        try {
            holder.execute(way == Consistency.BACKUP_STAGE ? "BACKUP STAGE END" : "UNLOCK TABLES");
        } catch (SqlError e) {
            LOG.debug("The lock ends with its connection instead", e);
        }
    }
}
