package dev.lifeboat.core.catalog;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The definitions of a set of objects. Routines and triggers are in an order in which they can be created; so are views,
 * as far as their definitions show what they depend on.
 */
public record Catalog(
        List<Schema> schemas,
        List<Sequence> sequences,
        List<Table> tables,
        List<Routine> routines,
        List<View> views,
        List<Trigger> triggers,
        List<ScheduledEvent> events,
        List<Account> accounts) {
    public Catalog {
        schemas = List.copyOf(schemas);
        sequences = List.copyOf(sequences);
        tables = List.copyOf(tables);
        routines = List.copyOf(routines);
        views = List.copyOf(views);
        triggers = List.copyOf(triggers);
        events = List.copyOf(events);
        accounts = List.copyOf(accounts);
    }

    public Catalog withTables(List<Table> others) {
        return new Catalog(schemas, sequences, others, routines, views, triggers, events, accounts);
    }

    public Catalog withTriggers(List<Trigger> others) {
        return new Catalog(schemas, sequences, tables, routines, views, others, events, accounts);
    }

    /** Of its tables, views and sequences. */
    public List<ObjectName> names() {
        return Stream.of(
                        tables.stream().map(Table::name),
                        views.stream().map(View::name),
                        sequences.stream().map(Sequence::name))
                .flatMap(names -> names)
                .toList();
    }

    /** The selected objects. Accounts belong to no schema, and all stay. */
    public Catalog select(Selection selection) {
        List<Sequence> keptSequences = keep(sequences, sequence -> selection.includes(sequence.name()));
        List<Table> keptTables = keep(tables, table -> selection.includes(table.name()));
        List<View> keptViews = keep(views, view -> selection.includes(view.name()));
        Set<String> occupied = new HashSet<>();
        keptSequences.forEach(sequence -> occupied.add(sequence.name().schema()));
        keptTables.forEach(table -> occupied.add(table.name().schema()));
        keptViews.forEach(view -> occupied.add(view.name().schema()));
        return new Catalog(
                keep(schemas, schema -> occupied.contains(schema.name()) || selection.includesSchema(schema.name())),
                keptSequences,
                keptTables,
                keep(
                        routines,
                        routine -> selection.includesSchema(routine.name().schema())),
                keptViews,
                keep(triggers, trigger -> selection.includes(trigger.table())),
                keep(events, event -> selection.includesSchema(event.name().schema())),
                accounts);
    }

    private static <T> List<T> keep(List<T> all, Predicate<T> wanted) {
        return all.stream().filter(wanted).toList();
    }
}
