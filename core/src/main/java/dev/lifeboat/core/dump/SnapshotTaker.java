package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes the best snapshot that the account's privileges and the server's load allow. */
final class SnapshotTaker {
    private static final int QUIET_ATTEMPTS = 10;
    private static final Duration BETWEEN_QUIET_ATTEMPTS = Duration.ofMillis(20);

    private final Sessions sessions;
    private final Session helper;
    private final List<Session> readers;
    private final PauseAttempts attempts;
    private final boolean seesOthers;
    private final Job job;

    SnapshotTaker(Sessions sessions, Session helper, List<Session> readers, boolean seesOthers, Job job) {
        this.sessions = sessions;
        this.helper = helper;
        this.readers = readers;
        this.seesOthers = seesOthers;
        this.attempts = new PauseAttempts(sessions, helper, seesOthers, job);
        this.job = job;
        readers.forEach(reader -> reader.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
    }

    Snapshot take(List<TableToDump> tables, Duration lockWait) {
        WritePause pause = new WritePause(sessions, helper, readers, tables, seesOthers, job);
        return attempts.run(pause::attempt, !tables.isEmpty(), lockWait)
                .orElseGet(this::withoutLocks)
                .settled();
    }

    /** Why the better ways did not work, for a message. */
    String obstacles() {
        return attempts.obstacles();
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
