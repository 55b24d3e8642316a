package dev.lifeboat.core.catalog;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Preconditions;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --database}, {@code --table} and {@code --exclude} choose. Names are case-sensitive. Triggers go with their
 * table; routines and events go with a schema that is chosen as a whole.
 */
public final class Selection {
    private static final Selection ALL = of(List.of(), List.of(), List.of());

    private final Map<String, NamePattern> databases = new TreeMap<>();
    private final List<TablePattern> tables;
    private final List<TablePattern> excludes;

    private final RowFilter filter;

    private Selection(
            Collection<String> databases, List<TablePattern> tables, List<TablePattern> excludes, RowFilter filter) {
        databases.forEach(text -> this.databases.put(text, NamePattern.parse(text)));
        this.tables = tables;
        this.excludes = excludes;
        this.filter = filter;
    }

    public static Selection all() {
        return ALL;
    }

    /** With neither databases nor tables, everything that is not excluded. */
    public static Selection of(List<String> databases, List<String> tables, List<String> excludes) {
        return new Selection(
                databases,
                TablePattern.parseAll(Option.TABLE.toString(), tables),
                TablePattern.parseAll(Option.EXCLUDE.toString(), excludes),
                RowFilter.NONE);
    }

    @JsonCreator
    static Selection fromJson(
            @JsonProperty("databases") List<String> databases,
            @JsonProperty("tables") List<String> tables,
            @JsonProperty("excludes") List<String> excludes,
            @JsonProperty("filter") @Nullable RowFilter filter) {
        return of(databases, tables, excludes).with(filter == null ? RowFilter.NONE : filter);
    }

    /** The same objects, with only these of their rows. */
    public Selection with(RowFilter rows) {
        return new Selection(databases.keySet(), tables, excludes, rows);
    }

    public RowFilter filter() {
        return filter;
    }

    /** Whether an exclusion matches the table, view or sequence. */
    public boolean excludes(ObjectName name) {
        return excludes.stream().anyMatch(exclude -> exclude.matches(name));
    }

    /** Exactly these schemas and tables, of which there must be some. */
    public static Selection exactly(Collection<String> schemas, Collection<ObjectName> tables) {
        Preconditions.checkArgument(!schemas.isEmpty() || !tables.isEmpty());
        return of(
                schemas.stream().map(Sql::name).toList(),
                tables.stream().map(ObjectName::sql).toList(),
                List.of());
    }

    public Selection withoutExclusions() {
        return of(
                List.copyOf(databases.keySet()),
                tables.stream().map(TablePattern::text).toList(),
                List.of());
    }

    /** Whether it takes every schema either whole or not at all. */
    public boolean isWholeSchemas() {
        return tables.isEmpty() && excludes.stream().allMatch(TablePattern::isWholeSchemas);
    }

    /** Whether it names no schema or table to take, although it may exclude some. */
    public boolean isUnrestricted() {
        return databases.isEmpty() && tables.isEmpty();
    }

    public boolean isEverything() {
        return isUnrestricted() && excludes.isEmpty() && filter.isEmpty();
    }

    /** Whether the schema is chosen as a whole, with its routines and events, although some tables may be excluded. */
    public boolean includesSchema(String schema) {
        return isChosen(schema) && !isExcluded(schema);
    }

    /** Whether anything in the schema could be chosen. */
    public boolean reachesInto(String schema) {
        return (isChosen(schema) || tables.stream().anyMatch(table -> table.reachesInto(schema)))
                && !isExcluded(schema);
    }

    /** Whether the schema was asked for by its very name, not through a wildcard or by default. */
    public boolean spellsOut(String schema) {
        return databases.values().stream().anyMatch(pattern -> !pattern.hasWildcard() && pattern.matches(schema))
                || tables.stream().anyMatch(table -> table.spellsOut(schema));
    }

    /** Whether every schema that it reaches into is spelt out, so that none can be missed unnoticed. */
    public boolean namesEverySchema() {
        return !isUnrestricted()
                && databases.values().stream().noneMatch(NamePattern::hasWildcard)
                && tables.stream().noneMatch(TablePattern::hasSchemaWildcard);
    }

    /** Whether every table that it takes is spelt out. */
    public boolean namesEveryTable() {
        return !tables.isEmpty() && databases.isEmpty() && tables.stream().noneMatch(TablePattern::hasWildcard);
    }

    /** The schemas that {@code --database} names without a wildcard. */
    public List<String> namedDatabases() {
        return databases.values().stream()
                .flatMap(pattern -> pattern.literal().stream())
                .toList();
    }

    /** Whether a table, view or sequence is chosen. */
    public boolean includes(ObjectName name) {
        return (isChosen(name.schema()) || tables.stream().anyMatch(table -> table.matches(name))) && !excludes(name);
    }

    /**
     * Refuses a pattern that matches nothing or is ambiguous, and a selection that leaves nothing. An exclusion with a
     * wildcard may match nothing: scratch tables come and go.
     *
     * @param names the tables, views and sequences that exist
     * @param place where they were looked for, such as "the backup"
     */
    public void requireMatches(Collection<String> schemas, Collection<ObjectName> names, String place) {
        databases.forEach((text, pattern) -> {
            if (schemas.stream().noneMatch(pattern::matches)) {
                throw noMatch(Option.DATABASE.toString(), text, place);
            }
        });
        for (TablePattern table : tables) {
            if (!table.matchesAny(names)) {
                throw noMatch(Option.TABLE.toString(), table.text(), place);
            }
        }
        for (TablePattern exclude : excludes) {
            if (!exclude.matchesAny(names) && !exclude.hasWildcard()) {
                throw noMatch(Option.EXCLUDE.toString(), exclude.text(), place);
            }
        }
        filter.requireMatches(names, place);
        if (!isEverything()
                && schemas.stream().noneMatch(this::includesSchema)
                && names.stream().noneMatch(this::includes)) {
            throw Failure.usage("The selection leaves nothing of %s.".formatted(place), "Exclude less.");
        }
    }

    @JsonValue
    Map<String, Object> toJson() {
        Map<String, Object> json = new TreeMap<>(Map.of(
                "databases", List.copyOf(databases.keySet()),
                "tables", tables.stream().map(TablePattern::text).toList(),
                "excludes", excludes.stream().map(TablePattern::text).toList()));
        if (!filter.isEmpty()) {
            json.put("filter", filter);
        }
        return json;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Selection selection && toString().equals(selection.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** The options that make this selection, in a fixed order; empty for everything. */
    @Override
    public String toString() {
        List<String> options = new ArrayList<>();
        databases.keySet().forEach(text -> options.add(Option.DATABASE + " " + text));
        tables.forEach(table -> options.add(Option.TABLE + " " + table.text()));
        excludes.forEach(exclude -> options.add(Option.EXCLUDE + " " + exclude.text()));
        if (!filter.isEmpty()) {
            options.add(filter.toString());
        }
        return String.join(" ", options);
    }

    private boolean isChosen(String schema) {
        return isUnrestricted() || databases.values().stream().anyMatch(pattern -> pattern.matches(schema));
    }

    private boolean isExcluded(String schema) {
        return excludes.stream().anyMatch(exclude -> exclude.coversAllOf(schema));
    }

    static Failure noMatch(String option, String text, String place) {
        return Failure.usage(
                "%s '%s' matches nothing in %s.".formatted(option, text, place),
                "Check the spelling and the case of the name. For a backup, `lifeboat show` lists its tables.");
    }
}
