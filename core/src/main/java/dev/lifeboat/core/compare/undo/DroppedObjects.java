package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Sets;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.compare.DefinitionDiff;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.rows.ArchiveCounter;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** What one statement dropped: all that the catalog had before it, and not after. {@code keys} are those from before. */
record DroppedObjects(Catalog before, Catalog after, List<ForeignKey> keys) {
    private static final String STATEMENT = "@lifeboat_statement";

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

    /** A trigger can only be created as the last of its kind, whatever it fired before. */
    void nameReorderedTriggers(Set<String> created, Job job) {
        Map<String, StoredObject> returning = new HashMap<>();
        for (StoredObject code : StoredObject.of(before)) {
            String moment = code.table() + " " + code.sql().triggerMoment();
            if (code.table() != null && created.contains(code.toString())) {
                returning.put(moment, code);
            } else if (returning.containsKey(moment)) {
                job.omit(
                        returning.get(moment).toString(),
                        "it comes back to fire after %s, not before it".formatted(code.name()));
            }
        }
    }

    /**
     * All but the events, which must not run before the rows are back.
     *
     * @param repeatable whether the statements are to pass over what exists by the time that they run
     */
    static void create(Catalog objects, SqlSink sink, boolean repeatable) {
        UnaryOperator<RawSql> unlessExists = create -> repeatable
                ? RawSql.of(SqlText.of(create.bytes(), Dialect.DEFAULT)
                        .withCondition("IF NOT EXISTS")
                        .bytes())
                : create;
        objects.schemas().forEach(schema -> sink.run(unlessExists.apply(schema.create())));
        for (Sequence sequence : objects.sequences()) {
            sink.use(sequence.name().schema());
            sink.run(prepare(sequence.name(), RawSql.of(sequence.restoreState(sequence.name()))));
            sink.run(unlessExists.apply(sequence.create()));
            sink.run("EXECUTE IMMEDIATE " + STATEMENT);
        }
        for (Table table : objects.tables()) {
            sink.use(table.name().schema());
            sink.run(unlessExists.apply(ArchiveCounter.admittingRows(table.create(), true)));
        }
        StoredObject.of(objects).stream()
                .filter(code -> code.kind() != RestorePlan.Kind.EVENT)
                .forEach(code -> create(code, sink, repeatable));
    }

    static void createEvents(Catalog objects, SqlSink sink, boolean repeatable) {
        StoredObject.of(objects).stream()
                .filter(code -> code.kind() == RestorePlan.Kind.EVENT)
                .forEach(code -> create(code, sink, repeatable));
    }

    /** The condition that there is a table, view or sequence of this name. */
    static String exists(ObjectName table) {
        return "EXISTS (SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s)"
                .formatted(Sql.quoted(table.schema()), Sql.quoted(table.name()));
    }

    private static void create(StoredObject code, SqlSink sink, boolean repeatable) {
        String schema = code.name().schema();
        Definition own = code.definition();
        if (!repeatable) {
            sink.define(schema, own);
        } else if (code.kind() == RestorePlan.Kind.VIEW) { // MySQL has no IF NOT EXISTS for views.
            sink.run(prepare(code.name(), own.sql()));
            sink.define(schema, own, RawSql.of("PREPARE lifeboat FROM " + STATEMENT), RawSql.of("EXECUTE lifeboat"));
        } else if (code.kind() == RestorePlan.Kind.TRIGGER) { // MariaDB would keep the condition in its text.
            sink.run("DROP TRIGGER IF EXISTS " + code.name().sql());
            sink.define(schema, own);
        } else {
            String condition = code.kind() == RestorePlan.Kind.EVENT
                    ? "IF NOT EXISTS"
                    : "/*!80029 IF NOT EXISTS */ /*M! IF NOT EXISTS */";
            sink.define(
                    schema, own, RawSql.of(code.sql().withCondition(condition).bytes()));
        }
    }

    /** Sets {@link #STATEMENT} to one that does nothing if the table exists by now. */
    private static String prepare(ObjectName table, RawSql statement) {
        return "SET %s = IF(%s, 'DO 0', _binary %s)"
                .formatted(STATEMENT, exists(table), Sql.literal(statement.bytes()));
    }
}
