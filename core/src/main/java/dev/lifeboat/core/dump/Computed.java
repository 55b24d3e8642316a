package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Key;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.rows.RowDigest;
import java.util.List;
import java.util.Set;

/**
 * What a table's STORED generated columns held. No statement can set them, and what a server computes depends on its
 * version and on the writer's session: the time zone, the SQL mode, {@code div_precision_increment} and more.
 *
 * @param columns those columns, and the ones that tie a value to its row, in the table's order
 * @param digest of the rows, cut down to these columns
 */
public record Computed(List<String> columns, RowDigest digest) {
    public Computed {
        columns = List.copyOf(columns);
    }

    /** None for a table without such columns. Without a key, a row is known by all that is sure to come back exactly. */
    static List<String> columnsOf(Table table, Set<String> storedGenerated) {
        if (storedGenerated.isEmpty() || !table.holdsRows()) {
            return List.of();
        }
        Key key = table.key();
        return table.columns().stream()
                .filter(column -> storedGenerated.contains(column.name())
                        || (key == null
                                ? !column.generated() && !column.type().equals("json")
                                : key.columns().contains(column.name())))
                .map(Column::name)
                .toList();
    }

    /** The table as if it had only these columns, and none of them generated, so that all of them are read. */
    public static Table cutDown(Table table, List<String> columns) {
        List<Column> kept = table.columns().stream()
                .filter(column -> columns.contains(column.name()))
                .map(column ->
                        new Column(column.name(), column.type(), column.collation(), column.nullable(), false, false))
                .toList();
        return new Table(
                table.name(), table.create(), table.engine(), kept, null, table.transactional(), table.history());
    }

    /** The digest of the rows of {@code FROM from}. It costs nothing for a table without such columns. */
    static RowDigest read(RowScanner scanner, TableToDump source, String from) {
        RowDigest[] sum = {RowDigest.EMPTY};
        if (!source.computed().isEmpty()) {
            scanner.scan(
                    cutDown(source.table(), source.computed()),
                    from,
                    (text, length, digest) -> sum[0] = sum[0].plus(digest));
        }
        return sum[0];
    }
}
