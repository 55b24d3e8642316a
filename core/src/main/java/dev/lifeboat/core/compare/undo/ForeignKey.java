package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A foreign key on a server. {@code cascades} is whether a change of the parent changes the child. */
record ForeignKey(
        ObjectName child, List<String> columns, ObjectName parent, List<String> parentColumns, boolean cascades) {
    /** All that the account can see. */
    static List<ForeignKey> readAll(Session session) {
        Set<List<String>> cascading = session
                .query(
                        "SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS"
                                + " WHERE UPDATE_RULE IN ('CASCADE', 'SET NULL') OR DELETE_RULE IN ('CASCADE', 'SET NULL')")
                .stream()
                .map(ForeignKey::name)
                .collect(Collectors.toSet());
        Map<List<String>, List<Row>> keys = session
                .query(
                        "SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME"
                                + " FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL ORDER BY ORDINAL_POSITION")
                .stream()
                .collect(Collectors.groupingBy(ForeignKey::name, LinkedHashMap::new, Collectors.toList()));
        List<ForeignKey> all = new ArrayList<>();
        keys.forEach((name, parts) -> all.add(new ForeignKey(
                new ObjectName(name.get(0), name.get(1)),
                parts.stream().map(part -> part.text(3)).toList(),
                new ObjectName(parts.get(0).text(4), parts.get(0).text(5)),
                parts.stream().map(part -> part.text(6)).toList(),
                cascading.contains(name))));
        return all;
    }

    /** These tables, and all that their changes cascade into. */
    static Set<ObjectName> withCascades(Set<ObjectName> tables, List<ForeignKey> keys) {
        Set<ObjectName> all = new TreeSet<>(tables);
        for (boolean grown = true; grown; ) {
            grown = all.addAll(keys.stream()
                    .filter(key -> key.cascades && all.contains(key.parent))
                    .map(ForeignKey::child)
                    .toList());
        }
        return all;
    }

    /** A query that gives a row only if some children have no parent. */
    String countOrphans() {
        return "SELECT %s AS `table`, COUNT(*) AS `rows without a parent` FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s) HAVING COUNT(*) > 0"
                .formatted(
                        Sql.literal(child.toString()),
                        child.sql(),
                        columns.stream()
                                .map(column -> "c." + Sql.name(column) + " IS NOT NULL")
                                .collect(Collectors.joining(" AND ")),
                        parent.sql(),
                        IntStream.range(0, columns.size())
                                .mapToObj(
                                        i -> "p." + Sql.name(parentColumns.get(i)) + " = c." + Sql.name(columns.get(i)))
                                .collect(Collectors.joining(" AND ")));
    }

    private static List<String> name(Row row) {
        return List.of(row.text(0), row.text(1), row.text(2));
    }
}
