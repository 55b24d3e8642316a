package dev.lifeboat.core.load.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A journal in a schema of its own on the target. The sessions that write rows write it too, so it is in the binlog
 * exactly when they are.
 */
public final class ServerJournal implements Journal {
    static final String PREFIX = "_lifeboat_restore_";

    private static final int MARKS_A_STATEMENT = 500;

    private final String name;
    private final String schema;
    private final String table;

    ServerJournal(String run) {
        this.name = PREFIX + run;
        this.schema = Sql.name(name);
        this.table = schema + ".progress";
    }

    static ServerJournal create(Session session, String run) {
        ServerJournal journal = new ServerJournal(run);
        session.execute("CREATE DATABASE IF NOT EXISTS " + journal.schema);
        session.use(PREFIX + run);
        session.execute("CREATE TABLE IF NOT EXISTS " + journal.table + " (item INT, step INT, part INT,"
                + " value BIGINT NOT NULL, note BLOB NOT NULL, written TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,"
                + " PRIMARY KEY (item, step, part)) ENGINE = InnoDB");
        return journal;
    }

    /** The answer to a COMMIT that never came. */
    public Optional<JournalEntry> find(Session session, int item, int step, int part) {
        return session.first("SELECT * FROM %s WHERE item = %d AND step = %d AND part = %d"
                        .formatted(table, item, step, part))
                .map(ServerJournal::mark);
    }

    /**
     * Those of these tables that were written to after the journal, which the restore writes with or after all its rows.
     * It goes by InnoDB's UPDATE_TIME, which counts whole seconds, and which a restart forgets.
     */
    List<ObjectName> writtenLater(Session session, Collection<ObjectName> tables) {
        if (session.globalVariable("information_schema_stats_expiry").isPresent()) {
            session.execute("SET SESSION information_schema_stats_expiry = 0");
        }
        Map<ObjectName, Long> times = new HashMap<>();
        tables.stream()
                .map(ObjectName::schema)
                .distinct()
                .forEach(home -> updateTimes(session, home)
                        .forEach((each, time) -> times.put(new ObjectName(home, each), time)));
        try {
            // MySQL dates a table by a transaction's commit. MariaDB dates it by the start, which a mark never
            // precedes.
            long own = Math.max(
                    updateTimes(session, name).getOrDefault("progress", 0L),
                    session.number("SELECT COALESCE(UNIX_TIMESTAMP(MAX(written)), 0) FROM " + table));
            return tables.stream()
                    .filter(each -> times.getOrDefault(each, 0L) > own)
                    .toList();
        } catch (SqlError e) {
            if (e.errorCode() == ErrorCode.NO_SUCH_COLUMN) {
                return List.of(); // Release 1.0.0 dated no marks.
            }
            throw e;
        }
    }

    private static Map<String, Long> updateTimes(Session session, String home) {
        Map<String, Long> times = new HashMap<>();
        session.query(
                        "SELECT TABLE_NAME, FLOOR(UNIX_TIMESTAMP(UPDATE_TIME)) FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND ENGINE = 'InnoDB' AND UPDATE_TIME IS NOT NULL"
                                .formatted(Sql.quoted(home)))
                .forEach(row -> times.put(row.text(0), row.number(1)));
        return times;
    }

    @Override
    public boolean isTransactional() {
        return true;
    }

    @Override
    public List<JournalEntry> read(Session session) {
        try {
            return session.query("SELECT * FROM " + table).stream()
                    .map(ServerJournal::mark)
                    .toList();
        } catch (SqlError e) {
            if (e.errorCode() == ErrorCode.NO_SUCH_TABLE) {
                return List.of();
            }
            throw e;
        }
    }

    @Override
    public void record(Session session, List<JournalEntry> marks) {
        for (int from = 0; from < marks.size(); from += MARKS_A_STATEMENT) {
            session.execute(marks.subList(from, Math.min(from + MARKS_A_STATEMENT, marks.size())).stream()
                    .map(mark -> "(" + mark.item() + "," + mark.step() + "," + mark.part() + "," + mark.value() + ","
                            + Sql.literal(mark.note().getBytes(UTF_8)) + ")")
                    .collect(joining(",", "INSERT INTO " + table + " (item, step, part, value, note) VALUES ", "")));
        }
    }

    @Override
    public void forgetRows(Session session, int item) {
        session.execute("DELETE FROM " + table + " WHERE item = " + item + " AND step <> " + JournalEntry.CLAIMED);
    }

    @Override
    public void delete(Session session) {
        session.execute("DROP DATABASE IF EXISTS " + schema);
    }

    private static JournalEntry mark(Row row) {
        return new JournalEntry(
                (int) row.number(0), (int) row.number(1), (int) row.number(2), row.number(3), row.text(4));
    }
}
