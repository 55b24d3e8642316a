package dev.lifeboat.core.operations;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.physical.DatadirBuilder;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.restore.RestorePlan;
import dev.lifeboat.core.server.ServerSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that a restore can be: a backup of either kind, into a server or a data directory, and on to a point in time. */
public final class Recovery {
    /** Where the data goes. */
    public sealed interface Destination {}

    public record ToServer(ServerSettings server) implements Destination {}

    public record ToDatadir(Path datadir) implements Destination {}

    /**
     * What to restore, where to, and how far.
     *
     * @param name a backup's name, or {@code latest}, which with {@code until} is the newest before that point
     * @param serverBin a folder to look in for the vendor's programs before the PATH
     * @param prepareOptions for the program that prepares a physical backup
     * @param dryRun whether to stop after the checks
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Selection selection,
            Destination destination,
            RestoreOptions restore,
            Optional<RecoveryTarget> until,
            Optional<Path> serverBin,
            List<String> prepareOptions,
            boolean dryRun) {}

    /** One of {@code logical} and {@code physical} is there; {@code replay} is if a point in time was given. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Result(
            @JsonUnwrapped Restore.@Nullable Result logical,
            @JsonUnwrapped PhysicalRestore.@Nullable Result physical,
            ReplayPlan.@Nullable Summary replay) {}

    private final Options options;
    private final @Nullable PointInTime replay;
    private final String name;
    private final Consumer<RestorePlan> onPlan;
    private final Job job;

    private Recovery(Options options, @Nullable PointInTime replay, Consumer<RestorePlan> onPlan, Job job) {
        this.options = options;
        this.replay = replay;
        this.name = replay == null ? options.name() : replay.backup().name();
        this.onPlan = onPlan;
        this.job = job;
    }

    /** {@code onPlan} sees the plan of a logical restore before anything is changed. */
    public static Result run(Options options, Consumer<RestorePlan> onPlan, Job job) {
        try (PointInTime replay =
                options.until().map(until -> planReplay(options, until, job)).orElse(null)) {
            Recovery recovery = new Recovery(options, replay, onPlan, job);
            return options.destination() instanceof ToServer running
                    ? recovery.intoServer(running.server())
                    : recovery.intoDatadir((ToDatadir) options.destination());
        }
    }

    private static PointInTime planReplay(Options options, RecoveryTarget until, Job job) {
        String user = options.destination() instanceof ToServer running
                ? running.server().user()
                : "root";
        return PointInTime.plan(
                new PointInTime.Options(
                        options.repository(),
                        options.name(),
                        options.series(),
                        options.destination() instanceof ToDatadir,
                        until,
                        options.selection(),
                        options.restore(),
                        options.restore().users() ? Optional.of(user) : Optional.empty(),
                        options.serverBin()),
                job);
    }

    private Result intoServer(ServerSettings server) {
        reportIdleOptions(false);
        if (replay != null && replay.checkServer(server)) {
            if (!options.dryRun()) {
                replay.replayOnServer(server);
            }
            return result(replay.loadedEarlier(server, options.dryRun()), null);
        }
        Restore.Options restore = new Restore.Options(
                options.repository(), name, options.series(), options.selection(), server, loadOptions());
        if (options.dryRun()) {
            return result(Restore.plan(restore, job), null);
        }
        Restore.Result restored = Restore.run(
                restore,
                onPlan.andThen(plan -> {
                    if (replay != null && plan.refusal().isEmpty()) {
                        replay.beforeLoad(server);
                    }
                }),
                job);
        if (replay != null) {
            replay.replayOnServer(server);
        }
        return result(restored, null);
    }

    private RestoreOptions loadOptions() {
        return replay == null ? options.restore() : replay.loadOptions();
    }

    private Result intoDatadir(ToDatadir destination) {
        if (replay != null) {
            replay.checkDatadir();
        }
        if (PhysicalRestore.handles(options.repository(), name, options.series(), job)) {
            return result(null, physical(destination));
        }
        reportIdleOptions(false);
        DatadirRestore.Options restore = new DatadirRestore.Options(
                options.repository(),
                name,
                options.series(),
                options.selection(),
                destination.datadir(),
                options.serverBin(),
                loadOptions());
        Consumer<Path> finish = data -> {
            if (replay != null) {
                replay.replayOnDatadir(data, List.of());
            }
        };
        return result(
                options.dryRun() ? DatadirRestore.plan(restore, job) : DatadirRestore.run(restore, onPlan, finish, job),
                null);
    }

    private PhysicalRestore.Result physical(ToDatadir destination) {
        if (!options.selection().isEverything() || !options.restore().renames().isEmpty()) {
            throw Failure.usage(
                    "A physical backup is restored whole.", "Leave out the selection and %s.".formatted(Option.RENAME));
        }
        reportIdleOptions(true);
        PointInTime logs = replay;
        if (logs == null || options.dryRun()) {
            return prepare(destination.datadir());
        }
        // The replay too happens out of sight, so that no server can start on a part of it.
        List<PhysicalRestore.Result> results = new ArrayList<>();
        new DatadirBuilder(destination.datadir(), job).build(work -> {
            Path data = work.resolve("data");
            results.add(prepare(data));
            logs.replayOnDatadir(data, results.get(0).serverOptions());
            return data;
        });
        PhysicalRestore.Result prepared = results.get(0);
        // The backup's binary log position is not that of the data any more.
        return new PhysicalRestore.Result(
                prepared.name(),
                destination.datadir().toAbsolutePath(),
                prepared.chain(),
                prepared.serverVersion(),
                prepared.serverOptions(),
                null,
                prepared.neededBytes(),
                prepared.verifiedTables(),
                false);
    }

    /** Names the options that do nothing for this kind of backup. Not an error, since {@code latest} may be either. */
    private void reportIdleOptions(boolean physical) {
        RestoreOptions asked = options.restore();
        BiConsumer<String, Boolean> promised = (option, given) -> {
            if (physical && given) {
                job.omit(option, "it has no effect on a physical backup, which is restored as its files are");
            }
        };
        promised.accept(Option.EVENTS.toString(), asked.events() != RestoreOptions.Events.KEEP);
        promised.accept(Option.DEFINER.toString(), asked.definer() != RestoreOptions.Definer.KEEP);
        promised.accept(Option.SET_GTID_PURGED.toString(), asked.setGtidPurged());
        if (!physical && !options.prepareOptions().isEmpty()) {
            job.warn("%s has no effect on a logical backup.".formatted(Option.PREPARE_OPTION));
        }
    }

    private PhysicalRestore.Result prepare(Path datadir) {
        return PhysicalRestore.run(
                new PhysicalRestore.Options(
                        options.repository(),
                        name,
                        options.series(),
                        datadir,
                        options.serverBin(),
                        options.prepareOptions(),
                        options.restore().verify(),
                        options.dryRun()),
                job);
    }

    private Result result(Restore.@Nullable Result logical, PhysicalRestore.@Nullable Result physical) {
        return new Result(logical, physical, replay == null ? null : replay.summary());
    }
}
