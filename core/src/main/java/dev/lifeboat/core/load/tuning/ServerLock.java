package dev.lifeboat.core.load.tuning;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementLock;
import dev.lifeboat.core.server.UserLock;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The right to restore into a server and to change its settings, which one client has at a time. It is a user lock on
 * a connection that the server drops soon after its heartbeat stops, so it ends with its holder however that dies.
 */
public final class ServerLock implements AutoCloseable {
    private static final String LOCK = "lifeboat.restore";
    static final String NAME = Sql.quoted(LOCK);

    private static final Logger LOG = LoggerFactory.getLogger(ServerLock.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(2);
    private static final Duration SILENCE = Duration.ofSeconds(15);
    private static final long PATIENCE_SECONDS = SILENCE.toSeconds() + 10;

    private final Session session;

    /** Null if the server has user locks. */
    private final @Nullable StatementLock substitute;

    private final Runnable onLost;
    private final CountDownLatch closed = new CountDownLatch(1);

    private ServerLock(Session session, @Nullable StatementLock substitute, Runnable onLost) {
        this.substitute = substitute;
        this.session = session;
        this.onLost = onLost;
    }

    /**
     * Waits for a dead holder's lock to lapse, and refuses if the holder is alive. Cancelling the job does not release
     * the lock, since cleaning up needs it.
     *
     * @param onLost runs when the heartbeat finds the connection gone
     */
    public static ServerLock acquire(Server server, Job job, Runnable onLost) {
        Session session = server.open(job.uncancellable());
        StatementLock substitute = null;
        try {
            session.readTimeout(SILENCE);
            session.execute("SET wait_timeout = " + SILENCE.toSeconds());
            String address = server.settings().address();
            if (!await(session, address, job)) {
                job.note("The server has no GET_LOCK. Only with PROCESS can an account see another account's restore.");
                substitute = StatementLock.acquire(server, session, LOCK, job).orElseThrow(() -> taken(address));
            }
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
        ServerLock lock = new ServerLock(session, substitute, onLost);
        Thread heartbeat = new Thread(lock::beat, "restore-heartbeat");
        heartbeat.setDaemon(true);
        heartbeat.start();
        return lock;
    }

    /** Whether the server has {@code GET_LOCK}. */
    public boolean isUserLock() {
        return substitute == null;
    }

    /** Asks the server. True also proves that it has not restarted, which could have lost recent commits. */
    public synchronized boolean isHeld() {
        try {
            return session.isUsable()
                    && (substitute == null
                            ? session.number("SELECT IS_USED_LOCK(" + NAME + ") = CONNECTION_ID()") == 1
                            : substitute.isHeld() && session.number("SELECT 1") == 1);
        } catch (SqlError e) {
            LOG.debug("The connection that held the restore lock is gone", e);
            return false;
        }
    }

    /**
     * Runs work on the lock's own connection. The server ends a statement before it frees that connection's locks, so
     * the next holder sees all that the work did, even if this program dies with a statement on its way.
     */
    synchronized boolean whileHeld(Duration limit, Predicate<Session> work) {
        session.readTimeout(limit);
        try {
            return work.test(session);
        } finally {
            if (session.isUsable()) {
                session.readTimeout(SILENCE);
            }
        }
    }

    @Override
    public synchronized void close() {
        closed.countDown();
        session.close();
        if (substitute != null) {
            substitute.close();
        }
    }

    /** False on a server without user locks. */
    private static boolean await(Session session, String address, Job job) {
        long idleBefore = 0;
        for (int second = 0; second < PATIENCE_SECONDS; second++) {
            job.checkCancelled();
            UserLock answer = UserLock.acquire(session, LOCK, 1);

            if (answer != UserLock.TAKEN) {
                return answer == UserLock.HELD;
            }
            if (second == 0) {
                job.note("Waiting to see whether an earlier restore into this server is still running.");
            }
            long idle = session.number(
                    "SELECT COALESCE(MAX(TIME), %d) FROM information_schema.PROCESSLIST".formatted(idleBefore)
                            + " WHERE COMMAND = 'Sleep' AND ID = IS_USED_LOCK(" + NAME + ")");
            if (idle < idleBefore) {
                break; // That was a heartbeat.
            }
            idleBefore = idle;
        }
        throw taken(address);
    }

    private static Failure taken(String address) {
        return Failure.refused(
                Subject.SERVER,
                "Another restore is running on %s. Nothing was changed.".formatted(address),
                "Wait for it to end; it puts its own settings back.");
    }

    private void beat() {
        try {
            while (!closed.await(HEARTBEAT.toMillis(), TimeUnit.MILLISECONDS)) {
                if (!isHeld()) {
                    if (closed.getCount() > 0) {
                        onLost.run();
                    }
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
