package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.sql.Sql;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The leading columns of a table's clustered key, as far as rows can be split on them. A position in the key is a list
 * of literals, one for each part.
 *
 * @param whole whether those are all of the key's columns
 * @param definition their names, types and collations, which decide the order of positions
 */
record SplitKey(String index, List<KeyPart> parts, boolean whole, String definition) {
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
        String definition = parts.stream()
                .map(KeyPart::column)
                .map(column -> Sql.name(column.name()) + " " + fullTypes.get(column.name()) + " "
                        + Objects.requireNonNullElse(column.collation(), ""))
                .collect(Collectors.joining(", "));
        return parts.isEmpty()
                ? null
                : new SplitKey(keyRows.get(0).text("INDEX_NAME"), parts, parts.size() == keyRows.size(), definition);
    }

    boolean isAllIntegers() {
        return parts.stream().allMatch(part -> part.kind() == KeyPart.Kind.INTEGER);
    }

    /** The position of these values, as the server sends them. Empty if any has no dependable literal. */
    Optional<List<String>> position(List<byte[]> values) {
        List<String> literals = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).literal(values.get(i)).ifPresent(literals::add);
        }
        return literals.size() < parts.size() ? Optional.empty() : Optional.of(literals);
    }

    /** The conditions for the rows from {@code start} up to but without {@code end}. Null means no bound. */
    List<String> between(@Nullable List<String> start, @Nullable List<String> end) {
        if (start != null && end != null && parts.size() == 1 && isAllIntegers()) {
            // The server checks the condition for every row, and this form is the cheapest.
            return List.of("%s BETWEEN %s AND %s"
                    .formatted(parts.get(0).name(), start.get(0), new BigInteger(end.get(0)).subtract(BigInteger.ONE)));
        }
        List<String> conditions = new ArrayList<>();
        if (start != null) {
            conditions.add(compare(start, ">", ">="));
        }
        if (end != null) {
            conditions.add(compare(end, "<", "<"));
        }
        return conditions;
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
