package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes changes to the structure of tables wait until the backup ends: by the instance's backup lock where there is
 * one, and otherwise by having used each table in a transaction that stays open.
 */
final class DdlGuard {
    private static final int TABLES_PER_STATEMENT = 50;

    private static final int MOST_SHARED_TABLES = 500;

    /** MariaDB searches all the locks of a transaction for each new one, so one connection takes quadratic time. */
    private static final int TABLES_PER_HOLDER = 1000;

    private static final int MOST_HOLDERS = 8;

    /** Room for the holders, the snapshot's locks and the application. */
    private static final int SPARE_CONNECTIONS = 64;

    private final Sessions sessions;
    private final Duration patience;
    private final List<Session> holders = new ArrayList<>();
    private final boolean wholeInstance;
    private volatile List<ObjectName> held = List.of();

    private DdlGuard(Sessions sessions, Duration patience, Session first, boolean wholeInstance) {
        this.sessions = sessions;
        this.patience = patience;
        this.holders.add(first);
        this.wholeInstance = wholeInstance;
    }

    static DdlGuard open(Sessions sessions, Duration patience) {
        Session session = connect(sessions, patience);
        if (sessions.version().has(Capability.BACKUP_LOCK)) {
            try {
                session.execute("LOCK INSTANCE FOR BACKUP");
                return new DdlGuard(sessions, patience, session, true);
            } catch (SqlError e) {
                if (e.connectionLost() || e.lockConflict()) {
                    throw explain(e);
                }
                // Denied, or a managed server that does not offer it.
            }
        }
        return new DdlGuard(sessions, patience, session, false);
    }

    /** Whether tables cannot be created either. */
    boolean coversWholeInstance() {
        return wholeInstance;
    }

    /** Protects these tables in place of any earlier ones. */
    synchronized void protect(List<ObjectName> tables) {
        if (!wholeInstance) {
            addHolders(Math.min(1 + (tables.size() - 1) / TABLES_PER_HOLDER, MOST_HOLDERS));
            holders.forEach(holder -> holder.execute("START TRANSACTION READ ONLY"));
            held = tables;
            try {
                int count = holders.size();
                for (int i = 0; i < count; i++) {
                    touch(holders.get(i), tables.subList(tables.size() * i / count, tables.size() * (i + 1) / count));
                }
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

    /** Throws if a connection, and with it the protection, was lost. It also keeps firewalls from dropping it. */
    synchronized void confirm() {
        try {
            holders.forEach(holder -> holder.execute("DO 0"));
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

    /** Where connections may run out, these are the ones to do without: the snapshot's locks need some too. */
    private void addHolders(int wanted) {
        if (holders.size() >= wanted || !hasConnectionsToSpare(holders.get(0))) {
            return;
        }
        try {
            while (holders.size() < wanted) {
                holders.add(connect(sessions, patience));
            }
        } catch (Failure e) {
            if (e.kind() == Failure.Kind.CANCELLED) {
                throw e;
            }
            while (holders.size() > 1) {
                holders.remove(1).close();
            }
        }
    }

    private static boolean hasConnectionsToSpare(Session session) {
        long used = session.row("SHOW GLOBAL STATUS LIKE 'Threads_connected'").number(1);
        long limit = session.number(
                "SELECT IF(@@max_user_connections > 0, LEAST(@@max_user_connections, @@max_connections), @@max_connections)");
        return limit - used >= SPARE_CONNECTIONS;
    }

    private static Session connect(Sessions sessions, Duration patience) {
        Session session = sessions.open();
        // Waiting here holds up nobody's reads or writes.
        session.execute("SET lock_wait_timeout = " + Math.max(patience.toSeconds(), 1));
        return session;
    }

    private static Failure explain(SqlError error) {
        return error.lockConflict()
                ? Failure.failed(
                                Subject.SERVER,
                                "A table is being changed, or is locked for writing, and the backup gave up waiting for it.",
                                "Run the backup when that has ended, or raise %s.".formatted(Option.LOCK_WAIT))
                        .because(error)
                : Failure.of(error);
    }
}
