package dev.lifeboat.core.physical.clone;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.UserLock;
import java.time.Duration;

/**
 * Keeps DDL out while the files are copied. The plugin could take this lock itself, but would keep it for up to half an
 * hour after losing its recipient. On a connection of ours it ends with that connection.
 */
final class BackupLock implements AutoCloseable {
    /** How long the lock outlasts a Lifeboat that is suspended, or whose machine or network has gone. */
    private static final Duration LEASE = Duration.ofSeconds(60);

    private final Session session;

    BackupLock(Server server, Duration lockWait) {
        session = server.open();
        session.execute("SET lock_wait_timeout = %1$d, wait_timeout = %2$d, net_write_timeout = %2$d"
                .formatted(Math.max(1, lockWait.toSeconds()), LEASE.toSeconds()));
        if (UserLock.acquire(session, "lifeboat.clone", 0) == UserLock.TAKEN) {
            throw Donor.busy();
        }
        try {
            session.execute("LOCK INSTANCE FOR BACKUP");
        } catch (SqlError e) {
            if (e.lockConflict()) {
                throw Failure.refused(
                                Subject.SERVER,
                                "DDL was still running after %s, so the backup did not get its lock."
                                        .formatted(Units.duration(lockWait)),
                                "Back up when it has finished, or raise %s.".formatted(Option.LOCK_WAIT))
                        .because(e);
            }
            throw e;
        }
    }

    /** For queries before the first {@link #renew()}. The lock does not lapse while one runs here, however long. */
    Session session() {
        return session;
    }

    /** Fails unless the lock has held until now. It lapses unless the calls keep coming. */
    synchronized void renew() {
        try {
            session.readTimeout(LEASE);
            session.execute("DO 0");
        } catch (SqlError e) {
            throw e.failure("keep the backup lock");
        }
    }

    /** From any thread. */
    void abort() {
        session.abort();
    }

    @Override
    public void close() {
        session.close();
    }
}
