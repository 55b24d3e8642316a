package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.Words;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cells as SQL that means the same under every {@code sql_mode}, and is readable where the value is. */
final class CellSql {
    /** A longer value is compared by its hash. */
    private static final int LONGEST_COMPARED = 256;

    private static final Set<String> NUMERIC = Set.of(
            "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year", "float", "double", "enum", "set");

    private static final Pattern LITERAL =
            Pattern.compile("X'(?<hex>(?:\\p{XDigit}{2})*+)'|'(?<text>(?:[^']++|'')*+)'|(?<!\\w)-?[\\d.]+");

    private CellSql() {}

    /** The expression that gives the column this value. */
    static String value(Column column, byte @Nullable [] field) {
        String literal = RowFormat.literal(column, field);
        return field == null ? literal : literal.replace("X'" + HexFormat.of().formatHex(field) + "'", bytes(field));
    }

    /** Takes an expression that {@link #value} wrote, and returns its field. A variable gives null too. */
    static byte @Nullable [] readValue(Words words) {
        int start = words.start();
        for (int depth = 0; !words.atEnd() && (depth > 0 || !words.is(",", ")", "FROM")); words.advance()) {
            depth += words.is("(") ? 1 : words.is(")") ? -1 : 0;
        }
        Matcher literal = LITERAL.matcher(words.since(start));
        if (!literal.find()) {
            return null;
        }
        return literal.group("hex") != null
                ? HexFormat.of().parseHex(literal.group("hex"))
                : requireNonNullElse(literal.group("text"), literal.group())
                        .replace("''", "'")
                        .getBytes(UTF_8);
    }

    /** The condition that the column has exactly this value. */
    static String holds(Column column, byte @Nullable [] field) {
        String name = Sql.name(column.name());
        if (field == null) {
            return name + " <=> NULL"; // IS NULL would also find a zero date.
        }
        if (NUMERIC.contains(column.type())) {
            return (column.type().equals("float") || isNumbered(column) ? RowFormat.select(column) : name) + " = "
                    + value(column, field);
        }
        return field.length > LONGEST_COMPARED
                ? "SHA2(CAST(%s AS BINARY), 256) = '%s'".formatted(name, Layout.sha256(field))
                : "CAST(%s AS BINARY) = _binary %s".formatted(name, bytes(field));
    }

    /** The condition that the columns called {@code names} equal some cells as an index sees it, so that one is used. */
    static String matches(List<String> names, List<Column> types, List<byte @Nullable []> fields) {
        return IntStream.range(0, names.size())
                .mapToObj(i -> Sql.name(names.get(i)) + " = " + comparable(types.get(i), fields.get(i)))
                .collect(Collectors.joining(" AND "));
    }

    /** The value with its column's collation. */
    static String comparable(Column column, byte @Nullable [] field) {
        if (field != null && column.collation() != null && !isNumbered(column)) {
            String characterSet = column.characterSet().orElseThrow();
            return "_%s %s COLLATE %s"
                    .formatted(
                            characterSet,
                            characterSet.startsWith("utf8") ? bytes(field) : Sql.literal(field),
                            Sql.name(column.collation()));
        }
        return field != null && column.type().equals("bit")
                ? new BigInteger(1, field).toString()
                : value(column, field);
    }

    /** An expression whose value is the same for two rows only if all these cells are. */
    static String rowHash(List<Column> columns) {
        // A double is cut short when MySQL turns it into text, and a point has its bits.
        return columns.stream()
                .map(column -> ", IFNULL(SHA2(CAST(%s AS BINARY), 224), '-')"
                        .formatted(
                                column.type().equals("float") || column.type().equals("double")
                                        ? "POINT(" + Sql.name(column.name()) + ", 0)"
                                        : RowFormat.select(column)))
                .collect(Collectors.joining("", "SHA2(CONCAT(''", "), 224)"));
    }

    static boolean isNumbered(Column column) {
        return column.type().equals("enum") || column.type().equals("set");
    }

    private static String bytes(byte[] field) {
        String text = new String(field, UTF_8);
        boolean readable = text.chars().noneMatch(c -> Character.isISOControl(c) || c == '\\' || c == 0xFFFD);
        return readable ? "'" + text.replace("'", "''") + "'" : Sql.literal(field);
    }
}
