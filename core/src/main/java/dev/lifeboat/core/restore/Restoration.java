package dev.lifeboat.core.restore;

import static java.util.stream.Collectors.toSet;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.restore.tuning.ServerLock;
import dev.lifeboat.core.restore.tuning.Tuning;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** One attempt to carry out a plan, while the server's lock is held. */
final class Restoration {
    private static final int ENGINE_SLOT = 0;
    private static final int SCRIPT_SLOT = 1;

    private final Server server;
    private final ServerLock lock;
    private final RestoreSource source;
    private final Blueprint blueprint;
    private final RestorePlan plan;
    private final RestoreOptions options;
    private final Lanes lanes;
    private final Job job;
    private boolean resumable;

    Restoration(Server server, ServerLock lock, RestoreSource source, Blueprint blueprint, Job job) {
        this.server = server;
        this.lock = lock;
        this.source = source;
        this.blueprint = blueprint;
        this.plan = blueprint.plan();
        this.options = blueprint.options();
        this.lanes = new Lanes(server, lock, blueprint.target().variables(), plan.settings());
        this.job = job;
    }

    /** Whether it has left a journal to carry on from. */
    boolean isResumable() {
        return resumable;
    }

    RestoreReport run(Instant started) {
        if (options.existing() == RestoreOptions.Existing.DROP_FIRST
                && (source.isScript()
                        || !plan.objects(RestorePlan.Action.REPLACE).isEmpty())) {
            source.verify(job);
        }
        try (Lane lane = lanes.lane(ENGINE_SLOT, job)) {
            Run run;
            Staging.Harvest harvest;
            CodeCreator code;
            TableLoader loader;
            Accounts accounts;
            try (Tuning tuning = Tuning.apply(server, lock, plan.settings(), job)) {
                run = open(lane);
                loader = new TableLoader(run);
                harvest = loadTables(lane, run, loader);
                code = new CodeCreator(
                        lane,
                        (session, each) -> plan.resuming() || blueprint.target().has(session, each),
                        job);
                accounts = new Accounts(lane, run);
                createCode(lane, run, harvest, code, accounts);
            }
            failIfAny(loader.failures());
            // Last, and with the scheduler as its owner left it, so that none fires on half a database.
            code.create(blueprint.objects().code(), RestorePlan.Kind.EVENT);
            if (options.setGtidPurged()) {
                Gtids.set(
                        lane.session(), Objects.requireNonNull(source.outline().gtidExecuted()));
            }
            close(lane.session(), run.journal());
            List<TableTask> tables =
                    harvest.tables().stream().filter(table -> !table.abandoned).toList();
            return new RestoreReport(
                    plan,
                    (int) tables.stream().map(table -> table.name).distinct().count(),
                    tables.stream().mapToLong(table -> table.rows.get()).sum(),
                    tables.stream().mapToLong(table -> table.bytes.get()).sum(),
                    harvest.sequences() + code.created() + accounts.created(),
                    harvest.verified(),
                    Duration.between(started, job.clock().instant()));
        }
    }

    private Run open(Lane lane) {
        Journal journal = blueprint.journals().open(lane, plan.resuming(), job);
        resumable = true;
        // Batches are split as they were at first, or the parts that are done would mean other rows.
        long splitAt = blueprint
                .past()
                .get(Mark.STARTED)
                .map(Mark::value)
                .orElse(blueprint.target().transactionLimit(plan.binlog()));
        if (!plan.resuming()) {
            journal.record(
                    lane.session(),
                    List.of(
                            Mark.of(Mark.RUN, Mark.STARTED, splitAt, source.description()),
                            Mark.of(
                                    Mark.RUN,
                                    Mark.CHOICES,
                                    plan.binlog() ? 1 : 0,
                                    options.existing().name())));
        }
        boolean canLoadData = lane.session().number("SELECT @@GLOBAL.local_infile") == 1;
        return new Run(
                options,
                blueprint.target(),
                journal,
                splitAt,
                canLoadData,
                source.isScript(),
                plan.bytes() > 0 || !source.isScript(),
                job);
    }

    private Staging.Harvest loadTables(Lane lane, Run run, TableLoader loader) {
        job.phase("Restoring", plan.bytes());
        Staging staging = null;
        try (Lane scriptLane = lanes.lane(SCRIPT_SLOT, job);
                Pipeline pipeline = new Pipeline(loader, lanes, plan.threads(), options.memory(), job)) {
            staging = new Staging(blueprint, run, lane, scriptLane, loader, pipeline);
            staging.begin();
            source.play(staging, job);
            staging.finishTables();
            return staging.harvest();
        } catch (RuntimeException e) {
            Failure.Kind kind = Failure.of(e).kind();
            if (staging != null
                    && kind != Failure.Kind.CANCELLED
                    && kind != Failure.Kind.UNREACHABLE
                    && !job.isCancelled()) {
                giveUp(lane, run, staging, e);
            }
            throw e;
        }
    }

    /**
     * Drops the shadows, whose disk may be what has just run out for the tables in use beside them, and the journal if
     * nothing is then left to resume.
     */
    private void giveUp(Lane lane, Run run, Staging staging, RuntimeException cause) {
        try {
            List<ObjectName> shadows = staging.expendableShadows();

            Shadows.discard(lane, shadows, run.target(), job);
            List<TableTask> tables = staging.harvest().tables();
            boolean addedNothing = blueprint.objects().schemas().isEmpty()
                    && tables.stream().allMatch(table -> table.placement == TableTask.Placement.APPEND && table.exact)
                    && run.journal().read(lane.session()).stream().noneMatch(mark -> mark.step() >= 0);
            boolean refusedAtOnce = tables.isEmpty()
                    && !source.isScript()
                    && !plan.resuming()
                    && Failure.of(cause).kind() == Failure.Kind.REFUSED;
            if (addedNothing || refusedAtOnce || (!shadows.isEmpty() && shadows.size() == tables.size())) {
                run.journal().delete(lane.session());
                resumable = false;
            }
            if (!shadows.isEmpty()) {
                job.note("The tables that were to be replaced are as they were.");
            }
        } catch (RuntimeException e) {
            cause.addSuppressed(Failure.of(e));
        }
    }

    private void createCode(Lane lane, Run run, Staging.Harvest harvest, CodeCreator creator, Accounts accounts) {

        for (Schema schema : blueprint.objects().schemas()) {
            boolean differs = !schema.collation().isEmpty()
                    && !run.target()
                            .collationOf(schema.name())
                            .orElse(schema.collation())
                            .equals(schema.collation());
            if (differs && blueprint.survey().replacesDefaults(lane.session(), schema)) {
                lane.session()
                        .execute("ALTER DATABASE %s COLLATE %s"
                                .formatted(Sql.name(schema.name()), Sql.quoted(schema.collation())));
            }
        }
        Set<ObjectName> broken = harvest.tables().stream()
                .filter(table -> table.abandoned)
                .map(table -> table.name)
                .collect(toSet());
        List<Code> code = new ArrayList<>();
        for (Code each : blueprint.objects().code()) {
            if (each.table() != null && broken.contains(each.table())) {
                job.omit(each.toString(), "its table was not restored");
            } else {
                code.add(each);
            }
        }
        accounts.create(blueprint.objects().accounts(), blueprint.past());
        creator.create(code, RestorePlan.Kind.ROUTINE);
        creator.create(code, RestorePlan.Kind.VIEW);
        accounts.finishGrants();
        creator.create(code, RestorePlan.Kind.TRIGGER);
    }

    /** A server that has restarted may have lost commits, which only a resume would notice. */
    private void close(Session session, Journal journal) {
        try {
            session.execute("FLUSH NO_WRITE_TO_BINLOG ENGINE LOGS");
        } catch (SqlError e) {
            // Then the commit that dropped the settings' journal, under the original durability, has flushed them.
            if (!e.denied()) {
                throw e;
            }
        }
        if (!lock.isHeld()) {
            throw lanes.lockLost();
        }
        journal.delete(session);
        resumable = false;
    }

    private static void failIfAny(List<Failure> failures) {
        if (!failures.isEmpty()) {
            Failure first = failures.get(0);
            failures.stream().skip(1).forEach(first::addSuppressed);
            throw first;
        }
    }
}
