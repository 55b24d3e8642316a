package dev.lifeboat.core.catalog;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What {@code --schema-only}, {@code --no-rows} and {@code --where} leave of the selected tables' rows. */
public final class RowFilter {
    public static final RowFilter NONE = of(false, List.of(), List.of());

    private record Where(TablePattern tables, String condition) {
        static Where parse(String text) {
            boolean quoted = false;
            for (int i = 0; i < text.length(); i++) {
                quoted ^= text.charAt(i) == '`';
                if (text.charAt(i) == '=' && !quoted && !text.substring(i + 1).isBlank()) {
                    return new Where(
                            TablePattern.parse(
                                    Option.WHERE.toString(),
                                    text.substring(0, i).strip()),
                            text.substring(i + 1).strip());
                }
            }
            throw Failure.usage(
                    "%s '%s' is not a table and a condition.".formatted(Option.WHERE, text),
                    "Write it like 'shop.orders=created >= 20260101'.");
        }

        @Override
        public String toString() {
            return tables.text() + "=" + condition;
        }
    }

    private final boolean schemaOnly;
    private final List<TablePattern> noRows;
    private final List<Where> wheres;

    private RowFilter(boolean schemaOnly, List<String> noRows, List<String> wheres) {
        this.schemaOnly = schemaOnly;
        this.noRows = TablePattern.parseAll(Option.NO_ROWS.toString(), noRows);
        this.wheres = wheres.stream().distinct().sorted().map(Where::parse).toList();
    }

    /** Each of {@code wheres} is {@code DB.T=CONDITION}. */
    @JsonCreator
    public static RowFilter of(
            @JsonProperty("schemaOnly") boolean schemaOnly,
            @JsonProperty("noRows") List<String> noRows,
            @JsonProperty("where") List<String> wheres) {
        return new RowFilter(schemaOnly, noRows, wheres);
    }

    public boolean isEmpty() {
        return !schemaOnly && noRows.isEmpty() && wheres.isEmpty();
    }

    /** Whether only the table's definition is wanted. */
    public boolean dropsAllRows(ObjectName table) {
        return schemaOnly || noRows.stream().anyMatch(pattern -> pattern.matches(table));
    }

    /** The user's conditions, all of which a row of the table must meet. */
    public List<String> conditions(ObjectName table) {
        return wheres.stream()
                .filter(where -> where.tables().matches(table))
                .map(Where::condition)
                .toList();
    }

    /** A misspelt name would let through the very rows that were to stay out. Scratch tables may come and go. */
    void requireMatches(Collection<ObjectName> names, String place) {
        for (TablePattern pattern : noRows) {
            if (!pattern.matchesAny(names) && !pattern.hasWildcard()) {
                throw Selection.noMatch(Option.NO_ROWS.toString(), pattern.text(), place);
            }
        }
        for (Where where : wheres) {
            if (!where.tables().matchesAny(names)) {
                throw Selection.noMatch(Option.WHERE.toString(), where.tables().text(), place);
            }
        }
    }

    @JsonValue
    Map<String, Object> toJson() {
        return new TreeMap<>(Map.of(
                "schemaOnly", schemaOnly,
                "noRows", noRows.stream().map(TablePattern::text).toList(),
                "where", wheres.stream().map(Where::toString).toList()));
    }

    /** The options that make this filter, in a fixed order. It is hashed into the names of series. */
    @Override
    public String toString() {
        List<String> options = new ArrayList<>();
        if (schemaOnly) {
            options.add(Option.SCHEMA_ONLY.toString());
        }
        noRows.forEach(pattern -> options.add(Option.NO_ROWS + " " + pattern.text()));
        wheres.forEach(where -> options.add(Option.WHERE + " '" + where + "'"));
        return String.join(" ", options);
    }
}
