package dev.lifeboat.core.recovery;

import dev.lifeboat.core.binlog.replay.HeldEvents;
import dev.lifeboat.core.binlog.replay.ReplayObserver;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.binlog.replay.Replayer;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.binlog.replay.StatementPreface;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.OmissionScope;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.EnvironmentComparison;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The archived binary logs that take a restored backup on to its recovery point, planned before anything is changed. */
public final class LogReplay {
    private final Manifest backup;
    private final RestoreOptions restore;
    private final List<Event.Omission> backupOmissions;
    private final ServerEnvironment environment;
    private final ReplayPlan plan;
    private final Replayer replayer;
    private final Job job;

    /** {@code backupOmissions} are what a logical backup lacks of the selection. */
    LogReplay(
            RecoveryPoint point,
            ReplayPlan plan,
            RestoreOptions restore,
            List<Event.Omission> backupOmissions,
            Optional<Path> serverBin,
            Job job) {
        Repository repository = point.repository();
        this.backup = point.backup();
        this.plan = plan;
        this.restore = restore;
        this.backupOmissions = backupOmissions;
        this.job = job;
        this.environment = ServerEnvironment.of(repository, backup);
        plan.needs().nameDoubts(environment, job);
        this.replayer = new Replayer(repository, plan, VendorPrograms.of(serverBin.orElse(null)), job);
    }

    /**
     * Reads the archive up to the point, and refuses unless it can be replayed exactly. Empty if the point is the backup
     * itself.
     *
     * @param restore what the user asked of the restore
     * @param user the account that restores
     */
    public static Optional<LogReplay> plan(
            RecoveryPoint point,
            Selection selection,
            RestoreOptions restore,
            String user,
            Optional<Path> serverBin,
            Job job) {
        if (point.until().isEmpty()) {
            return Optional.empty();
        }
        if (!restore.renames().isEmpty()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "Binary logs cannot be replayed exactly under other names.",
                    "Leave out %s, or restore into a running server.".formatted(Option.RENAME));
        }
        if (!point.isLogical()) {
            return Optional.of(new LogReplay(
                    point,
                    point.planReplay(Scope.SERVER, null, ReplayObserver.NONE, job),
                    restore,
                    List.of(),
                    serverBin,
                    job));
        }
        LogicalBackup logical = LogicalBackup.open(point.repository(), point.backup());
        Catalog restored = logical.select(selection).catalog();
        Scope scope = scope(logical, restored, selection, restore.users() ? Optional.of(user) : Optional.empty());
        ReplayPlan plan = point.planReplay(scope, new HeldEvents(restored.events(), restore), ReplayObserver.NONE, job);
        List<Event.Omission> omissions = logical.omissions().stream()
                .filter(omission -> OmissionScope.concerns(omission, selection, restore.users()))
                .toList();
        return Optional.of(new LogReplay(point, plan, restore, omissions, serverBin, job));
    }

    public ReplayPlan.Summary summary() {
        return plan.summary();
    }

    /**
     * Refuses a running server that the logs cannot be replayed on.
     *
     * @return whether an interrupted replay is to be resumed there, so that the backup must not be loaded again
     */
    boolean checkServer(ServerSettings target) {
        boolean interrupted = replayer.wasInterrupted(target);
        boolean resuming = interrupted && restore.resume();
        if (interrupted) {
            job.note(
                    resuming
                            ? "Backup %s is loaded already, and its replay goes on.".formatted(backup.name())
                            : "The target holds an unfinished replay of this backup, which %s would carry on."
                                    .formatted(Option.RESUME));
        }
        replayer.check(target, resuming);
        checkEnvironment(target, !resuming);
        return resuming;
    }

    /** Whether the logs can be replayed on the server itself, or a replay that has begun there is to be resumed. */
    public boolean fit(ServerSettings target) {
        if (restore.resume() && replayer.wasInterrupted(target)) {
            return true;
        }
        try {
            replayer.check(target, false);
            checkEnvironment(target, true);
            return true;
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.REFUSED) {
                throw e;
            }
            return false;
        }
    }

    /** For a server that is thrown away: one for each of the plan's {@linkplain ReplayPlan#steps() steps}. */
    List<BiConsumer<ServerSettings, StatementPreface>> steps() {
        return replayer.steps().stream()
                .<BiConsumer<ServerSettings, StatementPreface>>map(step -> (server, preface) ->
                        step.replay(server, new Replayer.Options(false, true, true, false, environment, preface)))
                .toList();
    }

    /** {@code beforeLoad} allows for the time zones that the load will install. */
    void checkEnvironment(ServerSettings target, boolean beforeLoad) {
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            boolean getsZones = beforeLoad
                    && EnvironmentComparison.zonesToInstall(session, environment, restore)
                            .isPresent();
            plan.needs().check(environment, session, getsZones);
        }
    }

    /** The named time zones that the sessions in the logs were in. */
    Set<String> namedZones() {
        return plan.needs().namedZones();
    }

    /** Refuses unless a private server of the right version can be started. */
    public void checkServerProgram(VendorPrograms programs) {
        replayer.checkServerProgram(programs, backup.kind() == Manifest.Kind.PHYSICAL);
    }

    /** What a logical backup lacks of the selection, which a resumed replay names since no load does. */
    List<Event.Omission> backupOmissions() {
        return backupOmissions;
    }

    /** What a private server must be started with to replay as the source ran. */
    List<String> serverOptions() {
        return plan.serverOptions();
    }

    void replay(ServerSettings target, boolean resume, boolean privateServer) {
        replayer.replay(
                target,
                new Replayer.Options(
                        resume,
                        privateServer,
                        restore.events() != RestoreOptions.Events.DISABLE,
                        restore.setGtidPurged(),
                        environment,
                        StatementPreface.NONE));
    }

    private static Scope scope(
            LogicalBackup logical, Catalog catalog, Selection chosen, Optional<String> restoringUser) {
        Selection saved = logical.selection();
        if (!saved.isWholeSchemas() || !chosen.isWholeSchemas()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "Binary logs cannot be replayed exactly onto some of a schema's tables, which is what %s has."
                            .formatted(
                                    saved.isWholeSchemas()
                                            ? "this selection"
                                            : "backup " + logical.manifest().name()),
                    "Recover whole schemas, or restore the tables into a running server.");
        }

        Predicate<String> restored = schema -> saved.includesSchema(schema) && chosen.includesSchema(schema);
        boolean everything = saved.isEverything() && chosen.isEverything();
        if (!everything) {
            catalog.tables().forEach(table -> requireParentsIn(parent -> restored.test(parent.schema()), table));
        }
        return new Scope(
                everything ? null : restored,
                catalog.schemas().stream().map(Schema::name).toList(),
                restoringUser.isPresent(),
                restoringUser.orElse(""),
                null);
    }

    /** What a foreign key cascades is not in the log: it happens again only if the parent's change is replayed. */
    static void requireParentsIn(Predicate<ObjectName> restored, Table table) {
        table.parents().stream().filter(restored.negate()).findFirst().ifPresent(parent -> {
            throw Failure.refused(
                    Subject.INPUT,
                    "Cannot replay exactly: %s has a foreign key into %s, which is not being restored."
                            .formatted(table.name(), parent),
                    "Restore both, from a backup that has both.");
        });
    }
}
