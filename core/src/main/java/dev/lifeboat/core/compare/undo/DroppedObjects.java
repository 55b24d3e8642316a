package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Sets;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.compare.DefinitionDiff;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.rows.ArchiveCounter;
import dev.lifeboat.core.server.Session;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** What one statement dropped: all that the catalog had before it, and not after. {@code keys} are those from before. */
record DroppedObjects(Catalog before, Catalog after, List<ForeignKey> keys) {
    /** Those of them that the live server still lacks, and that {@code coming} does not name. Adds their names to that. */
    Catalog missingOn(Session live, Target target, Set<String> coming) {
        Set<String> gone = DefinitionDiff.between(before, after).stream()
                .filter(difference -> difference.change() == DefinitionDiff.Change.REMOVED)
                .map(difference -> difference.kind() + " " + difference.name())
                .collect(Collectors.toSet());
        BiPredicate<String, BooleanSupplier> returns =
                (object, exists) -> gone.contains(object) && !exists.getAsBoolean() && coming.add(object);
        List<Schema> schemas = before.schemas().stream()
                .filter(schema -> returns.test(
                        "schema " + schema.name(),
                        () -> target.collationOf(schema.name()).isPresent()))
                .toList();
        List<Sequence> sequences = before.sequences().stream()
                .filter(sequence ->
                        returns.test("sequence " + sequence.name(), () -> target.hasTable(live, sequence.name())))
                .toList();
        List<Table> tables = before.tables().stream()
                .filter(table -> returns.test("table " + table.name(), () -> target.hasTable(live, table.name())))
                .toList();
        Set<Definition> code = Sets.newIdentityHashSet();
        StoredObject.of(before).stream()
                .filter(object -> returns.test(object.toString(), () -> target.has(live, object)))
                .forEach(object -> code.add(object.definition()));
        return new Catalog(
                schemas,
                sequences,
                tables,
                before.routines().stream()
                        .filter(routine -> code.contains(routine.definition()))
                        .toList(),
                before.views().stream()
                        .filter(view -> code.contains(view.definition()))
                        .toList(),
                before.triggers().stream()
                        .filter(trigger -> code.contains(trigger.definition()))
                        .toList(),
                before.events().stream()
                        .filter(event -> code.contains(event.definition()))
                        .toList(),
                List.of());
    }

    /** All but the events, which must not run before the rows are back. */
    static void create(Catalog objects, SqlSink sink) {
        objects.schemas().forEach(schema -> sink.run(schema.create()));
        for (Sequence sequence : objects.sequences()) {
            sink.use(sequence.name().schema());
            sink.run(sequence.create());
            sink.run(sequence.restoreState(sequence.name()));
        }
        for (Table table : objects.tables()) {
            sink.use(table.name().schema());
            sink.run(ArchiveCounter.admittingRows(table.create(), true));
        }
        StoredObject.of(objects).stream()
                .filter(code -> code.kind() != RestorePlan.Kind.EVENT)
                .forEach(code -> sink.define(code.name().schema(), code.definition()));
    }

    static void createEvents(Catalog objects, SqlSink sink) {
        objects.events().forEach(event -> sink.define(event.name().schema(), event.definition()));
    }
}
