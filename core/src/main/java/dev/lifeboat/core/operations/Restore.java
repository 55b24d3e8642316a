package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.restore.BackupSource;
import dev.lifeboat.core.restore.RestoreEngine;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.restore.RestorePlan;
import dev.lifeboat.core.restore.RestoreReport;
import dev.lifeboat.core.restore.RestoreSource;
import dev.lifeboat.core.restore.tuning.SettingChange;
import dev.lifeboat.core.server.ServerSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Restores a backup into a running server. */
public final class Restore {
    /** What to restore, and where to. {@code name} is a backup's, or {@code latest}. */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Selection selection,
            ServerSettings server,
            RestoreOptions restore) {}

    /** What was planned and done. There is no report after planning alone. */
    public record Result(
            String name,
            String series,
            RestorePlan plan,
            @Nullable RestoreReport report) {}

    private Restore() {}

    /** Changes nothing. The plan says whether the restore would be refused. */
    public static Result plan(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            Manifest backup = resolve(repository, options.name(), options.series());
            RestoreSource source = new BackupSource(repository, backup, options.selection());
            return new Result(
                    backup.name(),
                    backup.series(),
                    RestoreEngine.plan(
                            options.server(), source, safely(options.restore(), repository, backup, job), job),
                    null);
        }
    }

    /** Restores. {@code onPlan} sees the plan before anything is changed. */
    public static Result run(Options options, Consumer<RestorePlan> onPlan, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            Manifest backup = resolve(repository, options.name(), options.series());
            RestoreSource source = new BackupSource(repository, backup, options.selection());
            if (options.restore().setGtidPurged() && !options.selection().isEverything()) {
                job.warn("The GTID set also covers what the selection leaves out. The replica needs filters to match.");
            }
            RestoreReport report = RestoreEngine.run(
                    options.server(), source, safely(options.restore(), repository, backup, job), onPlan, job);
            return new Result(backup.name(), backup.series(), report.plan(), report);
        }
    }

    /** Puts back the settings that an interrupted restore left changed, and returns them. */
    public static List<SettingChange> revertTuning(ServerSettings server, Job job) {
        return RestoreEngine.revertTuning(server, job);
    }

    /** Dropping first is safe only while nobody can delete the backup. */
    private static RestoreOptions safely(RestoreOptions options, Repository repository, Manifest backup, Job job) {
        if (options.existing() != RestoreOptions.Existing.DROP_FIRST || repository.hold(backup)) {
            return options;
        }
        job.warn("This account cannot write to the repository, so a prune could delete the backup while it is read."
                + " The existing tables stay until the new ones are loaded, which takes room for both.");
        return options.toBuilder().existing(RestoreOptions.Existing.OVERWRITE).build();
    }

    static Manifest resolve(Repository repository, String name, Optional<String> series) {
        Manifest backup = repository.resolve(name, series.orElse(null), kind -> kind == Manifest.Kind.LOGICAL);
        if (backup.kind() != Manifest.Kind.LOGICAL) {
            throw Failure.usage(
                    "%s is a %s backup, which cannot be loaded into a running server."
                            .formatted(backup.name(), backup.kind()),
                    backup.kind() == Manifest.Kind.PHYSICAL
                            ? "Restore it with %s DIR.".formatted(Option.DATADIR)
                            : "Read it with `lifeboat get`.");
        }
        return backup;
    }
}
