package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.RecoveryTarget;
import dev.lifeboat.core.binlog.ReplayPlan;
import dev.lifeboat.core.binlog.ReplayPlanner;
import dev.lifeboat.core.binlog.Replayer;
import dev.lifeboat.core.binlog.Scope;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.LogicalBackup;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.StandIns;
import dev.lifeboat.core.server.PrivateServer;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.VendorPrograms;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.nio.file.Path;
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
     * @param restoringUser the account that restores a logical backup's accounts; empty if they are not restored
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            boolean physicalToo,
            RecoveryTarget until,
            Selection selection,
            List<String> renames,
            Optional<String> restoringUser,
            Optional<Path> serverBin) {}

    private final Repository repository;
    private final Manifest backup;
    private final Selection selection;
    private final ReplayPlan plan;
    private final VendorPrograms programs;
    private final Replayer replayer;
    private final Job job;

    private PointInTime(Repository repository, Options options, Job job) {
        this.repository = repository;
        this.job = job;
        this.selection = options.selection();
        this.backup = choose(repository, options);
        this.programs = VendorPrograms.of(options.serverBin().orElse(null));
        this.plan = ReplayPlanner.plan(repository, backup, options.until(), scope(repository, backup, options), job);
        this.replayer = new Replayer(repository, plan, programs, job);
    }

    /** Reads the archive up to the target, and refuses unless it can be replayed exactly. */
    public static PointInTime plan(Options options, Job job) {
        if (!options.renames().isEmpty()) {
            throw Failure.refused(
                    "Binary logs cannot be replayed exactly under other names.",
                    "Recover without --rename on another server or into a --datadir, and copy from there.");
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

    /** Refuses a running server that the logs cannot be replayed on. */
    public void checkServer(ServerSettings target) {
        replayer.check(target);
    }

    /** What an event did is in the log already, and it must not do it again meanwhile. */
    void warnOfEvents(ServerSettings target) {
        boolean enabled = backup.kind() == Manifest.Kind.LOGICAL
                && LogicalBackup.open(repository, backup).select(selection).catalog().events().stream()
                        .anyMatch(event -> SqlText.of(event.definition().sql().bytes(), Dialect.DEFAULT)
                                .createsEnabledEvent());
        if (enabled) {
            job.warn(
                    "The backup has enabled events, which may run during the replay if the scheduler of %s is on. --events disable prevents that."
                            .formatted(target.address()));
        }
    }

    /** Refuses unless a private server of the right version can be started. */
    public void checkDatadir() {
        replayer.checkServerProgram(programs, backup.kind() == Manifest.Kind.PHYSICAL);
    }

    public void replayOnServer(ServerSettings target) {
        replayer.replay(target);
    }

    /** Starts a private server on a restored data directory, replays, and shuts it down cleanly. */
    public void replayOnDatadir(Path datadir, List<String> serverOptions) {
        if (summary().transactions() == 0) {
            return;
        }
        job.phase("Starting a private server", 0);
        List<String> options = new ArrayList<>(serverOptions);
        options.addAll(plan.serverOptions());
        options.add("--innodb-flush-log-at-trx-commit=0"); // The clean shutdown makes it durable.
        try (PrivateServer server = PrivateServer.open(programs, plan.source().flavour(), datadir, options, job)) {
            replayer.replay(server.settings());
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

    private static Scope scope(Repository repository, Manifest backup, Options options) {
        if (backup.kind() != Manifest.Kind.LOGICAL) {
            return Scope.SERVER;
        }
        LogicalBackup logical = LogicalBackup.open(repository, backup);
        Selection saved = logical.selection();
        Selection chosen = options.selection();
        if (!saved.isWholeSchemas() || !chosen.isWholeSchemas()) {
            throw Failure.refused(
                    "Binary logs cannot be replayed exactly onto some of a schema's tables, which is what %s has."
                            .formatted(saved.isWholeSchemas() ? "this selection" : "backup " + backup.name()),
                    "Recover whole schemas on another server or into a --datadir, and copy the table from there.");
        }

        Predicate<String> restored = schema -> saved.includesSchema(schema) && chosen.includesSchema(schema);
        boolean everything = saved.isEverything() && chosen.isEverything();
        if (!everything) {
            logical.select(chosen).catalog().tables().forEach(table -> requireParentsIn(restored, table));
        }
        return new Scope(
                everything ? null : restored,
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
                            "Cannot replay exactly: %s has a foreign key into %s, which is not being restored."
                                    .formatted(table.name(), schema),
                            "Restore both schemas.");
                });
    }
}
