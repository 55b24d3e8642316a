package dev.lifeboat.gui.restore;

import com.google.common.base.Ascii;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.operations.ListTables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** The names under which a choice arrives beside what a server has: its own where they are free, and otherwise ones that are. */
final class NewNames {
    private static final String SUFFIX = "_restored";
    private static final int LONGEST_NAME = 64;
    /** Past this many tables of one schema, a new schema for all of them is less to type and to clear away. */
    private static final int TABLES_NAMED_SINGLY = 5;

    /**
     * A schema or, with {@code table}, one table in it.
     *
     * @param members the tables that it stands for; none if that is all of the schema
     */
    record Entry(String schema, Optional<String> table, List<ObjectName> members, StringProperty newName) {
        String original() {
            return table.map(name -> new ObjectName(schema, name).toString()).orElse(ObjectName.shown(schema));
        }

        String ownName() {
            return table.orElse(schema);
        }

        private Optional<String> rename() {
            String name = newName.get().strip();
            if (name.isEmpty()) {
                throw Failure.usage(
                        "%s has no name.".formatted(original()), "Give it one under %s.".formatted(Option.RENAME));
            }
            return newName.get().equals(ownName()) || name.equals(ownName())
                    ? Optional.empty()
                    : Optional.of(original() + "="
                            + (table.isPresent() ? new ObjectName(schema, name) : ObjectName.shown(name)));
        }
    }

    private final List<Entry> entries = new ArrayList<>();

    NewNames(Choice choice) {
        choice.schemas().forEach(schema -> add(schema, Optional.empty(), List.of()));
        choice.tables().stream()
                .collect(Collectors.groupingBy(ObjectName::schema, TreeMap::new, Collectors.toList()))
                .forEach((schema, tables) -> {
                    if (tables.size() > TABLES_NAMED_SINGLY) {
                        add(schema, Optional.empty(), tables);
                    } else {
                        tables.forEach(table -> add(schema, Optional.of(table.name()), List.of(table)));
                    }
                });
    }

    List<Entry> entries() {
        return entries;
    }

    /** Names each entry for this server. Returns whether any own name is taken. */
    boolean suggest(ListTables.Result live) {
        Set<String> occupied = live.tables().stream().map(ObjectName::schema).collect(Collectors.toSet());
        Predicate<Entry> taken = entry -> entry.members().isEmpty()
                ? occupied.contains(entry.schema())
                : entry.members().stream().anyMatch(live.tables()::contains);
        name(taken, live);
        return entries.stream().anyMatch(taken);
    }

    /** Gives every entry a new name, for when something other than a table is in the way. */
    void suggestCopies(ListTables.Result live) {
        name(entry -> true, live);
    }

    /** Each as the core takes it. */
    List<String> renames() {
        return entries.stream().flatMap(entry -> entry.rename().stream()).toList();
    }

    private void name(Predicate<Entry> needsAnother, ListTables.Result live) {
        Set<ObjectName> used = new HashSet<>(live.tables());
        live.schemas().forEach(schema -> used.add(new ObjectName("", schema)));
        entries.forEach(entry -> used.add(place(entry, entry.ownName())));
        for (Entry entry : entries) {
            String name = entry.ownName();
            if (needsAnother.test(entry)) {
                int number = 1;
                do {
                    String suffix = number == 1 ? SUFFIX : SUFFIX + "_" + number;
                    name = Ascii.truncate(entry.ownName(), LONGEST_NAME - suffix.length(), "") + suffix;
                    number++;
                } while (!used.add(place(entry, name)));
            }
            entry.newName().set(name);
        }
    }

    private static ObjectName place(Entry entry, String name) {
        return new ObjectName(entry.table().isPresent() ? entry.schema() : "", name);
    }

    private void add(String schema, Optional<String> table, List<ObjectName> members) {
        entries.add(new Entry(schema, table, members, new SimpleStringProperty(table.orElse(schema))));
    }
}
