package dev.lifeboat.core.load.table;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.AttemptContext;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.Stage;
import dev.lifeboat.core.load.Statements;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.journal.Journals;
import dev.lifeboat.core.load.plan.ExecutablePlan;
import dev.lifeboat.core.load.plan.TargetMapping;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Takes each table through its steps: journal entry, load, read-back, swap and constraints. */
public final class TableCoordinator implements Stage {
    private final ExecutablePlan executable;
    private final AttemptContext run;
    private final Job job;
    private final TargetConnection connection;
    private final TargetConnection scriptConnection;
    private final TableLoader loader;
    private final LoadScheduler scheduler;
    private final ReadBack readBack;
    private final List<TableTask> tables = new ArrayList<>();
    private final Map<TableTask, LoadScheduler.Track> unsettled = new LinkedHashMap<>();
    private final Map<ObjectName, TableTask> latest = new HashMap<>();
    private final List<Sequence> replacedSequences = new ArrayList<>();

    private int sequences;
    private int statements;
    private boolean swapping;

    public TableCoordinator(
            ExecutablePlan executable,
            AttemptContext run,
            TargetConnection connection,
            TargetConnection scriptConnection,
            TableLoader loader,
            LoadScheduler scheduler) {
        this.executable = executable;
        this.run = run;
        this.job = run.job();
        this.connection = connection;
        this.scriptConnection = scriptConnection;
        this.loader = loader;
        this.scheduler = scheduler;
        this.readBack = new ReadBack(scheduler, run);
    }

    /** What was restored. */
    public record Harvest(List<TableTask> tables, int sequences, int verified) {}

    public Harvest harvest() {
        return new Harvest(tables, sequences, readBack.verified());
    }

    /** The shadow tables, unless they are whole and only their swap remains. */
    public List<ObjectName> expendableShadows() {
        List<TableTask> shadows = unsettled.keySet().stream()
                .filter(table -> table.placement == TableTask.Placement.SHADOW)
                .toList();
        return swapping || shadows.stream().anyMatch(table -> table.past.has(JournalEntry.SWAPPING))
                ? List.of()
                : shadows.stream().map(table -> table.name).toList();
    }

    /** Starts on what the plan knows. */
    public void begin() {
        add(executable.objects());
        start(executable.tables()).forEach(scheduler::complete);
    }

    @Override
    public String remember(Function<Session, String> look) {
        barrier();
        int number = statements++;
        return executable.past().get(number).map(JournalEntry::note).orElseGet(() -> {
            String answer = look.apply(scriptConnection.pinned());
            run.journal().record(connection.session(), JournalEntry.of(JournalEntry.RUN, number, 0, answer));
            return answer;
        });
    }

    @Override
    public TableLoad open(SourceTable source) {
        if (source.create() == null) {
            barrier();
        }
        TableTask table = executable.mapping().table(connection.session(), source);
        executable.mapping().conclude();
        executable.findings().report(job);
        TableTask earlier = latest.get(table.name);
        if (earlier != null) {
            table.place = earlier.place;
            table.followsFreshStart = earlier.begunAgain;
        }
        LoadScheduler.Track track = start(List.of(table)).get(0);
        return new TableLoad() {
            @Override
            public ObjectName place() {
                return table.place;
            }

            @Override
            public void add(Batch batch) {
                scheduler.add(track, batch);
            }

            @Override
            public void complete() {
                scheduler.complete(track);
            }
        };
    }

    @Override
    public <T> T decide(Function<Policy, T> question) {
        T answer = question.apply(executable.policy());
        executable.findings().report(job);
        return answer;
    }

    @Override
    public void uninterrupted(Runnable rename) {
        scriptConnection.uninterrupted(rename);
    }

    @Override
    public void barrier() {
        scheduler.drain();
    }

    @Override
    public void settle() {
        List<TableTask> settled = finishTables();
        executable.mapping().settled();
        run.journal()
                .record(
                        connection.session(),
                        settled.stream()
                                .map(table -> JournalEntry.of(table.item, JournalEntry.SETTLED, 0, ""))
                                .toList());
    }

    @Override
    public void allowCancel() {
        run.cancel().allow();
    }

    @Override
    public void liftGuards() {
        if (run.options().existing() != RestoreOptions.Existing.REFUSE) {
            run.guards().liftEarly(connection, executable.policy()::schemasOfTables);
        }
    }

    @Override
    public void once(String description, Work work) {
        barrier();
        int number = statements++;
        if (executable.past().has(number)) {
            if (!executable.past().isDone(number) || tables.stream().anyMatch(table -> table.begunAgain)) {
                throw Failure.failed(
                        Subject.SERVER,
                        "After the interruption it is unknown whether %s has had its effect.".formatted(description),
                        "Start again, with %s instead of %s.".formatted(Option.OVERWRITE, Option.RESUME));
            }
            return;
        }
        int before = job.omissions().size();
        always(session -> Statements.runOnce(session, run.journal(), number, description, own -> {
            work.run(own);
            List<Event.Omission> all = job.omissions();
            run.journal().record(own, JournalEntry.omitted(JournalEntry.RUN, all.subList(before, all.size())));
        }));
    }

    @Override
    public void always(Work work) {
        job.checkCancelled();
        try {
            work.run(scriptConnection.pinned());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the rows and indexes, verifies, swaps, and adds the constraints. Returns the tables that it finished. */
    public List<TableTask> finishTables() {
        unsettled.values().forEach(scheduler::complete);
        scheduler.drain();
        List<TableTask> whole = unsettled.keySet().stream()
                .filter(table -> !table.abandoned && (!table.past.has(JournalEntry.SETTLED) || table.followsFreshStart))
                .toList();
        readBack.check(whole);
        List<TableTask> shadows = whole.stream()
                .filter(table -> table.placement == TableTask.Placement.SHADOW)
                .toList();
        if (!loader.failures().isEmpty() && !expendableShadows().isEmpty()) {
            throw loader.failures().get(0);
        }
        if (!run.stopsAtFirstError()) {
            job.phase("Finishing", 0);
        }
        if (!shadows.isEmpty()) {
            executable.journals().requireNotTakenOver(connection.session());
            if (run.target().cluster().isPresent() && !executable.journals().isOnServer()) {
                shadows.forEach(this::requireAllRows);
            }
            shadows.stream()
                    .filter(table -> executable.policy().isConstrained(table.name))
                    .forEach(table -> run.guards().raise(connection, table, job));
            swapping = true;
            TableSwap.swap(connection, shadows, run);
        }
        replacedSequences.forEach(this::create);
        replacedSequences.clear();
        whole.forEach(table -> Constraints.add(connection, table, run));
        unsettled.keySet().forEach(table -> table.place = table.name);
        unsettled.clear();
        swapping = false;
        return whole;
    }

    /** A local journal cannot show that a restore on another node has emptied the shadow, but its rows can. */
    private void requireAllRows(TableTask shadow) {
        long expected = shadow.source.rows();
        if (expected > 0
                && shadow.ddl != null
                && !shadow.ddl.isVersioned()
                && connection.session().number("SELECT COUNT(*) FROM " + shadow.place.sql()) != expected) {
            throw Journals.takenOver();
        }
    }

    private List<LoadScheduler.Track> start(List<TableTask> some) {
        some.forEach(table -> executable.journals().supersede(connection, table.name, job));
        Set<ObjectName> drops = new LinkedHashSet<>(executable.mapping().takeDrops());
        some.stream().filter(table -> drops.contains(table.name)).forEach(table -> loader.rehearse(connection, table));
        for (ObjectName old : drops) {
            connection.retry("drop " + old, (session, inDoubt) -> TableSwap.drop(session, old));
        }
        // The claim comes first, so that a resume knows the table for its own however soon the interruption came.
        run.journal()
                .record(
                        connection.session(),
                        some.stream()
                                .filter(table -> !table.isResumed())
                                .map(TableTask::claim)
                                .toList());
        some.forEach(loader::prepare);
        some.forEach(table -> table.guarded = run.options().existing() == RestoreOptions.Existing.DROP_FIRST
                && table.placement == TableTask.Placement.DIRECT
                && executable.policy().isConstrained(table.name));
        Map<TableTask, LoadScheduler.Track> tracks = scheduler.open(some);
        for (TableTask table : some) {
            tables.add(table);
            latest.put(table.name, table);
            unsettled.put(table, tracks.get(table));
        }
        return List.copyOf(tracks.values());
    }

    private void add(TargetMapping.Others objects) {
        for (Schema schema : objects.schemas()) {
            if (run.target().collationOf(schema.name()).isEmpty()) {
                Statements.createSchema(connection, schema);
            }
        }
        for (Sequence sequence : objects.sequences()) {
            if (run.target().hasTable(connection.session(), sequence.name())) {
                replacedSequences.add(sequence);
            } else {
                create(sequence);
            }
        }
    }

    private void create(Sequence sequence) {
        try {
            connection.retry("create " + sequence.name(), (session, inDoubt) -> {
                TableSwap.drop(session, sequence.name());
                session.use(sequence.name().schema());
                session.execute(sequence.create().bytes());
                if (!sequence.state().isEmpty()) {
                    session.execute(sequence.restoreState(sequence.name()));
                }
            });
            sequences++;
        } catch (SqlError e) {
            if (ServerErrors.endsRestore(e)) {
                throw e.failure("create the sequence " + sequence.name());
            }
            job.omit("sequence " + sequence.name(), "it could not be created: " + e.words());
        }
    }
}
