package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Lists;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.catalog.Trigger;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.dump.JsonRoundTrip;
import dev.lifeboat.core.dump.UnlockedReader;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.tuning.Variables;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Session;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * All that an undo does to the live server. Making one changes nothing.
 *
 * @param creations the dropped objects that come back, each catalog after those before it
 * @param created their names
 * @param tables parents before their children, as far as cycles allow
 * @param keys the foreign keys between tables that exist, or will
 */
record UndoPlan(
        List<Catalog> creations,
        List<String> created,
        List<LiveTable> tables,
        List<ForeignKey> keys,
        KeyConflicts conflicts,
        List<TriggerSuspension> suspensions,
        Limits limits) {
    private static final long MOST_ROWS = 1000;
    private static final long MOST_BYTES = 2L * Units.MIB;

    /** The most that one transaction takes, unless a single row is more. */
    record Limits(long rows, long bytes) {}

    /** Edits of one table and kind, for one transaction. */
    record Batch(LiveTable table, GuardedStatements statements, List<LiveTable.Edit> edits) {
        UndoReport.Action action() {
            return edits.get(0).row().intent();
        }

        boolean isJournaled() {
            return table.isJournaled(action());
        }
    }

    static UndoPlan make(
            TransactionEffects effects,
            Selection saved,
            UnlockedReader live,
            Supplier<SortedRows> scratch,
            UndoTally tally,
            Job job) {
        Session session = live.session();
        Target target = new Target(session, Variables.read(session));
        Set<String> created = new LinkedHashSet<>();
        List<Catalog> creations = effects.dropped().stream()
                .map(dropped -> dropped.missingOn(session, target, created))
                .toList();
        Predicate<ObjectName> returns = table -> created.contains("table " + table);
        List<ForeignKey> keys = Stream.concat(
                        ForeignKey.readAll(session).stream(),
                        effects.dropped().stream()
                                .flatMap(dropped -> dropped.keys().stream())
                                .filter(key -> returns.test(key.child())))
                .distinct()
                .toList();
        List<TableDelta> deltas = parentsFirst(effects.deltas(), keys);
        List<ObjectName> names =
                deltas.stream().map(delta -> delta.layout().name()).toList();
        Catalog now = names.isEmpty()
                ? Outline.NO_OBJECTS
                : live.definitions(Selection.exactly(List.of(), names), job.progressOnly());
        long wsrepRows =
                target.variables().isOn("wsrep_on") ? target.variables().number("wsrep_max_ws_rows") : 0;
        Limits limits = new Limits(
                wsrepRows > 0 ? Math.min(wsrepRows, MOST_ROWS) : MOST_ROWS,
                Math.min(Math.min(MOST_BYTES, session.maxStatementBytes() / 8), target.transactionLimit(true)));
        Privileges privileges = Privileges.of(session);
        List<LiveTable> tables = new ArrayList<>();
        List<TriggerSuspension> suspensions = new ArrayList<>();
        job.phase("Comparing with the live rows", 0);
        for (TableDelta delta : deltas) {
            ObjectName name = delta.layout().name();
            // Without this privilege a server hides the table's triggers, which would then fire.
            UndoPrivileges.require(privileges, "TRIGGER", name);
            Table definition = now.tables().stream()
                    .filter(table -> table.name().equals(name))
                    .findFirst()
                    .orElse(null);
            if (definition == null && !returns.test(name)) {
                throw Failure.refused(
                        Subject.SERVER,
                        "The table %s has been dropped or renamed since.".formatted(name),
                        "Give it its name back, or undo its DROP in the same command.");
            }
            if (delta.inexact() > 0) {
                job.emit(JsonRoundTrip.omission(name, delta.inexact()));
            }
            LiveTable table = new LiveTable(delta, definition, session, limits, scratch, tally, job);
            table.actions().forEach(action -> UndoPrivileges.require(privileges, action.name(), name));
            tables.add(table);
            List<Trigger> triggers = Stream.concat(Stream.of(now), creations.stream())
                    .flatMap(catalog -> catalog.triggers().stream())
                    .filter(trigger -> trigger.table().equals(name))
                    .toList();
            TriggerSuspension suspension = TriggerSuspension.of(name, triggers, session);
            if (suspension.wasLeftSuspended()
                    || (!triggers.isEmpty() && !table.actions().isEmpty())) {
                UndoPrivileges.require(privileges, "LOCK TABLES", name);
                suspensions.add(suspension);
            }
        }
        if (tables.stream().anyMatch(LiveTable::writesJournal)) {
            job.note(
                    "The undo notes its progress in the schema %1$s, which stays. Once no undo is to be repeated: DROP DATABASE IF EXISTS %1$s;"
                            .formatted(Scope.UNDO_JOURNAL));
        }
        nameUnsavedCascades(keys, names, saved, job);
        nameOtherCollations(suspensions, now, job);
        suspensions.forEach(suspension -> suspension.nameOtherWriters(session, job));
        effects.dropped().forEach(dropped -> dropped.nameReorderedTriggers(created, job));
        job.phase("Checking foreign and unique keys", 0);
        KeyConflicts conflicts = new KeyConflicts(tables, keys, session, scratch.get(), tally, job);
        List<ForeignKey> guarded = keys.stream()
                .filter(key -> returns.test(key.parent()) || target.hasTable(session, key.parent()))
                .toList();

        return new UndoPlan(creations, List.copyOf(created), tables, guarded, conflicts, suspensions, limits);
    }

    long editCount() {
        return tables.stream().mapToLong(LiveTable::editCount).sum();
    }

    List<String> suspendedTriggers() {
        return suspensions.stream()
                .flatMap(each -> each.triggers().stream())
                .map(trigger -> trigger.name().toString())
                .toList();
    }

    /** Makes the journals ready, and creates what was dropped but for the events. */
    void prepare(SqlSink sink, boolean repeatable) {
        tables.stream().filter(LiveTable::writesJournal).forEach(table -> table.journal.open(sink));
        creations.forEach(objects -> DroppedObjects.create(objects, sink, repeatable));
    }

    /** When such an edit of the table at this place is made, as a number that grows in the order of {@link #forEachPhase}. */
    static int phase(int table, UndoReport.Action action) {
        return switch (action) {
            case DELETE -> -1 - table;
            case UPDATE -> 2 * table;
            case INSERT -> 2 * table + 1;
        };
    }

    /** Deletes come before updates and inserts, since they make room in unique keys. */
    void forEachPhase(BiConsumer<LiveTable, UndoReport.Action> consumer) {
        Lists.reverse(tables).forEach(table -> consumer.accept(table, UndoReport.Action.DELETE));
        for (LiveTable table : tables) {
            consumer.accept(table, UndoReport.Action.UPDATE);
            consumer.accept(table, UndoReport.Action.INSERT);
        }
    }

    void inBatches(LiveTable table, Iterable<LiveTable.Edit> edits, Consumer<Batch> consumer) {
        GuardedStatements statements = new GuardedStatements(table, keys);
        List<LiveTable.Edit> some = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        for (LiveTable.Edit edit : edits) {
            int entries = table.isJournaled(edit.row().intent()) ? 1 : 0;
            long count = edit.row().rows() + entries;
            long size = edit.row().bytes() + (long) entries * UndoJournal.ENTRY_BYTES;
            if (!some.isEmpty() && (rows + count > limits.rows() || bytes + size > limits.bytes())) {
                consumer.accept(new Batch(table, statements, some));
                some = new ArrayList<>();
                rows = 0;
                bytes = 0;
            }
            some.add(edit);
            rows += count;
            bytes += size;
        }
        if (!some.isEmpty()) {
            consumer.accept(new Batch(table, statements, some));
        }
    }

    private static List<TableDelta> parentsFirst(List<TableDelta> deltas, List<ForeignKey> keys) {
        List<TableDelta> ordered = new ArrayList<>();
        Map<ObjectName, TableDelta> waiting = new TreeMap<>();
        deltas.forEach(delta -> waiting.put(delta.layout().name(), delta));
        deltas.forEach(delta -> addAfterParents(delta.layout().name(), waiting, keys, ordered));
        return ordered;
    }

    private static void addAfterParents(
            ObjectName table, Map<ObjectName, TableDelta> waiting, List<ForeignKey> keys, List<TableDelta> ordered) {
        TableDelta delta = waiting.remove(table);
        if (delta != null) {
            keys.stream()
                    .filter(key -> key.child().equals(table))
                    .forEach(key -> addAfterParents(key.parent(), waiting, keys, ordered));
            ordered.add(delta);
        }
    }

    private static void nameUnsavedCascades(List<ForeignKey> keys, List<ObjectName> changed, Selection saved, Job job) {
        keys.stream()
                .filter(key -> key.cascades() && changed.contains(key.parent()) && !saved.includes(key.child()))
                .forEach(key -> job.omit(
                        "table " + key.child(),
                        "changes to %s cascade into it, and the backup does not have it".formatted(key.parent())));
    }

    /** A trigger keeps the default collation that its schema has when it is created. */
    private static void nameOtherCollations(List<TriggerSuspension> suspensions, Catalog live, Job job) {
        for (Schema schema : live.schemas()) {
            suspensions.stream()
                    .flatMap(each -> each.triggers().stream())
                    .filter(trigger -> trigger.name().schema().equals(schema.name()))
                    .filter(trigger ->
                            !schema.collation().equals(trigger.definition().databaseCollation()))
                    .forEach(trigger -> job.omit(
                            "trigger " + trigger.name(),
                            "it is created again, so its variables get the schema's present collation, "
                                    + schema.collation()));
        }
    }
}
