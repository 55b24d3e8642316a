package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds MySQL's commits still while something else fixes a moment, to learn that moment's place in the binary log. */
public final class CommitPause {
    /** From asking for the lock. Then the writers go on, even if the position is lost by it. */
    private static final Duration LONGEST = Duration.ofSeconds(1);

    /**
     * What came of it.
     *
     * @param binlog null if a transaction was committed meanwhile
     * @param obstacle why that could happen
     */
    public record Result(Manifest.@Nullable Binlog binlog, Duration paused, String obstacle) {}

    private final Sessions sessions;
    private final Session helper;
    private final Runnable fixMoment;

    private CommitPause(Sessions sessions, Runnable fixMoment) {
        this.sessions = sessions;
        this.helper = sessions.open();
        this.fixMoment = fixMoment;
    }

    /** Runs {@code fixMoment} exactly once: under a lock if one comes within {@code lockWait}, and otherwise without. */
    public static Result around(Runnable fixMoment, Server server, Duration lockWait, Job job) {
        try (Sessions sessions = new Sessions(server)) {
            CommitPause pause = new CommitPause(sessions, fixMoment);
            PauseAttempts attempts = new PauseAttempts(
                    sessions, pause.helper, new OtherSessions(pause.helper, sessions).seesOthers(), job);
            return attempts.run(pause::attempt, true, lockWait)
                    .orElseGet(() -> new Result(
                            pause.observe(),
                            Duration.ZERO,
                            "commits could not be paused (%s)".formatted(attempts.obstacles())));
        }
    }

    private Optional<Result> attempt(Consistency way) throws WriteLocks.Unavailable {
        try (WriteLocks locks = new WriteLocks(helper)) {
            locks.prepare(
                    way,
                    way == Consistency.TABLE_LOCKS
                            ? Inventory.read(helper, Selection.all()).tables()
                            : List.of(),
                    sessions);
            long start = System.nanoTime();
            if (!locks.acquire()) {
                return Optional.empty();
            }
            CompletableFuture<Void> deadline = CompletableFuture.runAsync(
                    locks::abort,
                    CompletableFuture.delayedExecutor(
                            start + LONGEST.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS));
            try {
                Manifest.Binlog binlog = observe();
                locks.release();
                Duration taken = Duration.ofNanos(System.nanoTime() - start);
                return Optional.of(
                        taken.compareTo(LONGEST) < 0
                                ? new Result(binlog, taken, "the log moved on although writes were paused")
                                : new Result(
                                        binlog,
                                        LONGEST,
                                        "the server needed longer than the second for which commits may be paused"));
            } finally {
                deadline.cancel(false);
            }
        }
    }

    /** The position belongs to the moment if it stood still around it, whatever was or was not locked. */
    private Manifest.@Nullable Binlog observe() {
        Manifest.Binlog before = position();
        // A transaction that is in the log already, but not yet committed, is missing from the GTID set.
        boolean committing = !helper.text("SELECT @@GLOBAL.gtid_owned").isEmpty();
        fixMoment.run();
        return !committing && before.equals(position()) ? before : null;
    }

    /** Unlike SHOW BINARY LOG STATUS, this table reads the position and the GTID set under one lock. */
    private Manifest.Binlog position() {
        Row row = helper.row("SELECT `LOCAL`->>'$.binary_log_file', `LOCAL`->>'$.binary_log_position',"
                + " `LOCAL`->>'$.gtid_executed' FROM performance_schema.log_status");
        return new Manifest.Binlog(row.text(0), row.number(1), row.text(2).replace("\n", ""));
    }
}
