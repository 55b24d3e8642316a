package dev.lifeboat.core.recovery;

import dev.lifeboat.core.binlog.replay.Replayer;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A server that runs already, as the destination of a restore. */
public final class RunningServer implements RestoreDestination {
    private final ServerSettings settings;
    private final Job job;

    /** Whether the server holds the backup and an unfinished replay, which is to be carried on. */
    private boolean resuming;

    public RunningServer(ServerSettings settings, Job job) {
        this.settings = settings;
        this.job = job;
    }

    @Override
    public void check(LogReplay logs) {
        resuming = logs.checkServer(settings);
    }

    @Override
    public LoadResult load(Restorable.Logical logical, boolean dryRun, Consumer<RestorePlan> onPlan) {
        if (resuming) {
            return loadedEarlier(logical, dryRun);
        }
        if (dryRun) {
            return new LoadResult(RestoreEngine.plan(settings, logical.source(), logical.options(), job), null);
        }
        Consumer<RestorePlan> beforeChanges = onPlan.andThen(plan -> {
            if (plan.refusal().isEmpty()) {
                Replayer.forgetUnfinished(settings, tablesFilled(plan), job);
            }
        });
        RestoreReport report = RestoreEngine.run(settings, logical.source(), logical.options(), beforeChanges, job);
        return new LoadResult(report.plan(), report);
    }

    @Override
    public PrepareResult prepare(Restorable.Physical physical, boolean dryRun) {
        Manifest backup = physical.point().backup();
        throw Failure.usage(
                "%s is a %s backup, which cannot be loaded into a running server as a whole."
                        .formatted(backup.name(), backup.kind()),
                backup.kind() == Manifest.Kind.PHYSICAL
                        ? "Restore it with %s DIR, or choose from it with %s or %s."
                                .formatted(Option.DATADIR, Option.DATABASE, Option.TABLE)
                        : "Read it with `lifeboat get`.");
    }

    @Override
    public void replay(LogReplay logs) {
        logs.replay(settings, resuming, false);
    }

    /** What a resumed replay reports of the load, which has nothing left to do. */
    private LoadResult loadedEarlier(Restorable.Logical logical, boolean dryRun) {
        List<Event.Omission> omissions = logical.logs().orElseThrow().backupOmissions();
        omissions.forEach(job::emit);
        try (Server server = Server.connect(settings, job)) {
            RestorePlan nothing = new RestorePlan(
                    settings.address(),
                    server.version().toString(),
                    logical.source().description(),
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
            return new LoadResult(nothing, dryRun ? null : new RestoreReport(nothing, 0, 0, 0, 0, 0, Duration.ZERO));
        }
    }

    private static List<String> tablesFilled(RestorePlan plan) {
        return plan.objects().stream()
                .filter(item -> item.kind() == RestorePlan.Kind.TABLE)
                .map(RestorePlan.Item::name)
                .toList();
    }
}
