package dev.lifeboat.core.load;

import static java.util.stream.Collectors.toSet;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.journal.Journal;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.plan.ExecutablePlan;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.load.table.LoadScheduler;
import dev.lifeboat.core.load.table.TableCoordinator;
import dev.lifeboat.core.load.table.TableLoader;
import dev.lifeboat.core.load.table.TableSwap;
import dev.lifeboat.core.load.table.TableTask;
import dev.lifeboat.core.load.tuning.ServerLock;
import dev.lifeboat.core.load.tuning.Tuning;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt to carry out a plan, while the server's lock is held. */
final class RestoreAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(RestoreAttempt.class);
    private static final int ENGINE_SLOT = 0;
    private static final int SCRIPT_SLOT = 1;

    private final Server server;
    private final ServerLock lock;
    private final RestoreSource source;
    private final ExecutablePlan executable;
    private final RestorePlan plan;
    private final RestoreOptions options;
    private final TargetConnections connections;
    private final DeferrableCancel cancel;
    private final Job job;
    private final WriteGuards guards = new WriteGuards();
    private boolean resumable;

    RestoreAttempt(
            Server server,
            ServerLock lock,
            RestoreSource source,
            ExecutablePlan executable,
            DeferrableCancel cancel,
            Job job) {
        this.server = server;
        this.lock = lock;
        this.source = source;
        this.executable = executable;
        this.plan = executable.plan();
        this.options = executable.options();
        this.connections = new TargetConnections(server, lock, executable.target(), plan.settings());
        this.cancel = cancel;
        this.job = job;
    }

    /** Whether it has left a journal to carry on from. */
    boolean isResumable() {
        return resumable;
    }

    boolean leftGuards() {
        return guards.areRaised();
    }

    /** Call it after a failure that was not the loss of the server. */
    void recordStop() {
        try (Session session = server.open(job.uncancellable())) {
            if (!plan.binlog() && executable.target().variables().isOn("log_bin")) {
                session.execute("SET sql_log_bin = 0");
            }
            executable.journals().recordStop(session);
        } catch (SqlError | Failure e) {
            LOG.debug("Could not record the stop, so a resume takes it for a crash", e);
        }
    }

    RestoreReport run(Instant started) {
        if (options.existing() == RestoreOptions.Existing.DROP_FIRST
                && (source.isScript()
                        || !plan.objects(RestorePlan.Action.REPLACE).isEmpty())) {
            source.verify(job);
        }
        try (TargetConnection connection = connections.connection(ENGINE_SLOT, job)) {
            AttemptContext run;
            TableCoordinator.Harvest harvest;
            CodeCreator code;
            TableLoader loader;
            AccountCreator accounts;
            try (Tuning tuning = Tuning.apply(server, lock, plan.settings(), job)) {
                run = open(connection);
                executable.zones().ifPresent(zones -> zones.install(connection.session()));
                loader = new TableLoader(run);
                harvest = loadTables(connection, run, loader);
                code = new CodeCreator(
                        connection,
                        executable.policy(),
                        (session, each) ->
                                plan.resuming() || executable.target().has(session, each),
                        job);
                accounts = new AccountCreator(connection, run);
                createCode(connection, run, harvest, code, accounts);
                liftGuards(connection);
                cancel.allow();
                nameDamageToOthers(connection, harvest);
            }
            markBinlogGap(connection, harvest);
            failIfAny(loader.failures());
            // Last, and with the scheduler as its owner left it, so that none fires on half a database.
            code.create(executable.objects().code(), RestorePlan.Kind.EVENT);
            if (options.setGtidPurged()) {
                Gtids.set(
                        connection.session(),
                        Objects.requireNonNull(source.outline().gtidExecuted()));
            }
            close(connection.session(), run.journal());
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

    private AttemptContext open(TargetConnection connection) {
        Journal journal = executable.journals().open(connection, plan.resuming(), job);
        resumable = true;
        // Batches are split as they were at first, or the parts that are done would mean other rows.
        long splitAt = executable
                .past()
                .get(JournalEntry.STARTED)
                .map(JournalEntry::value)
                .orElse(executable.target().transactionLimit(plan.binlog()));
        if (!plan.resuming()) {
            journal.record(
                    connection.session(),
                    List.of(
                            JournalEntry.of(JournalEntry.RUN, JournalEntry.STARTED, splitAt, source.description()),
                            JournalEntry.of(
                                    JournalEntry.RUN,
                                    JournalEntry.CHOICES,
                                    (plan.binlog() ? JournalEntry.LOGGED : 0)
                                            | (options.accounts() == RestoreOptions.Accounts.MISSING
                                                    ? JournalEntry.MISSING_ACCOUNTS
                                                    : 0),
                                    options.existing().name())));
            journal.record(
                    connection.session(),
                    JournalEntry.omitted(JournalEntry.RUN, executable.mapping().lostTriggers()));
        }
        guards.open(connection.session(), journal, executable.past());
        executable.past().omissions().forEach(job::emit);
        boolean canLoadData = connection.session().number("SELECT @@GLOBAL.local_infile") == 1;
        return new AttemptContext(
                options,
                executable.target(),
                journal,
                guards,
                cancel,
                splitAt,
                plan.binlog(),
                canLoadData,
                source.isScript(),
                plan.bytes() > 0 || !source.isScript(),
                job);
    }

    private TableCoordinator.Harvest loadTables(TargetConnection connection, AttemptContext run, TableLoader loader) {
        job.phase("Restoring", plan.bytes());
        TableCoordinator coordinator = null;
        try (TargetConnection scriptConnection = connections.connection(SCRIPT_SLOT, job);
                LoadScheduler scheduler =
                        new LoadScheduler(loader, connections, plan.threads(), options.memory(), job)) {
            coordinator = new TableCoordinator(executable, run, connection, scriptConnection, loader, scheduler);
            coordinator.begin();
            source.play(coordinator, job);
            coordinator.finishTables();
            return coordinator.harvest();
        } catch (RuntimeException e) {
            Failure.Kind kind = Failure.of(e).kind();
            if (coordinator != null
                    && kind != Failure.Kind.CANCELLED
                    && kind != Failure.Kind.UNREACHABLE
                    && !job.isCancelled()) {
                giveUp(connection, run, coordinator, e);
            }
            throw e;
        }
    }

    /**
     * Drops the shadows, whose disk may be what has just run out for the tables in use beside them, and the journal if
     * nothing is then left to resume.
     */
    private void giveUp(
            TargetConnection connection, AttemptContext run, TableCoordinator coordinator, RuntimeException cause) {
        try {
            List<ObjectName> shadows = coordinator.expendableShadows();

            TableSwap.discard(connection, shadows, run.target(), job);
            // A resume gives swapped tables their keys and triggers, but a script would fail at the same line again.
            if (source.isScript() || !shadows.isEmpty()) {
                liftGuards(connection);
            }
            List<TableTask> tables = coordinator.harvest().tables();
            boolean addedNothing = executable.objects().schemas().isEmpty()
                    && tables.stream().allMatch(table -> table.placement == TableTask.Placement.APPEND && table.exact)
                    && run.journal().read(connection.session()).stream().noneMatch(mark -> mark.step() >= 0);
            boolean refusedAtOnce = tables.isEmpty()
                    && !source.isScript()
                    && !plan.resuming()
                    && Failure.of(cause).kind() == Failure.Kind.REFUSED;
            if (addedNothing || refusedAtOnce || (!shadows.isEmpty() && shadows.size() == tables.size())) {
                run.journal().delete(connection.session());
                resumable = false;
            }
            if (!shadows.isEmpty()) {
                job.note("The tables that were to be replaced are as they were.");
            }
        } catch (RuntimeException e) {
            cause.addSuppressed(Failure.of(e));
        }
    }

    private void createCode(
            TargetConnection connection,
            AttemptContext run,
            TableCoordinator.Harvest harvest,
            CodeCreator creator,
            AccountCreator accounts) {

        for (Schema schema : executable.objects().schemas()) {
            boolean differs = !schema.collation().isEmpty()
                    && !run.target()
                            .collationOf(schema.name())
                            .orElse(schema.collation())
                            .equals(schema.collation());
            if (differs && executable.mapping().replacesDefaults(connection.session(), schema)) {
                connection
                        .session()
                        .execute("ALTER DATABASE %s COLLATE %s"
                                .formatted(Sql.name(schema.name()), Sql.quoted(schema.collation())));
            }
        }
        Set<ObjectName> broken = harvest.tables().stream()
                .filter(table -> table.abandoned)
                .map(table -> table.name)
                .collect(toSet());
        List<StoredObject> code = new ArrayList<>();
        for (StoredObject each : executable.objects().code()) {
            if (each.table() != null && broken.contains(each.table())) {
                job.omit(each.toString(), "its table was not restored");
            } else {
                code.add(each);
            }
        }
        // A replica that filters by schema must take all the statements about accounts, or none.
        connection.session().use("information_schema");
        accounts.create(executable.objects().accounts(), executable.past());
        creator.create(code, RestorePlan.Kind.ROUTINE);
        creator.create(code, RestorePlan.Kind.VIEW);
        connection.session().use("information_schema");
        accounts.finishGrants();
        creator.create(code, RestorePlan.Kind.TRIGGER);
    }

    private void liftGuards(TargetConnection connection) {
        if (options.existing() != RestoreOptions.Existing.REFUSE) {
            Set<String> schemas = executable.policy().schemasOfTables();
            guards.lift(connection, schemas);
            WriteGuards.warnOfOthers(connection, schemas, job);
        }
    }

    /** Names what the restore has done to triggers and rows that the target had before. */
    private void nameDamageToOthers(TargetConnection connection, TableCoordinator.Harvest harvest) {
        Target target = executable.target();
        executable.mapping().nameLostTriggers(connection.session()); // A pipe's tables were not in the plan.
        executable.findings().report(job);
        Set<ObjectName> restored =
                executable.policy().tables().stream().map(target::fold).collect(toSet());
        harvest.tables().stream()
                .filter(table -> table.abandoned)
                .forEach(table -> restored.remove(target.fold(table.name)));
        if (target.schemas().stream().anyMatch(schema -> !Target.isSystem(schema)) && !restored.isEmpty()) {
            Orphans.name(
                    connection, restored::contains, table -> restored.contains(table) && !guards.missed(table), job);
        }
    }

    /** Not on a replica, where a transaction of its own would stand in the way of replication. */
    private void markBinlogGap(TargetConnection connection, TableCoordinator.Harvest harvest) {
        Target target = executable.target();
        if (!plan.binlog()
                && target.variables().isOn("log_bin")
                && !options.setGtidPurged()
                && !target.isReplica(connection.session())) {
            Set<ObjectName> tables = new LinkedHashSet<>(executable.policy().tables());
            harvest.tables().forEach(table -> tables.add(table.name));
            BinlogGap.mark(connection, tables);
        }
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
            throw connections.lockLost();
        }
        executable.journals().requireNotTakenOver(session);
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
