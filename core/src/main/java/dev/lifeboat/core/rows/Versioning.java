package dev.lifeboat.core.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The rows of a system-versioned table. A row is current if it ends at the last time that its server knows. */
public final class Versioning {
    public static final String END_2038 = "2038-01-19 03:14:07.999999";
    private static final String END_2106 = "2106-02-07 06:28:15.999999";

    /** That time on whichever server reads it. */
    private static final String END_HERE = "COALESCE(/*M!110500 '%s', */ '%s')".formatted(END_2106, END_2038);

    private final Table table;
    private final String endColumn;
    private final int start;
    private final int end;

    /** For a table with {@linkplain Table#history() history}. */
    public Versioning(Table table) {
        Optional<CreateTable> create =
                CreateTable.parse(SqlText.of(table.create().bytes(), Dialect.DEFAULT));
        List<String> names = table.storedColumns().stream().map(Column::name).toList();
        this.table = table;
        this.start =
                create.map(definition -> names.indexOf(definition.rowStart())).orElse(-1);
        this.endColumn = create.map(CreateTable::rowEnd).orElse("");
        this.end = names.indexOf(endColumn);
    }

    /** Empty if the table's definition is not at hand. */
    String endColumn() {
        return endColumn;
    }

    /** An expression for a row's end that keeps a current row current on the server that loads it. */
    static String loaded(String value) {
        return replacingEnd(value, END_HERE);
    }

    /** An expression for a row's end as {@code origin} would have it. */
    static String asOn(ServerVersion origin, String value) {
        return replacingEnd(value, "'" + (origin.has(Capability.ROWS_END_IN_2106) ? END_2106 : END_2038) + "'");
    }

    /** The table as {@link #currentRows} has it. */
    public Table withoutHistory() {
        List<Column> stored = table.storedColumns();
        List<Column> columns = new ArrayList<>(table.columns());
        columns.removeAll(List.of(stored.get(start), stored.get(end)));
        return new Table(table.name(), table.create(), table.engine(), columns, null, table.transactional(), false);
    }

    /** The current ones among stored rows, without their periods. */
    public byte[] currentRows(InputStream stored) throws IOException {
        StringBuilder kept = new StringBuilder();
        // A field may hold a carriage return, but neither a line feed nor a tab.
        for (String row : Splitter.on('\n').omitEmptyStrings().split(new String(stored.readAllBytes(), ISO_8859_1))) {
            List<String> fields = new ArrayList<>(Splitter.on('\t').splitToList(row));
            if (fields.get(end).equals(END_2038) || fields.get(end).equals(END_2106)) {
                fields.remove(Math.max(start, end));
                fields.remove(Math.min(start, end));
                kept.append(String.join("\t", fields)).append('\n');
            }
        }
        return kept.toString().getBytes(ISO_8859_1);
    }

    private static String replacingEnd(String value, String end) {
        return "IF(CONCAT(%1$s) IN ('%2$s', '%3$s'), %4$s, %1$s)".formatted(value, END_2038, END_2106, end);
    }
}
