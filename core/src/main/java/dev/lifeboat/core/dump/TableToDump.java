package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Key;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.RowFilter;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table on the server, before its definition and rows are read.
 *
 * @param table with an empty CREATE statement
 * @param splitKey null where the table cannot be cut into ranges
 * @param historyLost whether it is versioned by transaction id, a history that no other server can take
 * @param computed the columns of its {@link Computed} digest; none if it has no STORED generated column
 * @param filter which of its rows are wanted
 */
record TableToDump(
        Inventory.Entry entry,
        Table table,
        @Nullable SplitKey splitKey,
        boolean historyLost,
        List<String> computed,
        RowFilter filter) {
    private static final int LEAST_BYTES_PER_ROW = 24;

    ObjectName name() {
        return table.name();
    }

    /** False if only its definition is saved. */
    boolean hasRowsToRead() {
        return table.holdsRows() && !filter.dropsAllRows(name());
    }

    /** The user's conditions, ready to be joined by AND. A line ends each, since it may end in a comment. */
    List<String> conditions() {
        return filter.conditions(name()).stream()
                .map(condition -> "(" + condition + "\n)")
                .toList();
    }

    long estimatedRows() {
        return hasRowsToRead() ? entry.rows() : 0;
    }

    /** Just after a load the server's count of rows is current, while its count of bytes is not. */
    long estimatedBytes() {
        return Math.max(entry.bytes(), entry.rows() * LEAST_BYTES_PER_ROW);
    }

    /** Reads columns and keys with two queries a schema, however many tables it has. */
    static List<TableToDump> readAll(Session session, Inventory inventory, RowFilter filter) {
        Map<String, List<Inventory.Entry>> bySchema = inventory.tables().stream()
                .collect(Collectors.groupingBy(entry -> entry.name().schema(), TreeMap::new, Collectors.toList()));
        List<TableToDump> tables = new ArrayList<>();
        bySchema.forEach((schema, entries) -> {
            String only = entries.size() == 1 ? entries.get(0).name().name() : null;
            Map<String, List<Row>> columns = byTable(
                    session,
                    schema,
                    only,
                    "COLUMNS",
                    "ORDINAL_POSITION, COLUMN_NAME, DATA_TYPE, COLLATION_NAME, IS_NULLABLE, EXTRA, GENERATION_EXPRESSION,"
                            + " COLUMN_KEY, IF(COLUMN_KEY = 'PRI', COLUMN_TYPE, '') AS KEY_TYPE");
            Map<String, List<Row>> keys = byTable(
                    session,
                    schema,
                    only,
                    "STATISTICS",
                    "SEQ_IN_INDEX, COLUMN_NAME, INDEX_NAME, NON_UNIQUE, SUB_PART, COLLATION, INDEX_TYPE");
            for (Inventory.Entry entry : entries) {
                String name = entry.name().name();
                tables.add(
                        of(entry, columns.getOrDefault(name, List.of()), keys.getOrDefault(name, List.of()), filter));
            }
        });
        return tables;
    }

    /** Each table's rows in the order of the first of {@code columns}. */
    private static Map<String, List<Row>> byTable(
            Session session, String schema, @Nullable String only, String view, String columns) {
        String query = "SELECT TABLE_SCHEMA, TABLE_NAME, %s FROM information_schema.%s WHERE TABLE_SCHEMA = %s%s"
                .formatted(
                        columns, view, Sql.quoted(schema), only == null ? "" : " AND TABLE_NAME = " + Sql.quoted(only));
        return session.query(query).stream()
                .filter(row -> row.text(0).equals(schema))
                .sorted(Comparator.comparingLong(row -> row.number(2)))
                .collect(Collectors.groupingBy(row -> row.text(1)));
    }

    private static TableToDump of(Inventory.Entry entry, List<Row> columnRows, List<Row> keyRows, RowFilter filter) {
        Optional<Row> rowStart = columnRows.stream()
                .filter(row -> row.text("GENERATION_EXPRESSION").equals("ROW START"))
                .findFirst();
        boolean historyLost =
                rowStart.filter(row -> row.text("DATA_TYPE").equals("bigint")).isPresent();
        boolean history = entry.versioned() && !historyLost;
        List<Column> columns = new ArrayList<>(
                columnRows.stream().map(row -> column(row, history)).toList());
        if (history && rowStart.isEmpty()) {
            columns.add(new Column("row_start", "timestamp", null, false, false, false));
            columns.add(new Column("row_end", "timestamp", null, false, false, false));
        }
        Map<String, String> keyTypes = new HashMap<>();
        columnRows.stream()
                .filter(row -> row.text("COLUMN_KEY").equals("PRI"))
                .forEach(row -> keyTypes.put(row.text("COLUMN_NAME"), row.text("KEY_TYPE")));
        List<Row> parts = clusteredKey(keyRows, keyTypes.keySet());
        Key key = parts.isEmpty()
                ? null
                : new Key(
                        parts.get(0).text("INDEX_NAME"),
                        parts.stream().map(row -> row.text("COLUMN_NAME")).toList());
        Table table =
                new Table(entry.name(), RawSql.of(""), entry.engine(), columns, key, entry.transactional(), history);
        Set<String> storedGenerated = columnRows.stream()
                .filter(row -> row.text("EXTRA").contains("STORED GENERATED") && !isPeriod(row))
                .map(row -> row.text("COLUMN_NAME"))
                .collect(Collectors.toSet());
        return new TableToDump(
                entry,
                table,
                SplitKey.of(parts, columns, keyTypes),
                historyLost,
                filter.dropsAllRows(entry.name()) ? List.of() : Computed.columnsOf(table, storedGenerated),
                filter);
    }

    private static boolean isPeriod(Row column) {
        return Set.of("ROW START", "ROW END").contains(column.text("GENERATION_EXPRESSION"));
    }

    private static Column column(Row row, boolean history) {
        String collation = row.textOrNull("COLLATION_NAME");
        return new Column(
                row.text("COLUMN_NAME"),
                row.text("DATA_TYPE").toLowerCase(Locale.ROOT).intern(),
                collation == null ? null : collation.intern(),
                row.text("IS_NULLABLE").equals("YES"),
                !row.text("GENERATION_EXPRESSION").isEmpty() && !(history && isPeriod(row)),
                row.text("EXTRA").contains("auto_increment"));
    }

    /** The parts of the primary key or, failing that, of the unique key whose columns the server marks as primary. */
    private static List<Row> clusteredKey(List<Row> keyRows, Set<String> marked) {
        Map<String, List<Row>> unique = keyRows.stream()
                .filter(row -> row.number("NON_UNIQUE") == 0)
                .collect(Collectors.groupingBy(row -> row.text("INDEX_NAME"), TreeMap::new, Collectors.toList()));
        if (unique.containsKey("PRIMARY")) {
            return unique.get("PRIMARY");
        }
        return unique.values().stream()
                .filter(parts -> parts.stream()
                        .map(row -> row.text("COLUMN_NAME"))
                        .collect(Collectors.toSet())
                        .equals(marked))
                .findFirst()
                .orElse(List.of());
    }
}
