package dev.lifeboat.core.load.table;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.Grants;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.journal.Journal;
import dev.lifeboat.core.load.journal.JournalEntries;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A table that a resume loads again, because the journal cannot say which rows it should have by now. Others may have
 * written to it, so it stays until the new one stands beside it and shows that it holds nothing but the source's rows.
 * The journal's marks go on describing the old table until then.
 */
final class Reload {
    static final String REMEDY = "Something else has written to it. Empty or rename it, and it is loaded again.";

    private final TableTask table;
    private final TableDdl ddl;
    private final JournalEntries past;

    /** Columns that some rows leave to a default such as the time, which no second load repeats. */
    private final Set<TablePart.Column> unrepeatable = ConcurrentHashMap.newKeySet();

    Reload(TableTask table, TableDdl ddl) {
        this.table = table;
        this.ddl = ddl;
        this.past = table.past;
    }

    static boolean isAllowed(TableTask table, Grants grants) {
        return Stream.of("SELECT", "INSERT", "CREATE", "ALTER", "DROP")
                .allMatch(privilege -> grants.throughout(table.name.schema(), privilege));
    }

    void note(Batch batch) {
        ddl.columns().stream()
                .filter(column -> !batch.fills(column.name()) && hasComputedDefault(column))
                .forEach(unrepeatable::add);
    }

    /** Whether the old table has a row that the new one lacks, or has it more often. */
    boolean wouldLoseRows(Session session) {
        List<TablePart.Column> columns = ddl.columns().stream()
                .filter(column -> !column.generated() && !unrepeatable.contains(column))
                .toList();
        List<String> key = ddl.keyColumns();
        boolean keyed = !key.isEmpty()
                && columns.stream().map(TablePart.Column::name).toList().containsAll(key);
        String query = keyed
                ? "SELECT 1 FROM %s a LEFT JOIN %s b USING (%s) WHERE %s <> %s"
                        .formatted(
                                table.name.sql(),
                                table.place.sql(),
                                Sql.names(key),
                                hash("a", columns),
                                hash("b", columns))
                : "SELECT 1 FROM (SELECT %3$s AS h, 1 AS n FROM %1$s a UNION ALL SELECT %3$s, -1 FROM %2$s a) r GROUP BY h HAVING SUM(n) > 0"
                        .formatted(table.name.sql(), table.place.sql(), hash("a", columns));
        return session.first(query + " LIMIT 1").isPresent();
    }

    /** If this is interrupted, the table is missing, and the next resume creates it afresh. */
    void replace(TargetConnection connection, Journal journal, Runnable recordLoaded) {
        connection.retry("drop the old " + table.name, (session, inDoubt) -> TableSwap.drop(session, table.name));
        if (!past.has(JournalEntry.LOADED)) {
            recordLoaded.run();
        }
        if (past.awaitsComparison()) {
            int part = past.parts(JournalEntry.COMPARED).size();
            journal.record(connection.session(), new JournalEntry(table.item, JournalEntry.COMPARED, part, 0, ""));
        }
        connection.retry("put " + table.name + " in place", (session, inDoubt) -> {
            if (!inDoubt || Target.exists(session, table.place)) {
                session.use(table.name.schema());
                connection.rename(table.place.sql() + " TO " + table.name.sql());
            }
        });
        table.place = table.name;
    }

    private static String hash(String alias, List<TablePart.Column> columns) {
        return columns.stream()
                .map(column ->
                        "IFNULL(CRC32(%s), 'NULL')".formatted(whole(alias + "." + Sql.name(column.name()), column)))
                .map(value -> ", " + value)
                .collect(joining("", "UNHEX(LEFT(SHA2(CONCAT_WS(',', ''", "), 256), 32))"));
    }

    /** The value as a string, with all its digits. */
    private static String whole(String value, TablePart.Column column) {
        return switch (column.type()) {
            case "float" -> value + " + 0e0";
            case "vector" -> "HEX(" + value + ")";
            default -> "CONCAT(" + value + ")";
        };
    }

    private static boolean hasComputedDefault(TablePart.Column column) {
        Words words = new Words(column.sql().bytes(), column.sql().dialect());
        return words.seek("DEFAULT")
                && words.seek("(", "CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "LOCALTIME", "LOCALTIMESTAMP");
    }
}
