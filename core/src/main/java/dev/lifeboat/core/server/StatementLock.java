package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A named lock on a server that has no {@code GET_LOCK}. Its holder keeps a statement with that name running, and looks
 * for others' only once its own shows, so of two contenders at least one sees the other. Without {@code PROCESS}, an
 * account sees only its own statements.
 */
public final class StatementLock implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatementLock.class);

    /** The statement of a holder that has died ends within this time. */
    private static final Duration SLEEP = Duration.ofSeconds(4);

    private static final Duration PATIENCE = SLEEP.plusSeconds(3);
    private static final Duration POLL = Duration.ofMillis(100);

    /** One look could fall between two of a holder's statements. */
    private static final int LOOKS = 3;

    private final Session sleeper;
    private final String statement;
    private final Thread thread;

    private StatementLock(Session sleeper, String name) {
        this.sleeper = sleeper;
        this.statement = "DO SLEEP(%d), %s".formatted(SLEEP.toSeconds(), Sql.quoted(name));
        this.thread = new Thread(this::keepRunning, "statement-lock");
        thread.setDaemon(true);
    }

    /** Empty if another connection keeps it. Cancelling the job does not release it. */
    public static Optional<StatementLock> acquire(Server server, Session session, String name, Job job) {
        long started = System.nanoTime();
        while (true) {
            StatementLock lock = new StatementLock(server.open(job.uncancellable()), name);
            boolean alone = false;
            try {
                lock.thread.start();
                alone = lock.isAlone(session, job);
            } finally {
                if (!alone) {
                    lock.close();
                }
            }
            if (alone || System.nanoTime() - started > PATIENCE.toNanos()) {
                return alone ? Optional.of(lock) : Optional.empty();
            }
            // Of two that came together, one is first the next time.
            job.sleep(POLL.multipliedBy(ThreadLocalRandom.current().nextInt(1, 10)));
        }
    }

    /** False once its connection is lost. */
    public boolean isHeld() {
        return thread.isAlive();
    }

    @Override
    public void close() {
        sleeper.kill();
    }

    private boolean isAlone(Session session, Job job) {
        // A proxy that hides the statement leaves nothing to wait for.
        long started = System.nanoTime();
        while (isHeld() && running(session, "=") == 0 && System.nanoTime() - started < SLEEP.toNanos()) {
            job.sleep(POLL);
        }
        for (int look = 0; look < LOOKS; look++) {
            job.sleep(POLL);
            if (running(session, "<>") > 0) {
                return false;
            }
        }
        return true;
    }

    private long running(Session session, String comparison) {
        return session.number("SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE INFO = %s AND ID %s %d"
                .formatted(Sql.quoted(statement), comparison, sleeper.id()));
    }

    private void keepRunning() {
        try (sleeper) {
            while (sleeper.isUsable()) {
                sleeper.execute(statement);
            }
        } catch (SqlError | Failure e) {
            LOG.debug("The connection that held a lock is gone", e);
        }
    }
}
