package dev.lifeboat.core.export;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.rows.delimited.ColumnType;
import dev.lifeboat.core.sql.SqlText;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.YearMonth;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Spells one column's stored values for CSV, and learns from them which ClickHouse type holds them all. */
final class CsvColumn {
    private static final int CLICKHOUSE_DECIMAL_DIGITS = 38;

    private final Column column;
    private final CsvStyle style;
    private final TextDecoder decoder;
    /** What the type has in parentheses: an ENUM's members, a DECIMAL's digits. */
    private final List<String> arguments;

    private final boolean unsigned;
    private boolean beyondClickHouseDates;
    private long guardedCells;

    /** @param definition null for a column that the CREATE TABLE does not name, such as the period of a history row */
    CsvColumn(Column column, @Nullable SqlText definition, CsvStyle style) {
        this.column = column;
        this.style = style;
        this.decoder = new TextDecoder(column.collation());
        boolean hasArguments =
                definition != null && Set.of("enum", "set", "decimal").contains(column.type());
        this.arguments = definition != null && hasArguments ? ColumnType.members(definition) : List.of();
        this.unsigned = definition != null && ColumnType.isUnsigned(definition);
    }

    String name() {
        return column.name();
    }

    boolean nullable() {
        return column.nullable();
    }

    boolean lostCharacters() {
        return decoder.wasLossy();
    }

    long guardedCells() {
        return guardedCells;
    }

    String header() {
        return text(column.name());
    }

    String cell(byte @Nullable [] field) {
        if (field == null) {
            return style.nullText();
        }
        return switch (column.type()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "double" ->
                style.cell(withoutPadding(ascii(field)));
            case "float" -> style.cell(shortestFloat(ascii(field)));
            case "year", "time" -> style.cell(ascii(field));
            case "date", "datetime", "timestamp" -> style.cell(date(ascii(field)));
            case "bit" -> style.cell(new BigInteger(1, field).toString());
            case "enum" -> text(member(Integer.parseInt(ascii(field))));
            case "set" -> text(members(Long.parseUnsignedLong(ascii(field))));
            case "uuid" -> uuid(HexFormat.of().formatHex(field));
            case "inet4", "inet6" -> address(field);
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "json" -> text(decoder.decode(field));
            default -> style.cell("0x" + HexFormat.of().withUpperCase().formatHex(field));
        };
    }

    /** Once every value has been through {@link #cell}. Only types that every ClickHouse since 18.16 has. */
    String clickHouseType() {
        String integer = unsigned ? "UInt" : "Int";
        String type = switch (column.type()) {
            case "tinyint" -> integer + 8;
            case "smallint" -> integer + 16;
            case "mediumint", "int" -> integer + 32;
            case "bigint" -> integer + 64;
            case "year" -> "UInt16";
            case "bit" -> "UInt64";
            case "float" -> "Float32";
            case "double" -> "Float64";
            case "decimal" ->
                Integer.parseInt(arguments.get(0)) <= CLICKHOUSE_DECIMAL_DIGITS
                        ? "Decimal(" + String.join(", ", arguments) + ")"
                        : "String";
            case "date" -> beyondClickHouseDates ? "String" : "Date";
            case "datetime", "timestamp" -> beyondClickHouseDates ? "String" : "DateTime('UTC')";
            default -> "String";
        };
        return column.nullable() ? "Nullable(" + type + ")" : type;
    }

    private String text(String value) {
        if (style.guards(value)) {
            guardedCells++;
        }
        return style.text(value);
    }

    /** ClickHouse clamps, wraps or rolls over any other date without a word. */
    private String date(String text) {
        beyondClickHouseDates = beyondClickHouseDates
                || text.length() > "1970-01-01 00:00:00".length()
                || text.compareTo("1970-01-02") < 0
                || text.compareTo("2106") >= 0
                || !exists(text);
        return text;
    }

    private static boolean exists(String date) {
        int month = Integer.parseInt(date, 5, 7, 10);
        return month > 0
                && YearMonth.of(Integer.parseInt(date, 0, 4, 10), month).isValidDay(Integer.parseInt(date, 8, 10, 10));
    }

    /** Number 0 is the error value, which the server shows as empty. */
    private String member(int number) {
        return number == 0 ? "" : arguments.get(number - 1);
    }

    private String members(long bits) {
        return BitSet.valueOf(new long[] {bits}).stream()
                .mapToObj(arguments::get)
                .collect(joining(","));
    }

    /** A backup holds a FLOAT with the digits of a DOUBLE, most of which are noise. */
    private static String shortestFloat(String stored) {
        float value = (float) Double.parseDouble(stored);
        String shortest = Float.toString(value);
        double reread = Double.parseDouble(shortest);
        return (float) reread == value && Math.abs(reread) <= Float.MAX_VALUE
                ? shortest.replace(".0E", "E").replace('E', 'e')
                : stored;
    }

    /** ZEROFILL is a matter of display. */
    private static String withoutPadding(String number) {
        int start = 0;
        while (number.charAt(start) == '0'
                && start + 1 < number.length()
                && Character.isDigit(number.charAt(start + 1))) {
            start++;
        }
        return number.substring(start);
    }

    private static String uuid(String hex) {
        return String.join(
                "-",
                hex.substring(0, 8),
                hex.substring(8, 12),
                hex.substring(12, 16),
                hex.substring(16, 20),
                hex.substring(20));
    }

    private static String address(byte[] packed) {
        try {
            String text = InetAddress.getByAddress(packed).getHostAddress();
            // Java turns an IPv4 address that is mapped into IPv6 into a plain one.
            return packed.length > 4 && !text.contains(":") ? "::ffff:" + text : text;
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException(wrongLength);
        }
    }

    private static String ascii(byte[] field) {
        return new String(field, ISO_8859_1);
    }
}
