package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.List;

/**
 * Makes changes to the structure of tables wait until the backup ends: by the instance's backup lock where there is
 * one, and otherwise by having used each table in a transaction that stays open.
 */
final class DdlGuard {
    private static final int TABLES_PER_STATEMENT = 50;

    private static final int MOST_SHARED_TABLES = 500;

    private final Session session;
    private final boolean wholeInstance;
    private volatile List<ObjectName> held = List.of();

    private DdlGuard(Session session, boolean wholeInstance) {
        this.session = session;
        this.wholeInstance = wholeInstance;
    }

    static DdlGuard open(Sessions sessions, Duration patience) {
        Session session = sessions.open();
        // Waiting here holds up nobody's reads or writes.
        session.execute("SET lock_wait_timeout = " + Math.max(patience.toSeconds(), 1));
        if (sessions.version().mysqlAtLeast(8, 0, 0)) {
            try {
                session.execute("LOCK INSTANCE FOR BACKUP");
                return new DdlGuard(session, true);
            } catch (SqlError e) {
                if (e.connectionLost() || e.lockConflict()) {
                    throw explain(e);
                }
                // Denied, or a managed server that does not offer it.
            }
        }
        return new DdlGuard(session, false);
    }

    /** Whether tables cannot be created either. */
    boolean coversWholeInstance() {
        return wholeInstance;
    }

    /** Protects these tables in place of any earlier ones. */
    synchronized void protect(List<ObjectName> tables) {
        if (!wholeInstance) {
            session.execute("START TRANSACTION READ ONLY");
            held = tables;
            try {
                touch(session, tables);
            } catch (SqlError e) {
                throw explain(e);
            }
        }
    }

    /**
     * Readies a reader, which could otherwise queue behind a change that is itself waiting for this guard. With few
     * tables the reader takes the same locks beforehand. With many that costs too much, and it gives up soon instead.
     */
    void admit(Session reader) {
        if (isSharedByReaders()) {
            reader.execute("SET lock_wait_timeout = 3");
            try {
                touch(reader, held);
            } catch (SqlError e) {
                throw explain(e);
            }
        }
        reader.execute("SET lock_wait_timeout = " + (wholeInstance || isSharedByReaders() ? 60 : 5));
    }

    /** Whether readers keep their locks on all tables, rather than one at a time. */
    boolean isSharedByReaders() {
        return !wholeInstance && held.size() <= MOST_SHARED_TABLES;
    }

    /** The tables on which this guard holds a metadata lock. */
    List<ObjectName> held() {
        return held;
    }

    /** Throws if the connection, and with it the protection, was lost. It also keeps firewalls from dropping it. */
    synchronized void confirm() {
        try {
            session.execute("DO 0");
        } catch (SqlError e) {
            throw e.failure("keep table definitions from changing during the backup");
        }
    }

    /** Takes a shared metadata lock on each table. One that is broken, gone or forbidden is passed over. */
    static void touch(Session session, List<ObjectName> tables) {
        for (int from = 0; from < tables.size(); from += TABLES_PER_STATEMENT) {
            List<ObjectName> some = tables.subList(from, Math.min(from + TABLES_PER_STATEMENT, tables.size()));
            try {
                session.execute(some.stream()
                        .map(name -> "SELECT 1 FROM " + name.sql() + " WHERE FALSE")
                        .collect(joining(" UNION ALL ")));
            } catch (SqlError e) {
                if (e.connectionLost() || e.lockConflict()) {
                    throw e;
                }
                if (some.size() > 1) {
                    some.forEach(name -> touch(session, List.of(name)));
                }
            }
        }
    }

    private static Failure explain(SqlError error) {
        return error.lockConflict()
                ? Failure.failed(
                                "A table is being changed, or is locked for writing, and the backup gave up waiting for it.",
                                "Run the backup when that has ended, or raise --lock-wait.")
                        .because(error)
                : Failure.of(error);
    }
}
