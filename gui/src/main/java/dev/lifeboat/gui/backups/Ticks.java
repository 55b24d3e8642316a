package dev.lifeboat.gui.backups;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.gui.restore.Choice;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Which schemas and tables are ticked. A ticked schema includes its tables, until they are unticked one by one. */
final class Ticks {
    private final Set<String> schemas = new TreeSet<>();
    /** Tables whose tick differs from their schema's. */
    private final Set<ObjectName> exceptions = new TreeSet<>();

    boolean has(ContentRow row) {
        return schemas.contains(row.schema())
                != row.table().filter(exceptions::contains).isPresent();
    }

    void toggle(ContentRow row) {
        row.table().ifPresentOrElse(table -> flip(exceptions, table), () -> {
            flip(schemas, row.schema());
            exceptions.removeIf(table -> table.schema().equals(row.schema()));
        });
    }

    /** A schema among the rows takes all of its tables along. */
    void set(List<ContentRow> rows, boolean ticked) {
        Set<String> whole = rows.stream()
                .filter(row -> row.table().isEmpty())
                .map(ContentRow::schema)
                .collect(Collectors.toSet());
        exceptions.removeIf(table -> whole.contains(table.schema()));
        if (ticked) {
            schemas.addAll(whole);
        } else {
            schemas.removeAll(whole);
        }
        rows.stream().filter(row -> has(row) != ticked).forEach(this::toggle);
    }

    void clear() {
        schemas.clear();
        exceptions.clear();
    }

    Choice choice() {
        return new Choice(List.copyOf(schemas), exceptionsIn(false), exceptionsIn(true));
    }

    private List<ObjectName> exceptionsIn(boolean tickedSchemas) {
        return exceptions.stream()
                .filter(table -> schemas.contains(table.schema()) == tickedSchemas)
                .toList();
    }

    private static <T> void flip(Set<T> set, T member) {
        if (!set.remove(member)) {
            set.add(member);
        }
    }
}
