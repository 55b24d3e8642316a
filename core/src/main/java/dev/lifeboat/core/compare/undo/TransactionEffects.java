package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Lists;
import dev.lifeboat.core.binlog.event.Destruction;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.compare.DefinitionDiff;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.dump.UnlockedReader;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.recovery.Footprint;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Replays the transactions on a private server, and compares what they reach just before and just after each. */
final class TransactionEffects {
    private final PrivateRecovery recovery;
    private final Supplier<SortedRows> scratch;
    private final UndoTally tally;
    private final Job job;
    private final Job quiet;
    private final LaterWrites laterWrites;
    private final ConcurrentWrites concurrentWrites;
    /** By table, and by the number of the transaction, from 1. */
    private final Map<ObjectName, NavigableMap<Integer, TableDelta>> deltas = new TreeMap<>();

    private final List<DroppedObjects> dropped = new ArrayList<>();
    private final Set<ObjectName> compared = new TreeSet<>();

    TransactionEffects(PrivateRecovery recovery, Server live, Supplier<SortedRows> scratch, UndoTally tally, Job job) {
        this.laterWrites = new LaterWrites(recovery, live, scratch, job);
        this.concurrentWrites = new ConcurrentWrites(laterWrites, live, job);
        this.recovery = recovery;
        this.scratch = scratch;
        this.tally = tally;
        this.job = job;
        this.quiet = job.progressOnly();
    }

    /** Refuses what the log alone shows that no undo can reverse. */
    static void requireReversible(Footprint footprint, Selection saved) {
        LoggedTransaction transaction = footprint.transaction();
        Optional<ObjectName> unsaved = footprint.tables().stream()
                .filter(table -> !saved.includes(table) || table.schema().equals("mysql"))
                .findFirst();
        if (footprint.isOnlyJournal()) {
            return;
        } else if (footprint.isTwoPhase()) {
            throw refusal(footprint, "is a part of an XA transaction");
        } else if (footprint.schemas().isEmpty()
                || (transaction.ddl()
                        && Collections.disjoint(transaction.marks(), Set.of(Destruction.DROP, Destruction.TRUNCATE)))) {
            throw refusal(
                    footprint,
                    "neither changes rows nor drops anything (%s)"
                            .formatted(String.join("; ", transaction.statements())));
        } else if (unsaved.isPresent()) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Transaction %s involves %s, which the backup does not cover."
                            .formatted(transaction.transaction(), unsaved.get()),
                    "Name a backup that has it with %s.".formatted(Option.FROM_BACKUP));
        }
    }

    /** Takes the private server through the recovery's footprints, and through what follows them where that matters. */
    void observe() {
        int step = 0;
        for (Footprint footprint : recovery.footprints()) {
            laterWrites.advanceTo(footprint, step++);
            observe(footprint, step);
        }
        laterWrites.finish(concurrentWrites);
    }

    ConcurrentWrites concurrentWrites() {
        return concurrentWrites;
    }

    private void observe(Footprint footprint, int step) {
        try (Server server = Server.connect(recovery.settings(), job);
                UnlockedReader reader = new UnlockedReader(server)) {
            Session session = reader.session();
            boolean ddl = footprint.transaction().ddl();
            List<ForeignKey> keys = ForeignKey.readAll(session);
            Footprint.Reach reach = footprint.reach(() -> reader.storedCode(Selection.all(), quiet));
            Set<ObjectName> reached = reach.tables();
            Set<ObjectName> tables = new TreeSet<>(ddl ? reached : ForeignKey.withCascades(reached, keys));
            tables.removeIf(table -> Target.isSystem(table.schema()));
            Set<String> schemas = ddl ? footprint.schemas() : Set.of();
            Catalog before = definitions(reader, schemas, tables);
            job.phase("Reading the tables before " + footprint.transaction().transaction(), 0);
            List<TableDelta.Snapshot> snapshots = before.tables().stream()
                    .filter(table -> tables.contains(table.name())
                            || footprint.wholeSchemas().contains(table.name().schema()))
                    .map(table -> TableDelta.Snapshot.of(table, session, scratch.get(), job))
                    .toList();
            recovery.advance();
            if (ddl) {
                Catalog after = definitions(reader, schemas, tables);
                requireOnlyDrops(footprint, before, after);
                dropped.add(new DroppedObjects(before, after, keys));
            }
            job.phase("Reading the tables after it", 0);
            for (TableDelta.Snapshot snapshot : snapshots) {
                compared.add(snapshot.layout().name());
                Table table = snapshot.layout().table();
                if (!table.holdsRows()
                        && !table.engine().equalsIgnoreCase("blackhole")
                        && !footprint.transaction().marks().contains(Destruction.DROP)) {
                    job.omit(
                            "table " + table.name(),
                            "its engine, %s, keeps its rows elsewhere, so what was changed through it is not compared"
                                    .formatted(table.engine()));
                }
                TableDelta delta = TableDelta.between(
                        snapshot,
                        snapshot.again(scratch.get(), session, job),
                        footprint.transaction(),
                        assigned(snapshot, reach, keys, tables),
                        scratch.get());
                if (!delta.rows().isEmpty()) {
                    deltas.computeIfAbsent(snapshot.layout().name(), name -> new TreeMap<>())
                            .put(step, delta);
                    laterWrites.watch(delta);
                }
            }
        }
    }

    /** One for each table that they changed. */
    List<TableDelta> deltas() {
        List<TableDelta> net = new ArrayList<>();
        for (NavigableMap<Integer, TableDelta> steps : deltas.values()) {
            steps.descendingMap().entrySet().stream()
                    .map(step -> laterWrites.mark(step.getValue(), step.getKey()))
                    .reduce((later, earlier) -> earlier.followedBy(later, scratch.get(), tally))
                    .ifPresent(net::add);
        }
        return net;
    }

    /** The latest first, which is an order in which they can come back. */
    List<DroppedObjects> dropped() {
        return Lists.reverse(dropped);
    }

    Set<ObjectName> compared() {
        return compared;
    }

    /** The columns that it may have set in rows that were there, also by a cascade or automatically. */
    private static Set<String> assigned(
            TableDelta.Snapshot snapshot, Footprint.Reach reach, List<ForeignKey> keys, Set<ObjectName> reached) {
        Table table = snapshot.layout().table();
        Set<String> names = new HashSet<>(reach.assignedIn(table));
        keys.stream()
                .filter(key -> key.cascades() && key.child().equals(table.name()) && reached.contains(key.parent()))
                .forEach(key -> names.addAll(key.columns()));
        if (!names.isEmpty()) {
            snapshot.types().stream().filter(SettableColumn::automatic).forEach(column -> names.add(column.name()));
        }
        return names;
    }

    private Catalog definitions(UnlockedReader reader, Set<String> schemas, Set<ObjectName> tables) {
        return schemas.isEmpty() && tables.isEmpty()
                ? Outline.NO_OBJECTS
                : reader.definitions(Selection.exactly(schemas, tables), quiet);
    }

    private static void requireOnlyDrops(Footprint footprint, Catalog before, Catalog after) {
        for (DefinitionDiff.Difference difference : DefinitionDiff.between(before, after)) {
            if (difference.kind().equals("table") && difference.change() != DefinitionDiff.Change.REMOVED) {
                throw refusal(footprint, "changes the definition of " + difference.name());
            }
        }
    }

    private static Failure refusal(Footprint footprint, String fault) {
        String name = footprint.transaction().transaction();
        return Failure.refused(
                Subject.INPUT,
                "Transaction %s %s, so it cannot be undone.".formatted(name, fault),
                LiveTable.restoreInstead(name));
    }
}
