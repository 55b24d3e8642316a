package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Ends the backup when others queue behind it. A statement that wants a table to itself
 * waits for the backup's metadata lock, and every later statement on that table waits for that one.
 */
final class Watchdog {
    private static final Duration INTERVAL = Duration.ofMillis(500);

    /** One statement may wait for the backup. A second is queueing behind the first. */
    private static final int QUEUE = 2;

    private final CountDownLatch stopped = new CountDownLatch(1);

    void stop() {
        stopped.countDown();
    }

    /**
     * Watches until {@link #stop()}.
     *
     * @param seesOthers whether the account has PROCESS; without it, any waiting statement counts as a queue
     * @param held the tables on which the backup has a metadata lock at the moment
     */
    void watch(
            Session session,
            OtherSessions activity,
            boolean seesOthers,
            DdlGuard guard,
            Supplier<List<ObjectName>> held)
            throws InterruptedException {
        session.execute("SET lock_wait_timeout = 1");
        long pause = INTERVAL.toNanos();
        while (!stopped.await(pause, TimeUnit.NANOSECONDS)) {
            long start = System.nanoTime();
            guard.confirm();
            if (!seesOthers
                    || activity.running().stream()
                                    .filter(OtherSessions.Running::waitsForTable)
                                    .count()
                            >= QUEUE) {
                probe(session, held);
            }
            // With very many tables a round is real work: keep it to a tenth of the time.
            pause = Math.max(INTERVAL.toNanos(), 10 * (System.nanoTime() - start));
        }
    }

    /** Queues as any client would. On a table that the backup has locked, the head of that queue waits for the backup. */
    private void probe(Session session, Supplier<List<ObjectName>> held) {
        List<ObjectName> tables = held.get();
        try {
            DdlGuard.touch(session, tables);
        } catch (SqlError e) {
            if (!e.lockConflict()) {
                throw e;
            }
            if (stopped.getCount() > 0 && new HashSet<>(held.get()).containsAll(tables)) {
                throw Failure.failed(
                                Subject.SERVER,
                                "A statement such as ALTER TABLE or LOCK TABLES is waiting for the backup, and others must queue behind it. The backup gave way.",
                                "Run the backup again when no table is being changed, or back up a replica.")
                        .because(new DdlConflict(e));
            }
        }
    }
}
