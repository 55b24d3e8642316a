package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A restore that bypasses the binary log leaves a gap in it, which no replica or replay may cross unnoticed. */
public final class BinlogGap {

    /** The events that a server writes by itself when it starts, stops or rotates. */
    private static final Set<String> HOUSEKEEPING = Set.of(
            "Format_desc", "Previous_gtids", "Gtid_list", "Binlog_checkpoint", "Start_encryption", "Rotate", "Stop");

    private static final int MOST_FILES = 50;

    private BinlogGap() {}

    /** Whether the log has never held a transaction, so that nothing can be following it. False in doubt. */
    public static boolean isLogUnused(Session session, Target target) {
        List<String> files = Target.optional(session, "SHOW BINARY LOGS").stream()
                .map(row -> row.text(0))
                .toList();
        return !files.isEmpty()
                && files.size() <= MOST_FILES
                && files.get(0).endsWith(".000001")
                && (!target.version().has(Capability.UUID_GTIDS)
                        || session.text("SELECT @@GLOBAL.gtid_executed").isEmpty())
                && files.stream().allMatch(file -> {
                    List<Row> events =
                            Target.optional(session, "SHOW BINLOG EVENTS IN %s LIMIT 20".formatted(Sql.quoted(file)));
                    return !events.isEmpty()
                            && events.stream().allMatch(event -> HOUSEKEEPING.contains(event.text("Event_type")));
                });
    }

    /**
     * Logs, for each schema, a statement that changes nothing and fails wherever the restored tables are missing. It
     * must be DDL: under row logging, a write of no rows is not logged.
     */
    static void mark(TargetConnection connection, Collection<ObjectName> tables) {
        Set<String> marked = new HashSet<>();
        for (ObjectName table : tables) {
            connection.retry("mark the gap in the binary log", (session, inDoubt) -> {
                if (!marked.contains(table.schema())
                        && Target.typeOf(session, table)
                                .filter(type -> !type.equals("VIEW"))
                                .isPresent()) {
                    session.use(table.schema());
                    session.execute("SET sql_log_bin = 1");
                    try {
                        session.execute("ALTER TABLE /* Lifeboat restored this schema outside the binary log */ "
                                + table.sql());
                    } finally {
                        if (session.isUsable()) {
                            session.execute("SET sql_log_bin = 0");
                        }
                    }
                    marked.add(table.schema());
                }
            });
        }
    }
}
