package dev.lifeboat.core.load.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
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
import java.util.stream.Stream;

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

    /** What a table's UPDATE_TIME says of writes after the journal's last. It counts whole seconds. */
    enum Writes {
        NONE,
        SOME,
        /** It has no time, as after a crash, or a rebuild by the restore itself. */
        UNKNOWN,
        /** Its time is lost or inexact, and the server ran on without the restore. */
        UNKNOWN_AFTER_STOP,
        /** Its engine or the journal gives no time to go by. */
        UNDATED
    }

    /** The restore writes the journal with or after all its rows. */
    Map<ObjectName, Writes> laterWrites(Session session, Collection<ObjectName> tables) {
        if (session.globalVariable("information_schema_stats_expiry").isPresent()) {
            session.execute("SET SESSION information_schema_stats_expiry = 0");
        }
        Row marks;
        try {
            marks = session.row(
                    "SELECT COALESCE(UNIX_TIMESTAMP(MAX(written)), 0), MAX(IF(step = %d, written, NULL)) <=> MAX(written) FROM %s"
                            .formatted(JournalEntry.STOPPED, table));
        } catch (SqlError e) {
            if (e.errorCode() == ErrorCode.NO_SUCH_COLUMN) {
                return Map.of(); // Release 1.0.0 dated no marks.
            }
            throw e;
        }
        Map<ObjectName, Row> times = new HashMap<>();
        Stream.concat(Stream.of(name), tables.stream().map(ObjectName::schema))
                .distinct()
                .forEach(home -> session.query(
                                "SELECT TABLE_NAME, FLOOR(UNIX_TIMESTAMP(UPDATE_TIME)), ENGINE, FLOOR(UNIX_TIMESTAMP(CREATE_TIME)) FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s"
                                        .formatted(Sql.quoted(home)))
                        .forEach(row -> times.put(new ObjectName(home, row.text(0)), row)));
        Row journal = times.get(new ObjectName(name, "progress"));
        boolean restarted = journal == null || journal.isNull(1);
        // MySQL dates a table by a transaction's commit. MariaDB dates it by the start, which a mark never precedes.
        long own = Math.max(journal == null ? 0 : journal.number(1), marks.number(0));
        Writes unknown = marks.number(1) == 1 ? Writes.UNKNOWN_AFTER_STOP : Writes.UNKNOWN;
        return Maps.toMap(tables, each -> {
            Row time = times.get(each);
            if (time == null || time.isNull(1)) {
                boolean rebuilt = time != null && time.number(3) > own;
                return rebuilt ? Writes.UNKNOWN_AFTER_STOP : restarted ? unknown : Writes.UNKNOWN;
            }
            // Other engines give their file's time, which a flush or a repair also sets. Aria's trails its cache.
            if (time.number(1) <= own) {
                return time.text(2).equals("Aria") ? Writes.UNDATED : Writes.NONE;
            }
            return time.text(2).equals("InnoDB") ? Writes.SOME : restarted ? unknown : Writes.UNKNOWN_AFTER_STOP;
        });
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
