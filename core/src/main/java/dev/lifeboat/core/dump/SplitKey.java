package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.server.Row;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The leading columns of a table's clustered key, as far as rows can be split on them. A position in the key is a list
 * of literals, one for each part.
 *
 * @param whole whether those are all of the key's columns
 */
record SplitKey(String index, List<KeyPart> parts, boolean whole) {
    /** @param keyRows the key's rows of information_schema.STATISTICS, in order */
    static @Nullable SplitKey of(List<Row> keyRows, List<Column> columns, Map<String, String> fullTypes) {
        List<KeyPart> parts = new ArrayList<>();
        for (Row row : keyRows) {
            String name = row.text("COLUMN_NAME");
            // The index gives no order past a prefix or a change of direction.
            boolean ordered = row.text("INDEX_TYPE").equals("BTREE")
                    && row.textOrNull("SUB_PART") == null
                    && row.text("COLLATION").equals(keyRows.get(0).text("COLLATION"));
            Optional<KeyPart> part = columns.stream()
                    .filter(column -> ordered && column.name().equals(name) && !column.nullable())
                    .findFirst()
                    .flatMap(column -> KeyPart.of(column, fullTypes.getOrDefault(name, "")));
            if (part.isEmpty()) {
                break;
            }
            parts.add(part.get());
        }
        return parts.isEmpty()
                ? null
                : new SplitKey(keyRows.get(0).text("INDEX_NAME"), parts, parts.size() == keyRows.size());
    }

    boolean isAllIntegers() {
        return parts.stream().allMatch(part -> part.kind() == KeyPart.Kind.INTEGER);
    }

    /** The WHERE clause for the rows from {@code start} up to but without {@code end}. Null means no bound. */
    String where(@Nullable List<String> start, @Nullable List<String> end) {
        if (start != null && end != null && parts.size() == 1 && isAllIntegers()) {
            // The server checks the condition for every row, and this form is the cheapest.
            return " WHERE %s BETWEEN %s AND %s"
                    .formatted(parts.get(0).name(), start.get(0), new BigInteger(end.get(0)).subtract(BigInteger.ONE));
        }
        StringJoiner conditions = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        if (start != null) {
            conditions.add(compare(start, ">", ">="));
        }
        if (end != null) {
            conditions.add(compare(end, "<", "<"));
        }
        return conditions.toString();
    }

    String above(List<String> position) {
        return compare(position, ">", ">");
    }

    /** Spelt out with OR, because servers do not turn a comparison of tuples into a range of the index. */
    private String compare(List<String> position, String operator, String lastOperator) {
        StringJoiner alternatives = new StringJoiner(" OR ", "(", ")");
        StringBuilder equalSoFar = new StringBuilder();
        for (int i = 0; i < parts.size(); i++) {
            KeyPart part = parts.get(i);
            alternatives.add(
                    equalSoFar + part.compare(i == parts.size() - 1 ? lastOperator : operator, position.get(i)));
            equalSoFar.append(part.compare("=", position.get(i))).append(" AND ");
        }
        return alternatives.toString();
    }
}
