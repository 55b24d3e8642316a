package dev.lifeboat.core.recovery;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.SqlText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** Follows a statement through triggers, views and routines to all that it may read or change. */
public final class CodeReach {
    /** What some SQL names. {@code calls} are the words that may be routines, in lower case, each with a schema it may be in.
     * {@code assigned} are the columns that its updates set, in lower case. */
    public record Names(Set<ObjectName> tables, Set<String> schemas, Set<ObjectName> calls, Set<String> assigned) {
        public static Names none() {
            return new Names(new TreeSet<>(), new TreeSet<>(), new HashSet<>(), new HashSet<>());
        }

        public void addAll(Names other) {
            tables.addAll(other.tables);
            schemas.addAll(other.schemas);
            calls.addAll(other.calls);
            assigned.addAll(other.assigned);
        }

        /** With each name as {@code stored} gives it. */
        Names map(UnaryOperator<String> stored) {
            Names names = none();
            tables.forEach(table -> names.tables.add(table.map(stored)));
            schemas.forEach(schema -> names.schemas.add(stored.apply(schema)));
            calls.forEach(call -> names.calls.add(call.map(stored)));
            names.assigned.addAll(assigned);
            return names;
        }

        public static Names in(SqlText sql, String home) {
            Names names = none();
            sql.tables(home).forEach(table -> names.tables.add(new ObjectName(table.schemaOr(home), table.name())));
            names.schemas.addAll(sql.schemas(home));
            names.assigned.addAll(sql.assignedNames());
            Set<String> places = Sets.union(names.schemas, Set.of(home));
            for (String word : sql.words()) {
                if (!CharMatcher.inRange('0', '9').matchesAllOf(word)) {
                    places.forEach(schema -> names.calls.add(new ObjectName(schema, word)));
                }
            }
            return names;
        }
    }

    /** What a table's triggers or a view name. */
    private final Map<ObjectName, Names> throughTable = new HashMap<>();

    private final Map<ObjectName, Names> throughCall = new HashMap<>();

    private final UnaryOperator<String> stored;

    /** {@code stored} gives the name of a schema or a table as the server keeps it, however a statement spelt it. */
    CodeReach(Catalog catalog, UnaryOperator<String> stored) {
        this.stored = stored;
        StoredObject.of(catalog).forEach(code -> learn(code.sql(), code.name().schema()));
    }

    /** Takes in a statement that may create code. What the code was before stays, which can only make a reach wider. */
    public void learn(SqlText sql, String home) {
        sql.creates().ifPresent(kind -> {
            QualifiedName name = sql.name().orElseThrow();
            String schema = name.schemaOr(home);
            switch (kind) {
                case TRIGGER ->
                    sql.triggerTable()
                            .ifPresent(table ->
                                    learn(throughTable, new ObjectName(table.schemaOr(schema), table.name()), sql));
                case VIEW -> learn(throughTable, new ObjectName(schema, name.name()), sql);
                case FUNCTION, PROCEDURE, PACKAGE, PACKAGE_BODY ->
                    learn(throughCall, new ObjectName(schema, name.name().toLowerCase(Locale.ROOT)), sql);
                default -> {}
            }
        });
    }

    /** For each table that the statement may change, the columns that it may set there in rows that exist. */
    public Map<ObjectName, Set<String>> assignments(LoggedStatement statement) {
        Names own = Names.in(statement.text(), statement.home()).map(stored);
        Names reached = from(own);
        // Code may not update a table that the statement itself uses.
        return Maps.asMap(
                reached.tables,
                table -> own.tables.contains(table) ? own.assigned : Sets.union(own.assigned, reached.assigned));
    }

    /** Of the assignments, the result has only those that code makes. */
    public Names from(Names start) {
        Names all = Names.none();
        for (Deque<Names> left = new ArrayDeque<>(List.of(start.map(stored))); !left.isEmpty(); ) {
            Names next = left.remove();
            all.schemas.addAll(next.schemas);
            for (ObjectName table : next.tables) {
                if (all.tables.add(table) && throughTable.containsKey(table)) {
                    left.add(throughTable.get(table));
                    all.assigned.addAll(throughTable.get(table).assigned);
                }
            }
            for (ObjectName call : next.calls) {
                if (throughCall.containsKey(call) && all.calls.add(call)) {
                    all.schemas.add(call.schema());
                    left.add(throughCall.get(call));
                    all.assigned.addAll(throughCall.get(call).assigned);
                }
            }
        }
        return all;
    }

    private void learn(Map<ObjectName, Names> code, ObjectName name, SqlText sql) {
        code.computeIfAbsent(name.map(stored), unused -> Names.none())
                .addAll(Names.in(sql, name.schema()).map(stored));
    }
}
