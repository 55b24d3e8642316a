package dev.lifeboat.core.recovery;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayObserver;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.binlog.replay.StatementPreface;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.OmissionScope;
import dev.lifeboat.core.io.PrivateFolder;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.load.table.TableSwap;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A recovery point on a private server, for taking some of its tables elsewhere. Of a logical backup it loads only the
 * schemas that those tables cannot be recovered without. Call {@link #plan}, {@link #start}, and then {@link #advance}
 * or {@link #advanceToEnd}. Closing it removes all that it wrote.
 */
public final class PrivateRecovery implements AutoCloseable {
    private static final List<String> DISPOSABLE =
            List.of("--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0");

    /** Under this nothing is refused for being out of place, so it suits a look at the logs. */
    private static final Scope ANYTHING = new Scope(null, List.of(), true, "", null);

    /** Rows take about twice their text as tables and indexes, and at most once more in files that are sorted or loaded. */
    private static final int GROWTH = 3;

    /**
     * What the private server will take.
     *
     * @param schemas those that are loaded; null for a physical backup, which is restored whole
     * @param loadBytes the size of their rows, or of the backup's files
     * @param diskBytes about the most that it needs in {@code folder}
     * @param replay null if the point is the backup itself
     */
    public record Plan(
            String backup,
            @Nullable List<String> schemas,
            long loadBytes,
            long diskBytes,
            Path folder,
            ReplayPlan.@Nullable Summary replay) {
        /** One sentence for people. */
        public String describe() {
            return "A private server loads %s of backup %s (%s)%s. It needs about %s in %s."
                    .formatted(
                            schemas == null ? "all" : schemas.isEmpty() ? "nothing" : PlanFindings.some(schemas),
                            backup,
                            Units.size(loadBytes),
                            replay == null
                                    ? ""
                                    : " and replays %s (%s)"
                                            .formatted(
                                                    Units.count(replay.transactions(), "transaction"),
                                                    Units.size(replay.bytes())),
                            Units.size(diskBytes),
                            folder);
        }
    }

    private final RecoveryPoint point;
    private final PrivateServerOptions workspace;
    private final Job job;

    /** Holds back what the load finds until it is known which tables matter. */
    private final Job loading;

    private final Set<Event.Omission> loadOmissions = Collections.synchronizedSet(new LinkedHashSet<>());
    private final @Nullable LogicalBackup logical;
    private final Catalog catalog;
    private final UnaryOperator<String> stored;
    private final LogSurvey survey;
    private final @Nullable ReplayPlan wholeReplay;
    private final PrivateFolder folder;
    private final RecoveredServer server;
    private final Deque<BiConsumer<ServerSettings, StatementPreface>> steps = new ArrayDeque<>();
    private Scope scope = Scope.SERVER;
    private @Nullable Restorable source;
    /** Schemas that exist, empty, only while the logs are replayed. */
    private List<String> homes = List.of();

    /** Checks for the programs and a folder before it reads the logs up to the point. */
    public PrivateRecovery(RecoveryPoint point, PrivateServerOptions workspace, Job job) {
        workspace.requirePrograms(point.backup(), point.until().isPresent(), job);
        workspace.requireSpace(DataDirectory.EMPTY_SERVER_BYTES
                + (point.isLogical() ? 0 : point.backup().rawBytes()));
        this.point = point;
        this.workspace = workspace;
        this.job = job;
        this.loading = job.filtered(event -> {
            if (event instanceof Event.Omission omission) {
                loadOmissions.add(omission);
            }
            return event instanceof Event.Phase || event instanceof Event.Progress || event instanceof Event.Retry;
        });
        this.logical = point.isLogical() ? LogicalBackup.open(point.repository(), point.backup()) : null;
        this.catalog = logical == null
                ? Outline.NO_OBJECTS
                : logical.select(Selection.all()).catalog();
        this.stored = ServerEnvironment.of(point.repository(), point.backup())
                        .value("lower_case_table_names")
                        .equals(Optional.of("1"))
                ? name -> name.toLowerCase(Locale.ROOT)
                : name -> name;
        this.survey = new LogSurvey(catalog, saved(), stored);
        // Of a logical backup this is only a first look, since the schemas are not known yet.
        this.wholeReplay = point.until().isEmpty()
                ? null
                : logical == null
                        ? point.planReplay(Scope.SERVER, null, survey, job)
                        : point.planReplay(ANYTHING, null, survey, job.progressOnly());
        this.folder = PrivateFolder.in(workspace.folder());
        List<String> options = Stream.concat(DISPOSABLE.stream(), workspace.serverOptions().stream())
                .toList();
        this.server = new RecoveredServer(
                folder.path().resolve("server"), workspace.serverBin(), options, options, loadOmissions::add, loading);
    }

    /** What the backup was asked for. */
    public Selection saved() {
        return logical == null ? Selection.all() : logical.selection();
    }

    /** Of the transactions that the point includes by name, in the order of the log. */
    public List<Footprint> footprints() {
        return survey.footprints();
    }

    /** For other temporary files, which go along with the server's. */
    public Path folder() {
        return folder.path();
    }

    /**
     * Refuses unless the wanted schemas can be recovered here. Fetches no rows.
     *
     * @param withChildren whether the schemas that their changes cascade into are wanted too
     */
    public Plan plan(Predicate<String> wanted, boolean withChildren) {
        List<String> schemas = null;
        long loadBytes;
        long diskBytes;
        if (logical == null) {
            Restorable.Physical files = new Restorable.Physical(
                    point,
                    workspace.prepareOptions(),
                    false,
                    Optional.ofNullable(wholeReplay).map(plan -> replayOf(plan, job)));
            loadBytes = server.prepare(files, true).neededBytes();
            diskBytes = DataDirectory.EMPTY_SERVER_BYTES + loadBytes + loadBytes / 2;
            source = files;
        } else {
            Set<String> needed = survey.needed(wanted, withChildren);
            if (needed.isEmpty()) {
                throw Failure.usage(
                        "The selection matches nothing in backup %s or the logs after it."
                                .formatted(point.backup().name()),
                        "Check the spelling and the case of the name. `lifeboat show` lists a backup's tables.");
            }
            homes = survey.homesOf(needed);
            schemas = catalog.schemas().stream()
                    .map(Schema::name)
                    .filter(needed::contains)
                    .toList();
            RestoreSource rows = new NeededSchemas(point, logical, schemas, survey.definers());
            rows.checkPresent(job);
            RestoreOptions how = RestoreOptions.builder()
                    .accounts(RestoreOptions.Accounts.MISSING)
                    .build();
            source = new Restorable.Logical(
                    rows,
                    DataDirectory.tuned(how, rows),
                    wholeReplay == null ? Optional.empty() : Optional.of(replayOf(planFor(needed, schemas), job)));
            loadBytes = rows.outline().bytes();
            diskBytes = DataDirectory.EMPTY_SERVER_BYTES + GROWTH * loadBytes;
        }
        ReplayPlan.Summary replay = source.logs().map(LogReplay::summary).orElse(null);
        Plan plan = new Plan(
                point.backup().name(),
                schemas,
                loadBytes,
                diskBytes + (replay == null ? 0 : GROWTH * replay.bytes()),
                workspace.folder(),
                replay);
        workspace.requireSpace(plan.diskBytes());
        job.note(plan.describe());
        return plan;
    }

    /** Brings the server to the backup. */
    public void start() {
        Restorable planned = requireNonNull(source);
        if (planned instanceof Restorable.Logical rows) {
            onPrivateServer(() -> server.load(rows, false, plan -> {}));
        } else {
            server.prepare((Restorable.Physical) planned, false);
        }
        planned.logs().ifPresent(logs -> {
            logs.checkEnvironment(server.settings(), false);
            steps.addAll(logs.steps());
            onHomes("CREATE DATABASE ");
        });
    }

    /** Replays up to just before the next transaction that the point names, or else through it. */
    public void advance() {
        advance(StatementPreface.NONE);
    }

    public void advance(StatementPreface preface) {
        onPrivateServer(() -> steps.remove().accept(server.settings(), preface));
    }

    /**
     * Shows the observer the logs from the backup to the end of the archive, past a point that names transactions. It fails
     * at a gap.
     */
    public ReplayPlan.Summary readPastThePoint(ReplayObserver observer) {
        return pastThePoint()
                .planReplay(ANYTHING, null, observer, job.progressOnly())
                .summary();
    }

    /** Whether a replay leaves the statement out, since its tables are not loaded. */
    public boolean leavesOut(LoggedStatement statement) {
        return scope.drops(statement);
    }

    /** Replays the rest of the archive, once the server is through the last named transaction. */
    public void advancePastThePoint(StatementPreface preface) {
        ReplayPlan plan = pastThePoint().planReplay(scope, null, ReplayObserver.NONE, job.progressOnly());
        steps.add(requireNonNull(
                Iterables.getLast(replayOf(plan, job.progressOnly()).steps())));
        advance(preface);
    }

    /** Follows statements through this stored code, with names as the source keeps them. */
    public CodeReach reachOf(Catalog code) {
        return new CodeReach(code, stored);
    }

    /** The {@link ServerIdentity} of the server that was backed up. */
    public String backedUpServer() {
        return point.backup().server();
    }

    public void advanceToEnd() {
        while (!steps.isEmpty()) {
            advance();
        }
        onHomes("DROP DATABASE ");
    }

    /** An account with every privilege. */
    public ServerSettings settings() {
        return server.settings();
    }

    /** Names what the backup lacks of these objects, or did not give back exactly. */
    public void nameOmissions(Selection taken) {
        loadOmissions.stream()
                // The load names a table alone, or after one of its parts.
                .filter(omission -> OmissionScope.concerns(omission, taken, false)
                        || Stream.of(omission.object(), omission.object().replaceFirst("(?s)^.*? of ", ""))
                                .flatMap(name -> ObjectName.parse(name).stream())
                                .anyMatch(taken::includes))
                .forEach(job::emit);
    }

    /** Removes the server, and leaves the {@link #folder}. */
    public void stop() {
        server.close();
    }

    @Override
    public void close() {
        try (folder) {
            stop();
        }
    }

    private ReplayPlan planFor(Set<String> needed, List<String> loaded) {
        Selection saved = saved();
        catalog.tables().stream()
                .filter(table -> needed.contains(table.name().schema()))
                .forEach(table -> LogReplay.requireParentsIn(saved::includes, table));
        survey.unseen()
                .forEach(
                        schema -> job.omit(
                                "statements on tables of " + schema,
                                "the backup lacks those tables, so they are not replayed, and their triggers may have changed others. binlog_format = ROW avoids this"));
        // A restore fills a table under a name of its own, and then renames it.
        scope = new Scope(
                schema -> needed.contains(stored.apply(schema)),
                loaded,
                false,
                "",
                table -> saved.includes(table.map(stored)) || TableSwap.isOurs(table.name()));
        return point.planReplay(scope, null, ReplayObserver.NONE, job);
    }

    private void onHomes(String statement) {
        if (!homes.isEmpty()) {
            try (Server connected = Server.connect(settings(), job);
                    Session session = connected.open()) {
                homes.forEach(home -> session.execute(statement + Sql.name(home)));
            }
        }
    }

    private RecoveryPoint pastThePoint() {
        return new RecoveryPoint(
                point.repository(), point.backup(), point.until().map(RecoveryTarget::andOnToTheEnd));
    }

    private LogReplay replayOf(ReplayPlan plan, Job reporting) {
        return new LogReplay(
                point, plan, RestoreOptions.builder().build(), List.of(), workspace.serverBin(), reporting);
    }

    /** The usual remedies are about a target that stays. */
    private static void onPrivateServer(Runnable step) {
        try {
            step.run();
        } catch (Failure e) {
            if (e.subject() != Subject.SERVER) {
                throw new Failure(
                        e.kind(),
                        e.problem(),
                        e.remedy().replace(RestoreEngine.RESUME_ADVICE, "").strip(),
                        e);
            }
            throw new Failure(
                    e.kind(),
                    "On the private server: " + e.problem(),
                    "Nothing else was changed. Remove the cause, and run the command again. %s sets that server up."
                            .formatted(Option.SERVER_OPTION),
                    e);
        }
    }
}
