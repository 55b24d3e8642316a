package dev.lifeboat.core.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.sql.LoadData;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that read a table's rows as exact bytes and load them again. A stored row is a line of fields
 * separated by tabs, with {@code \N} for NULL, and with backslash, tab, line feed and NUL escaped byte by byte.
 */
public final class RowFormat {
    /** The settings of a connection that reads rows. */
    public static final String READ_SESSION =
            "SET character_set_results = binary, time_zone = '+00:00', sql_mode = '', sql_big_selects = 1";

    /** The {@code sql_mode} of a connection that loads rows, which must also be in UTC. */
    public static final String LOAD_SQL_MODE = "NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES";

    private static final Set<String> NUMBERS =
            Set.of("tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year");
    private static final Set<String> TIMES = Set.of("date", "time", "datetime", "timestamp");

    private final List<Column> columns;
    private final boolean history;

    private RowFormat(List<Column> columns, boolean history) {
        this.columns = columns;
        this.history = history;
    }

    public static RowFormat of(Table table) {
        return new RowFormat(table.storedColumns(), table.history());
    }

    /**
     * Which of a row's fields hold a blank geometry, as ADD COLUMN leaves in the rows that exist. Only an INSERT that
     * leaves the column out stores that again.
     */
    public BitSet blankGeometries(List<byte @Nullable []> fields) {
        BitSet blank = new BitSet();
        for (int i = 0; i < columns.size(); i++) {
            byte[] field = fields.get(i);
            blank.set(
                    i,
                    field != null
                            && field.length == 0
                            && Column.isGeometry(columns.get(i).type()));
        }
        return blank;
    }

    public RowFormat without(BitSet fields) {
        return new RowFormat(
                IntStream.range(0, columns.size())
                        .filter(i -> !fields.get(i))
                        .mapToObj(columns::get)
                        .toList(),
                history);
    }

    /** One for each field. A table of generated columns alone has none, and its rows are empty lines. */
    public List<Column> columns() {
        return columns;
    }

    /** How many fields a stored row has. */
    public int fields() {
        return Math.max(columns.size(), 1);
    }

    /** The expressions that give a row's fields. */
    public String selectList() {
        return columns.isEmpty()
                ? "''"
                : columns.stream()
                        .map(column -> ColumnCodec.of(column).select(name(column)))
                        .collect(joining(", "));
    }

    /** What follows FROM to reach every row of {@code table}. */
    public String source(ObjectName table) {
        return history ? table.sql() + " FOR SYSTEM_TIME ALL" : table.sql();
    }

    /** The statement that loads stored rows into {@code target}. The name of the file is a label to a stream. */
    public String loadData(String file, ObjectName target) {
        List<LoadData.Field> fields = new ArrayList<>();
        for (Column column : columns) {
            ColumnCodec codec = ColumnCodec.of(column);
            fields.add(new LoadData.Field(
                    column.name(), codec.loadsDirectly() ? null : codec::load, column.autoIncrement()));
        }
        return new LoadData("binary", fields).sql(file, target.sql());
    }

    /** An INSERT up to and including VALUES, for rows written by {@link #appendValues}. */
    public String insertInto(ObjectName target) {
        return "INSERT INTO " + target.sql()
                + columns.stream().map(RowFormat::name).collect(joining(", ", " (", ")")) + " VALUES ";
    }

    /** Appends a row from {@link RowDecoder} as a list of values in parentheses. The text is ASCII. */
    public void appendValues(List<byte @Nullable []> fields, StringBuilder sql) {
        sql.append('(');
        for (int i = 0; i < columns.size(); i++) {
            sql.append(i == 0 ? "" : ",").append(literal(columns.get(i), fields.get(i)));
        }
        sql.append(')');
    }

    /** The expression that gives the column its value from {@code binary}, an expression for a stored field. */
    public static String fromBinary(Column column, String binary) {
        // Without the cast, a number would be taken from a hexadecimal literal's bits, not from its text.
        return ColumnCodec.of(column).load("CAST(" + binary + " AS BINARY)");
    }

    /** A stored field as an SQL expression in ASCII that means the same under every {@code sql_mode}. */
    public static String literal(Column column, byte @Nullable [] field) {
        if (field == null) {
            return "NULL";
        }
        String type = column.type();
        boolean integral = NUMBERS.contains(type) || ColumnCodec.of(column) == ColumnCodec.NUMBERED;
        boolean quoted = TIMES.contains(type) || type.equals("float") || type.equals("double");
        if ((integral || quoted) && isPlain(field, integral ? "-." : "-+.e: ")) {
            String text = new String(field, US_ASCII);
            // A SET with its 64th member is beyond what MySQL takes from a bare number.
            return quoted ? "'" + text + "'" : type.equals("set") ? "CAST(" + text + " AS UNSIGNED)" : text;
        }
        return ColumnCodec.of(column).load("_binary X'" + HexFormat.of().formatHex(field) + "'");
    }

    private static boolean isPlain(byte[] field, String punctuation) {
        for (byte b : field) {
            if ((b < '0' || b > '9') && punctuation.indexOf(b) < 0) {
                return false;
            }
        }
        return field.length > 0 && !new String(field, US_ASCII).contains("--");
    }

    private static String name(Column column) {
        return Sql.name(column.name());
    }
}
