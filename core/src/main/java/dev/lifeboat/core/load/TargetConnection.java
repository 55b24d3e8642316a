package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One thread's connection to the target, made when first needed and again when it is lost. */
public final class TargetConnection implements AutoCloseable {
    /** For work that changes settings by itself: asking for it makes the next work start from the engine's own. */
    public static final List<RawSql> UNKNOWN_STATE = List.of(RawSql.of("DO 0"));

    private static final int ATTEMPTS = 12;
    private static final long FIRST_DELAY_MILLIS = 50;
    private static final long LONGEST_DELAY_MILLIS = 5000;

    /** Something to try until it works. */
    public interface Attempt {
        /** It is in doubt if an earlier try lost its connection, and so may have taken effect. */
        void run(Session session, boolean inDoubt) throws IOException;
    }

    private final TargetConnections connections;
    private final int slot;
    private final Job job;
    /** Cancelled along with the job, except that it waits for a RENAME TABLE to end. */
    private final Job sessionJob;

    private volatile @Nullable Session session;
    private Job.@Nullable Subscription cancellation;
    private boolean renaming;
    private List<RawSql> state = List.of();

    TargetConnection(TargetConnections connections, int slot, Job job) {
        this.connections = connections;
        this.slot = slot;
        this.job = job;
        this.sessionJob = job.uncancellable();
    }

    /** The connection with the engine's own settings. */
    public Session session() {
        return session(List.of());
    }

    /** The same connection every time, for a script whose state would be lost with it. */
    public Session pinned() {
        Session current = session;
        if (current != null && !current.isUsable()) {
            throw connections.lockLost();
        }
        return session();
    }

    public void retry(String action, Attempt attempt) {
        retry(action, List.of(), attempt);
    }

    /** Tries again after a deadlock, a lock timeout or a lost connection. Any failure rolls back. */
    public void retry(String action, List<RawSql> wanted, Attempt attempt) {
        boolean inDoubt = false;
        for (int number = 1; ; number++) {
            try {
                attempt.run(session(wanted), inDoubt);
                return;
            } catch (IOException e) {
                rollBack();
                throw new UncheckedIOException(e);
            } catch (RuntimeException e) {
                rollBack();
                job.checkCancelled();
                if (!(e instanceof SqlError error)
                        || number == ATTEMPTS
                        || !(ServerErrors.isPassing(error) || error.errorCode() == ErrorCode.QUERY_INTERRUPTED)) {
                    throw e;
                }
                inDoubt |= error.connectionLost() || error.errorCode() == ErrorCode.QUERY_INTERRUPTED;
                long ceiling = Math.min(FIRST_DELAY_MILLIS << number, LONGEST_DELAY_MILLIS);
                Duration delay = Duration.ofMillis(ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling));
                job.emit(new Event.Retry(action, number, delay, error.words()));
                job.sleep(delay);
            }
        }
    }

    /** Runs RENAME TABLE with these moves, from within {@link #retry}. */
    public void rename(String moves) {
        uninterrupted(() -> Objects.requireNonNull(session).execute("RENAME TABLE " + moves));
    }

    /** MariaDB does not undo a RENAME TABLE that is killed, and can leave a table with triggers unreadable. */
    public void uninterrupted(Runnable rename) {
        synchronized (this) {
            job.checkCancelled();
            renaming = true;
        }
        try {
            rename.run();
        } finally {
            synchronized (this) {
                renaming = false;
            }
            if (job.isCancelled()) {
                sessionJob.cancel();
            }
        }
    }

    /** Stops whatever it is doing, from any thread. */
    public void kill() {
        Session current = session;
        if (current != null) {
            current.kill();
        }
    }

    @Override
    public void close() {
        if (cancellation != null) {
            cancellation.close();
            cancellation = null;
        }
        Session current = session;
        if (current != null) {
            current.close();
            session = null;
        }
    }

    private Session session(List<RawSql> wanted) {
        Session current = session;
        if (current == null || !current.isUsable()) {
            close();
            cancellation = job.onCancel(this::cancelUnlessRenaming);
            current = connections.connect(slot, sessionJob);
            session = current;
            state = List.of();
        } else if (wanted.size() < state.size()
                || !wanted.subList(0, state.size()).equals(state)) {
            connections.reset(current);
            state = List.of();
        }
        List<RawSql> missing = wanted.subList(state.size(), wanted.size());
        state = wanted;
        for (RawSql statement : missing) {
            try {
                current.execute(statement.bytes());
            } catch (SqlError e) {
                close();
                throw e;
            }
        }
        return current;
    }

    private void rollBack() {
        Session current = session;
        if (current != null && current.isUsable()) {
            try {
                current.execute("ROLLBACK");
            } catch (SqlError e) {
                close();
            }
        }
    }

    private synchronized void cancelUnlessRenaming() {
        if (!renaming) {
            sessionJob.cancel();
        }
    }
}
