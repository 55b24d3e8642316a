package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the best snapshot that the account's privileges and the server's load allow. */
final class SnapshotTaker {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotTaker.class);

    /** Between attempts, long enough for the writers that queued to catch up. */
    private static final Duration BETWEEN_PAUSES = Duration.ofSeconds(1);

    private static final int QUIET_ATTEMPTS = 10;
    private static final Duration BETWEEN_QUIET_ATTEMPTS = Duration.ofMillis(20);

    private final Sessions sessions;
    private final Session helper;
    private final List<Session> readers;
    private final boolean seesOthers;
    private final Job job;
    private final Map<Consistency, String> obstacles = new EnumMap<>(Consistency.class);

    SnapshotTaker(Sessions sessions, Session helper, List<Session> readers, boolean seesOthers, Job job) {
        this.sessions = sessions;
        this.helper = helper;
        this.readers = readers;
        this.seesOthers = seesOthers;
        this.job = job;
        readers.forEach(reader -> reader.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
    }

    Snapshot take(List<SourceTable> tables, Duration lockWait) {
        return withPause(tables, lockWait).orElseGet(this::withoutLocks).settled();
    }

    /** Why the better ways did not work, for a message. */
    String obstacles() {
        return obstacles.entrySet().stream()
                .map(entry -> entry.getKey() + ": " + entry.getValue())
                .collect(joining("; "));
    }

    private Optional<Snapshot> withPause(List<SourceTable> tables, Duration lockWait) {
        WritePause pause = new WritePause(sessions, helper, readers, tables, job);
        Deque<Consistency> ways = new ArrayDeque<>();
        if (sessions.version().has(Capability.BACKUP_STAGES)) {
            ways.add(Consistency.BACKUP_STAGE);
        } else if (seesOthers) {
            ways.add(Consistency.GLOBAL_LOCK);
        } else {
            obstacles.put(
                    Consistency.GLOBAL_LOCK, "without PROCESS, a long query would go unseen and stall the server");
        }
        if (!tables.isEmpty()) {
            ways.add(Consistency.TABLE_LOCKS);
        }
        long deadline = System.nanoTime() + lockWait.toNanos();
        // The best way gets two turns before the ways start to take turns.
        for (int turn = 1; !ways.isEmpty(); turn++) {
            Consistency way = ways.getFirst();
            try {
                Optional<Snapshot> snapshot = attempt(pause, way);
                if (snapshot.isPresent()) {
                    return snapshot;
                }
            } catch (WriteLocks.Unavailable e) {
                LOG.debug("No {} on this server", way, e);
                obstacles.put(ways.removeFirst(), String.valueOf(e.getMessage()));
                continue;
            }
            if (System.nanoTime() + BETWEEN_PAUSES.toNanos() > deadline) {
                break;
            }
            job.emit(new Event.Retry("pause writes", turn, BETWEEN_PAUSES, obstacles.getOrDefault(way, "")));
            job.sleep(BETWEEN_PAUSES);
            if (turn > 1) {
                ways.addLast(ways.removeFirst());
            }
        }
        return Optional.empty();
    }

    private Optional<Snapshot> attempt(WritePause pause, Consistency way) throws WriteLocks.Unavailable {
        Optional<Long> blocker =
                way == Consistency.GLOBAL_LOCK ? new Activity(helper, sessions).flushBlocker(job) : Optional.empty();
        if (blocker.isPresent()) {
            obstacles.put(way, "connection %d is running a long query or holds table locks".formatted(blocker.get()));
            return Optional.empty();
        }
        Optional<Snapshot> snapshot = pause.attempt(way);
        if (snapshot.isEmpty()) {
            obstacles.put(way, "running writes did not end in time");
        }
        return snapshot;
    }

    /**
     * Snapshots that were opened while nothing was committed are all the same. Where that cannot be shown, one snapshot
     * is still consistent with itself.
     */
    private Snapshot withoutLocks() {
        boolean provable = sessions.version().has(Capability.SNAPSHOT_POSITION)
                || helper.globalVariable("gtid_mode").orElse("").equals("ON");
        for (int attempt = 0; provable && attempt < QUIET_ATTEMPTS; attempt++) {
            String lsn = redoPosition();
            Snapshot snapshot = observed(Consistency.LOCK_FREE, readers);
            if (snapshot.binlog() != null && lsn.equals(redoPosition()) && agreeOnPosition()) {
                return snapshot;
            }
            job.sleep(BETWEEN_QUIET_ATTEMPTS);
        }
        readers.forEach(reader -> reader.execute("ROLLBACK"));
        List<Session> one = readers.subList(0, 1);
        if (!provable) {
            Snapshot.begin(one);
            return new Snapshot(
                    Consistency.SINGLE_CONNECTION,
                    one,
                    job.clock().instant(),
                    null,
                    List.of(),
                    Map.of(),
                    Duration.ZERO);
        }
        return observed(Consistency.SINGLE_CONNECTION, one);
    }

    /** Opens the snapshots, and gives them the server's positions only if those stood still meanwhile. */
    private Snapshot observed(Consistency way, List<Session> some) {
        Optional<Manifest.Binlog> binlog = Positions.binlog(helper);
        List<ReplicaPosition> sources = Positions.replicas(helper);
        // A transaction that is in the log already, but not yet visible, moves no position when it commits.
        boolean committing = sessions.version().has(Capability.UUID_GTIDS)
                && !helper.text("SELECT @@GLOBAL.gtid_owned").isEmpty();
        Snapshot.begin(some);
        boolean still =
                !committing && binlog.equals(Positions.binlog(helper)) && sources.equals(Positions.replicas(helper));
        return new Snapshot(
                way,
                some,
                job.clock().instant(),
                still ? binlog.orElse(null) : null,
                still ? sources : List.of(),
                Map.of(),
                Duration.ZERO);
    }

    private boolean agreeOnPosition() {
        return !sessions.version().has(Capability.SNAPSHOT_POSITION)
                || readers.stream().map(Positions::ofSnapshot).distinct().count() == 1;
    }

    /** InnoDB's own log also moves for writes that bypass the binary log. Older servers do not show it. */
    private String redoPosition() {
        return helper
                .query(
                        "SHOW GLOBAL STATUS WHERE Variable_name IN ('Innodb_redo_log_current_lsn', 'Innodb_lsn_current')")
                .stream()
                .map(row -> row.text(1))
                .collect(joining());
    }
}
