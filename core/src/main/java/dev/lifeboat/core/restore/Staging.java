package dev.lifeboat.core.restore;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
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

/** The tables of a restore, from their claim in the journal to their real names. A script drives it as its stage. */
final class Staging implements Stage {
    private final Blueprint blueprint;
    private final Run run;
    private final Job job;
    private final Lane lane;
    private final Lane scriptLane;
    private final TableLoader loader;
    private final Pipeline pipeline;
    private final ReadBack readBack;
    private final List<TableTask> tables = new ArrayList<>();
    private final Map<TableTask, Pipeline.Track> unsettled = new LinkedHashMap<>();
    private final Map<ObjectName, TableTask> latest = new HashMap<>();
    private final List<Sequence> replacedSequences = new ArrayList<>();

    private int sequences;
    private int statements;
    private boolean swapping;

    Staging(Blueprint blueprint, Run run, Lane lane, Lane scriptLane, TableLoader loader, Pipeline pipeline) {
        this.blueprint = blueprint;
        this.run = run;
        this.job = run.job();
        this.lane = lane;
        this.scriptLane = scriptLane;
        this.loader = loader;
        this.pipeline = pipeline;
        this.readBack = new ReadBack(pipeline, run);
    }

    /** What was restored. */
    record Harvest(List<TableTask> tables, int sequences, int verified) {}

    Harvest harvest() {
        return new Harvest(tables, sequences, readBack.verified());
    }

    /** The shadow tables, unless they are whole and only their swap remains. */
    List<ObjectName> expendableShadows() {
        List<TableTask> shadows = unsettled.keySet().stream()
                .filter(table -> table.placement == TableTask.Placement.SHADOW)
                .toList();
        return swapping || shadows.stream().anyMatch(table -> table.past.has(Mark.SWAPPING))
                ? List.of()
                : shadows.stream().map(table -> table.name).toList();
    }

    /** Starts on what the plan knows. */
    void begin() {
        add(blueprint.objects());
        start(blueprint.tables()).forEach(pipeline::complete);
    }

    @Override
    public String remember(Function<Session, String> look) {
        barrier();
        int number = statements++;
        return blueprint.past().get(number).map(Mark::note).orElseGet(() -> {
            String answer = look.apply(scriptLane.pinned());
            run.journal().record(lane.session(), Mark.of(Mark.RUN, number, 0, answer));
            return answer;
        });
    }

    @Override
    public TableLoad open(SourceTable source) {
        if (source.create() == null) {
            barrier();
        }
        TableTask table = blueprint.survey().table(lane.session(), source);
        blueprint.survey().conclude();
        blueprint.findings().report(job);
        TableTask earlier = latest.get(table.name);
        if (earlier != null) {
            table.place = earlier.place;
            table.followsFreshStart = earlier.begunAgain;
        }
        Pipeline.Track track = start(List.of(table)).get(0);
        return new TableLoad() {
            @Override
            public ObjectName place() {
                return table.place;
            }

            @Override
            public void add(Batch batch) {
                pipeline.add(track, batch);
            }

            @Override
            public void complete() {
                pipeline.complete(track);
            }
        };
    }

    @Override
    public void barrier() {
        pipeline.drain();
    }

    @Override
    public void settle() {
        List<TableTask> settled = finishTables();
        blueprint.survey().settled();
        run.journal()
                .record(
                        lane.session(),
                        settled.stream()
                                .map(table -> Mark.of(table.item, Mark.SETTLED, 0, ""))
                                .toList());
    }

    @Override
    public void once(String description, Work work) {
        barrier();
        int number = statements++;
        if (blueprint.past().has(number)) {
            if (!blueprint.past().isDone(number) || tables.stream().anyMatch(table -> table.begunAgain)) {
                throw Failure.failed(
                        "After the interruption it is unknown whether %s has had its effect.".formatted(description),
                        "Start again, with --overwrite instead of --resume.");
            }
            return;
        }
        always(session -> Statements.runOnce(session, run.journal(), number, description, work));
    }

    @Override
    public void always(Work work) {
        job.checkCancelled();
        try {
            work.run(scriptLane.pinned());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the rows and indexes, verifies, swaps, and adds the constraints. Returns the tables that it finished. */
    List<TableTask> finishTables() {
        unsettled.values().forEach(pipeline::complete);
        pipeline.drain();
        List<TableTask> whole = unsettled.keySet().stream()
                .filter(table -> !table.abandoned && (!table.past.has(Mark.SETTLED) || table.followsFreshStart))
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
            swapping = true;
            Shadows.swap(lane, shadows, run);
        }
        replacedSequences.forEach(this::create);
        replacedSequences.clear();
        whole.forEach(table -> Constraints.add(lane, table, run));
        unsettled.keySet().forEach(table -> table.place = table.name);
        unsettled.clear();
        swapping = false;
        return whole;
    }

    private List<Pipeline.Track> start(List<TableTask> some) {
        some.forEach(table -> blueprint.journals().supersede(lane, table.name, job));
        Set<ObjectName> drops = new LinkedHashSet<>(blueprint.survey().takeDrops());
        some.stream().filter(table -> drops.contains(table.name)).forEach(table -> loader.rehearse(lane, table));
        for (ObjectName old : drops) {
            lane.retry("drop " + old, (session, inDoubt) -> Shadows.drop(session, old));
        }
        // The claim comes first, so that a resume knows the table for its own however soon the interruption came.
        run.journal()
                .record(
                        lane.session(),
                        some.stream()
                                .filter(table -> !table.isResumed())
                                .map(TableTask::claim)
                                .toList());
        some.forEach(loader::prepare);
        List<Pipeline.Track> tracks = new ArrayList<>();
        for (TableTask table : some) {
            tables.add(table);
            latest.put(table.name, table);
            Pipeline.Track track = pipeline.open(table);
            unsettled.put(table, track);
            tracks.add(track);
        }
        return tracks;
    }

    private void add(Survey.Others objects) {
        for (Schema schema : objects.schemas()) {
            if (run.target().collationOf(schema.name()).isEmpty()) {
                Statements.createSchema(lane, schema);
            }
        }
        for (Sequence sequence : objects.sequences()) {
            if (run.target().hasTable(lane.session(), sequence.name())) {
                replacedSequences.add(sequence);
            } else {
                create(sequence);
            }
        }
    }

    private void create(Sequence sequence) {
        try {
            lane.retry("create " + sequence.name(), (session, inDoubt) -> {
                Shadows.drop(session, sequence.name());
                session.execute(sequence.create().bytes());
                if (!sequence.state().isEmpty()) {
                    session.execute(sequence.restoreState(sequence.name()));
                }
            });
            sequences++;
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            job.omit("sequence " + sequence.name(), "it could not be created: " + e.words());
        }
    }
}
