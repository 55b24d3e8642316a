package dev.lifeboat.gui.restore;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What was ticked: whole schemas, less {@code excluded}, and single tables of other schemas. */
public record Choice(List<String> schemas, List<ObjectName> tables, List<ObjectName> excluded) {
    public boolean isEmpty() {
        return schemas.isEmpty() && tables.isEmpty();
    }

    /** Such as {@code shop.orders} or {@code 2 schemas and 1 table}. */
    public String summary() {
        if (schemas.size() + tables.size() == 1) {
            return schemas.isEmpty() ? tables.get(0).toString() : schemas.get(0);
        }
        List<String> parts = new ArrayList<>();
        if (!schemas.isEmpty()) {
            parts.add(Units.count(schemas.size(), "schema"));
        }
        if (!tables.isEmpty()) {
            parts.add(Units.count(tables.size(), "table"));
        }
        return String.join(" and ", parts);
    }

    /** The schemas that it reaches into. */
    List<String> homes() {
        return Stream.concat(schemas.stream(), tables.stream().map(ObjectName::schema))
                .distinct()
                .toList();
    }

    public Selection selection() {
        return Selection.of(schemas.stream().map(ObjectName::shown).toList(), spelled(tables), spelled(excluded));
    }

    List<String> arguments() {
        List<String> words = new ArrayList<>();
        schemas.forEach(schema -> words.addAll(List.of("--database", ObjectName.shown(schema))));
        spelled(tables).forEach(table -> words.addAll(List.of("--table", table)));
        spelled(excluded).forEach(table -> words.addAll(List.of("--exclude", table)));
        return words;
    }

    private static List<String> spelled(List<ObjectName> names) {
        return names.stream().map(ObjectName::toString).toList();
    }
}
