package dev.lifeboat.core.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.LoadData;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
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

    /** Null unless the rows include history. */
    private final @Nullable String rowEndName;

    private final int rowEnd;
    private final @Nullable ServerVersion origin;

    private RowFormat(List<Column> columns, @Nullable String rowEndName, @Nullable ServerVersion origin) {
        this.columns = columns;
        this.rowEndName = rowEndName;
        this.rowEnd = columns.stream().map(Column::name).toList().indexOf(Objects.requireNonNullElse(rowEndName, ""));
        this.origin = origin;
    }

    public static RowFormat of(Table table) {
        return asOn(null, table);
    }

    /** For reading rows on any server as {@code origin} would give them. */
    public static RowFormat asOn(@Nullable ServerVersion origin, Table table) {
        return new RowFormat(table.storedColumns(), table.history() ? new Versioning(table).endColumn() : null, origin);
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
                rowEndName,
                origin);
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
                : IntStream.range(0, columns.size()).mapToObj(this::select).collect(joining(", "));
    }

    private String select(int field) {
        Column column = columns.get(field);
        return field == rowEnd && origin != null ? Versioning.asOn(origin, name(column)) : select(column);
    }

    /** The expression that gives one field. */
    public static String select(Column column) {
        return ColumnCodec.of(column).select(name(column));
    }

    /** What follows FROM to reach every row of {@code table}. */
    public String source(ObjectName table) {
        return rowEndName != null ? table.sql() + " FOR SYSTEM_TIME ALL" : table.sql();
    }

    /** The statement that loads stored rows into {@code target}. The name of the file is a label to a stream. */
    public String loadData(String file, ObjectName target, boolean mayHaveTriggers) {
        List<LoadData.Field> fields = new ArrayList<>();
        for (Column column : columns) {
            ColumnCodec codec = ColumnCodec.of(column);
            UnaryOperator<String> conversion = codec.loadsDirectly() ? null : codec::load;
            fields.add(new LoadData.Field(
                    column.name(), fields.size() == rowEnd ? Versioning::loaded : conversion, column.autoIncrement()));
        }
        return new LoadData("binary", fields).sql(file, target.sql(), mayHaveTriggers);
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
            sql.append(i == 0 ? "" : ",").append(value(i, fields.get(i)));
        }
        sql.append(')');
    }

    /** What an INSERT gives for the stored field at this place in a row. */
    public String value(int place, byte @Nullable [] field) {
        String literal = literal(columns.get(place), field);
        return place == rowEnd ? Versioning.loaded(literal) : literal;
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
