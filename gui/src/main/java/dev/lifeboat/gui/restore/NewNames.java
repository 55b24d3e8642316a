package dev.lifeboat.gui.restore;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** The names under which a copy arrives. They start out as ones that cannot be mistaken for the originals. */
final class NewNames {
    private static final String SUFFIX = "_restored";
    private static final int LONGEST_NAME = 64;
    /** Past this many tables of one schema, a new schema for all of them is less to type and to clear away. */
    private static final int TABLES_NAMED_SINGLY = 5;

    /** A schema or, with {@code table}, one table in it. */
    record Entry(String schema, Optional<String> table, StringProperty newName) {
        String original() {
            return table.map(name -> new ObjectName(schema, name).toString()).orElse(Choice.spelled(schema));
        }

        private String rename() {
            String name = newName.get().strip();
            if (name.isEmpty() || name.equals(table.orElse(schema))) {
                throw Failure.usage(
                        "%s has no new name.".formatted(original()),
                        "Give it one, or restore under the original names.");
            }
            return original() + "=" + (table.isPresent() ? new ObjectName(schema, name) : Choice.spelled(name));
        }
    }

    private final List<Entry> entries = new ArrayList<>();

    NewNames(Choice choice) {
        choice.schemas().forEach(schema -> add(schema, Optional.empty()));
        Map<String, List<ObjectName>> bySchema = choice.tables().stream()
                .collect(Collectors.groupingBy(ObjectName::schema, TreeMap::new, Collectors.toList()));
        bySchema.forEach((schema, tables) -> {
            if (tables.size() > TABLES_NAMED_SINGLY) {
                add(schema, Optional.empty());
            } else {
                tables.forEach(table -> add(schema, Optional.of(table.name())));
            }
        });
    }

    List<Entry> entries() {
        return entries;
    }

    /** Each as {@code --rename} takes it. */
    List<String> renames() {
        return entries.stream().map(Entry::rename).toList();
    }

    private void add(String schema, Optional<String> table) {
        String name = table.orElse(schema);
        String stem = name.substring(0, Math.min(name.length(), LONGEST_NAME - SUFFIX.length()));
        entries.add(new Entry(schema, table, new SimpleStringProperty(stem + SUFFIX)));
    }
}
