package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.replay.HeldEvents;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.binlog.replay.ReplayPlanner;
import dev.lifeboat.core.binlog.replay.Replayer;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.AppliedPosition;
import dev.lifeboat.core.dump.LogicalBackup;
import dev.lifeboat.core.dump.OmissionScope;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.StandIns;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.restore.RestorePlan;
import dev.lifeboat.core.restore.RestoreReport;
import dev.lifeboat.core.server.PrivateServer;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.VendorPrograms;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The part of a restore that follows the backup: {@link #plan} and one of the checks come before anything is changed,
 * and one of the replays after the backup is in place.
 */
public final class PointInTime implements AutoCloseable {
    /**
     * What is being restored, and how far.
     *
     * @param name a backup's name, or {@code latest} for the newest that stands before the target
     * @param physicalToo whether {@code latest} may be a physical backup, as it may for a data directory
     * @param restore how the backup would be loaded if no replay followed
     * @param restoringUser the account that restores a logical backup's accounts; empty if they are not restored
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            boolean physicalToo,
            RecoveryTarget until,
            Selection selection,
            RestoreOptions restore,
            Optional<String> restoringUser,
            Optional<Path> serverBin) {}

    private final Repository repository;
    private final Manifest backup;
    private final Selection selection;
    private final RestoreOptions restore;
    private final ReplayPlan plan;
    private final VendorPrograms programs;
    private final Replayer replayer;
    private final Job job;
    private boolean resuming;

    private PointInTime(Repository repository, Options options, Job job) {
        this.repository = repository;
        this.job = job;
        this.selection = options.selection();
        this.restore = options.restore();
        this.backup = choose(repository, options);
        this.programs = VendorPrograms.of(options.serverBin().orElse(null));
        if (backup.kind() == Manifest.Kind.LOGICAL) {
            LogicalBackup logical = LogicalBackup.open(repository, backup);
            Catalog restored = logical.select(options.selection()).catalog();
            this.plan = ReplayPlanner.plan(
                    repository,
                    backup,
                    AppliedPosition.of(logical),
                    options.until(),
                    scope(logical, restored, options),
                    new HeldEvents(restored.events()),
                    job);
        } else {
            this.plan = ReplayPlanner.plan(
                    repository, backup, AppliedPosition.of(backup), options.until(), Scope.SERVER, null, job);
        }
        this.replayer = new Replayer(repository, plan, programs, job);
    }

    /** Reads the archive up to the target, and refuses unless it can be replayed exactly. */
    public static PointInTime plan(Options options, Job job) {
        if (!options.restore().renames().isEmpty()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "Binary logs cannot be replayed exactly under other names.",
                    "Recover without %s on another server or into a %s, and copy from there."
                            .formatted(Option.RENAME, Option.DATADIR));
        }
        Repository repository = Repository.open(options.repository(), job);
        try {
            return new PointInTime(repository, options, job);
        } catch (RuntimeException e) {
            repository.close();
            throw e;
        }
    }

    /** The backup to restore. Use its name rather than resolving {@code latest} again. */
    public Manifest backup() {
        return backup;
    }

    public ReplayPlan.Summary summary() {
        return plan.summary();
    }

    /** How to load a logical backup for the replay, which enables its events only when it has ended. */
    public RestoreOptions loadOptions() {
        return restore.toBuilder().events(RestoreOptions.Events.DISABLE).build();
    }

    /**
     * Refuses a running server that the logs cannot be replayed on.
     *
     * @return whether an interrupted replay is to be resumed there, so that the backup must not be loaded again
     */
    public boolean checkServer(ServerSettings target) {
        boolean interrupted = replayer.wasInterrupted(target);
        resuming = interrupted && restore.resume();
        if (interrupted) {
            job.note(
                    resuming
                            ? "Backup %s is loaded already, and its replay goes on.".formatted(backup.name())
                            : "The target holds an unfinished replay of this backup, which %s would carry on."
                                    .formatted(Option.RESUME));
        }
        replayer.check(target, resuming);
        return resuming;
    }

    /** What a resumed replay reports of the load, which has nothing left to do. */
    Restore.Result loadedEarlier(ServerSettings target, boolean dryRun) {
        List<Event.Omission> omissions = LogicalBackup.open(repository, backup).omissions().stream()
                .filter(omission -> OmissionScope.concerns(omission, selection, restore.users()))
                .toList();
        omissions.forEach(job::emit);
        try (Server server = Server.connect(target, job)) {
            RestorePlan nothing = new RestorePlan(
                    target.address(),
                    server.version().toString(),
                    "backup " + backup.name(),
                    List.of(),
                    0,
                    1,
                    true,
                    true,
                    List.of(),
                    List.of(),
                    List.of(),
                    omissions,
                    List.of());
            return new Restore.Result(
                    backup.name(),
                    backup.series(),
                    nothing,
                    dryRun ? null : new RestoreReport(nothing, 0, 0, 0, 0, 0, Duration.ZERO));
        }
    }

    /** Call it once the load is sure to begin. */
    public void beforeLoad(ServerSettings target) {
        replayer.forget(target);
    }

    /** Refuses unless a private server of the right version can be started. */
    public void checkDatadir() {
        replayer.checkServerProgram(programs, backup.kind() == Manifest.Kind.PHYSICAL);
    }

    public void replayOnServer(ServerSettings target) {
        replayer.replay(target, replayOptions(false));
    }

    /** Starts a private server on a restored data directory, replays, and shuts it down cleanly. */
    public void replayOnDatadir(Path datadir, List<String> serverOptions) {

        job.phase("Starting a private server", 0);
        List<String> options = new ArrayList<>(serverOptions);
        options.addAll(plan.serverOptions());
        options.add("--innodb-flush-log-at-trx-commit=0"); // The clean shutdown makes it durable.
        try (PrivateServer server = PrivateServer.open(programs, plan.source().flavour(), datadir, options, job)) {
            replayer.replay(server.settings(), replayOptions(true));
            server.shutDown();
        } catch (Failure e) {
            throw new Failure(
                    e.kind(),
                    e.problem(),
                    "Remove the cause, and run the command again. The data directory is as it was.",
                    e);
        }
    }

    @Override
    public void close() {
        repository.close();
    }

    private Replayer.Options replayOptions(boolean throwaway) {
        return new Replayer.Options(
                resuming, throwaway, restore.events() == RestoreOptions.Events.KEEP, restore.setGtidPurged());
    }

    /** By the time that a loss is noticed, the newest backup has often been taken after it. */
    private static Manifest choose(Repository repository, Options options) {
        Predicate<Manifest.Kind> usable =
                kind -> kind == Manifest.Kind.LOGICAL || (options.physicalToo() && kind == Manifest.Kind.PHYSICAL);
        Manifest named = repository.resolve(options.name(), options.series().orElse(null), usable);
        if (!options.name().equals(Layout.LATEST) || options.until().follows(named)) {
            return named;
        }
        StandIns standIns = new StandIns(repository.list());
        return standIns.lineage().backups().stream()
                .filter(backup -> backup.series().equals(named.series())
                        && standIns.rival(backup).isEmpty()
                        && usable.test(backup.kind()))
                .filter(options.until()::follows)
                .reduce((older, newer) -> newer)
                .orElse(named);
    }

    private static Scope scope(LogicalBackup logical, Catalog catalog, Options options) {
        Selection saved = logical.selection();
        Selection chosen = options.selection();
        if (!saved.isWholeSchemas() || !chosen.isWholeSchemas()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "Binary logs cannot be replayed exactly onto some of a schema's tables, which is what %s has."
                            .formatted(
                                    saved.isWholeSchemas()
                                            ? "this selection"
                                            : "backup " + logical.manifest().name()),
                    "Recover whole schemas on another server or into a %s, and copy the table from there."
                            .formatted(Option.DATADIR));
        }

        Predicate<String> restored = schema -> saved.includesSchema(schema) && chosen.includesSchema(schema);
        boolean everything = saved.isEverything() && chosen.isEverything();
        if (!everything) {
            catalog.tables().forEach(table -> requireParentsIn(restored, table));
        }
        return new Scope(
                everything ? null : restored,
                catalog.schemas().stream().map(Schema::name).toList(),
                options.restoringUser().isPresent(),
                options.restoringUser().orElse(""));
    }

    /** What a foreign key cascades is not in the log: it happens again only if the parent's change is replayed. */
    private static void requireParentsIn(Predicate<String> restored, Table table) {
        CreateTable.parse(SqlText.of(table.create().bytes(), Dialect.DEFAULT)).stream()
                .flatMap(definition -> definition.foreignKeys().stream())
                .map(key -> key.parent().schemaOr(table.name().schema()))
                .filter(restored.negate())
                .findFirst()
                .ifPresent(schema -> {
                    throw Failure.refused(
                            Subject.INPUT,
                            "Cannot replay exactly: %s has a foreign key into %s, which is not being restored."
                                    .formatted(table.name(), schema),
                            "Restore both schemas.");
                });
    }
}
