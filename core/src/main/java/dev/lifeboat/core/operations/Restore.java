package dev.lifeboat.core.operations;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.SomeKinds;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.recovery.DataDirectory;
import dev.lifeboat.core.recovery.DefaultAccounts;
import dev.lifeboat.core.recovery.LoadResult;
import dev.lifeboat.core.recovery.LogReplay;
import dev.lifeboat.core.recovery.PrepareResult;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.recovery.Restorable;
import dev.lifeboat.core.recovery.RestoreDestination;
import dev.lifeboat.core.recovery.RunningServer;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.backup.BackupSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Restores a backup of either kind into a server or a data directory, and on to a point in time. An import and a drill
 * choose their own source and destination, and go through the same {@link #perform}.
 */
public final class Restore {
    /** Where the user wants the data. */
    public sealed interface Into {}

    public record IntoServer(ServerSettings server) implements Into {}

    public record IntoDatadir(Path datadir) implements Into {}

    /**
     * What to restore, where to, and how far.
     *
     * @param name a backup's name, or {@code latest}, which with {@code until} is the newest before that point
     * @param serverBin a folder to look in for the vendor's programs before the PATH
     * @param prepareOptions for the program that prepares a physical backup
     * @param serverOptions for a private server, as they are
     * @param dryRun whether to stop after the checks
     * @param workFolder where the files of a private server go, if the tables have to come through one
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Selection selection,
            Into into,
            RestoreOptions restore,
            Optional<RecoveryTarget> until,
            Optional<Path> serverBin,
            List<String> prepareOptions,
            List<String> serverOptions,
            boolean dryRun,
            Path workFolder) {
        /** With the system's temporary folder. */
        public Options(
                RepositorySettings repository,
                String name,
                Optional<String> series,
                Selection selection,
                Into into,
                RestoreOptions restore,
                Optional<RecoveryTarget> until,
                Optional<Path> serverBin,
                List<String> prepareOptions,
                List<String> serverOptions,
                boolean dryRun) {
            this(
                    repository,
                    name,
                    series,
                    selection,
                    into,
                    restore,
                    until,
                    serverBin,
                    prepareOptions,
                    serverOptions,
                    dryRun,
                    Path.of(System.getProperty("java.io.tmpdir")));
        }
    }

    /** One of {@code logical} and {@code physical} is there; {@code replay} is if logs follow the backup. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Restored(
            @JsonUnwrapped @Nullable LoadResult logical,
            @JsonUnwrapped @Nullable PrepareResult physical,
            ReplayPlan.@Nullable Summary replay) {}

    /** Which backup was restored, and with what result. Only a logical backup's series is given. {@code privateServer} is null unless the tables came through one. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Result(
            String name,
            @Nullable String series,
            @JsonUnwrapped Restored restored,
            PrivateRecovery.@Nullable Plan privateServer) {}

    private Restore() {}

    /** {@code onPlan} sees the plan of a logical restore before anything is changed. */
    public static Result run(Options options, Consumer<RestorePlan> onPlan, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            checkOnly(options);
            boolean part = options.into() instanceof IntoServer
                    && !options.selection().isEverything()
                    && options.restore().only().isEmpty();
            RecoveryPoint point = part
                    ? RecoveryPoint.resolveForPart(repository, options.name(), options.series(), options.until(), job)
                    : RecoveryPoint.resolve(
                            repository,
                            options.name(),
                            options.series(),
                            options.until(),
                            options.into() instanceof IntoDatadir,
                            job);
            String series = point.isLogical() ? point.backup().series() : null;
            try (RestoreDestination destination = destination(options, job)) {
                Optional<Restorable> direct =
                        options.into() instanceof IntoServer running && RecoveredTables.mayBeNeeded(point, options)
                                ? directly(point, options, running.server(), job)
                                : Optional.of(source(point, options, job));
                if (direct.isPresent()) {
                    return new Result(
                            point.backup().name(),
                            series,
                            perform(direct.get(), destination, options.dryRun(), onPlan),
                            null);
                }
                try (RecoveredTables tables = new RecoveredTables(point, options, job)) {
                    Restored restored = tables.restore(destination, onPlan);
                    return new Result(point.backup().name(), series, restored, tables.plan());
                }
            }
        }
    }

    /**
     * The backup and its logs, if they can go straight into the server. That is never the source, whose applications would
     * see the replay, nor a server on which the replay would be refused.
     */
    private static Optional<Restorable> directly(RecoveryPoint point, Options options, ServerSettings target, Job job) {
        if (!point.isLogical() || isSource(target, point, job)) {
            return Optional.empty();
        }
        List<Event> findings = new ArrayList<>();
        AtomicBoolean chosen = new AtomicBoolean();
        Job tentative = job.filtered(event -> chosen.get()
                || event instanceof Event.Phase
                || event instanceof Event.Progress
                || !findings.add(event));
        try {
            Restorable source = source(point, options, tentative);
            chosen.set(source.logs().orElseThrow().fit(target));
            if (chosen.get()) {
                findings.forEach(job::emit);
                return Optional.of(source);
            }
        } catch (Failure e) {
            // A selection may match nothing until the logs have been replayed.
            if (e.kind() != Failure.Kind.REFUSED && e.kind() != Failure.Kind.USAGE) {
                throw e;
            }
        }
        return Optional.empty();
    }

    private static boolean isSource(ServerSettings target, RecoveryPoint point, Job job) {
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            return ServerIdentity.of(session).equals(point.backup().server());
        }
    }

    /** The steps of every restore. A dry run is the same path, stopped before the first change. */
    public static Restored perform(
            Restorable source, RestoreDestination destination, boolean dryRun, Consumer<RestorePlan> onPlan) {
        source.logs().ifPresent(destination::check);
        LoadResult loaded = source instanceof Restorable.Logical rows ? destination.load(rows, dryRun, onPlan) : null;
        PrepareResult prepared =
                source instanceof Restorable.Physical files ? destination.prepare(files, dryRun) : null;
        if (!dryRun) {
            source.logs().ifPresent(destination::replay);
            destination.finish();
        }
        return new Restored(
                loaded, prepared, source.logs().map(LogReplay::summary).orElse(null));
    }

    /** Puts back the settings that an interrupted restore left changed, and returns them. */
    public static List<SettingChange> revertTuning(ServerSettings server, Job job) {
        return RestoreEngine.revertTuning(server, job);
    }

    private static RestoreDestination destination(Options options, Job job) {
        return options.into() instanceof IntoServer running
                ? new RunningServer(running.server(), job)
                : new DataDirectory(
                        ((IntoDatadir) options.into()).datadir(), options.serverBin(), options.serverOptions(), job);
    }

    private static Restorable source(RecoveryPoint point, Options options, Job job) {
        String user =
                options.into() instanceof IntoServer running ? running.server().user() : "root";
        if (!point.isLogical()) {
            Optional<LogReplay> logs =
                    LogReplay.plan(point, options.selection(), options.restore(), user, options.serverBin(), job);
            if (options.into() instanceof IntoDatadir) {
                checkPhysicalOptions(options, job);
            }
            return new Restorable.Physical(
                    point, options.prepareOptions(), options.restore().verify(), logs);
        }
        if (!options.prepareOptions().isEmpty()) {
            job.warn("%s has no effect on a logical backup.".formatted(Option.PREPARE_OPTION));
        }
        RestoreSource rows = new BackupSource(point.repository(), point.backup(), options.selection());
        Optional<ServerSettings> server =
                options.into() instanceof IntoServer running ? Optional.of(running.server()) : Optional.empty();
        RestoreOptions asked = DefaultAccounts.settle(options.restore(), point, rows, server, job);
        if (!asked.only().isEmpty()) {
            rows = new SomeKinds(rows, asked.only());
        }
        Optional<LogReplay> logs = LogReplay.plan(point, options.selection(), asked, user, options.serverBin(), job);
        RestoreOptions.Builder how = asked.toBuilder();
        if (logs.isPresent()) {
            how.events(RestoreOptions.Events.DISABLE); // The replay enables them when it has ended.
        }
        if (options.into() instanceof IntoServer) {
            if (options.restore().setGtidPurged()
                    && (!options.selection().isEverything() || point.backup().isFiltered())
                    && !options.dryRun()) {
                job.warn("The GTID set also covers what the selection leaves out. The replica needs filters to match.");
            }
            how.existing(safely(options.restore().existing(), point, job));
        }
        return new Restorable.Logical(rows, how.build(), logs);
    }

    private static void checkOnly(Options options) {
        if (!options.restore().only().isEmpty()
                && (options.into() instanceof IntoDatadir
                        || options.until().isPresent()
                        || options.restore().setGtidPurged())) {
            throw Failure.usage(
                    "%s adds objects to a running server, as the backup has them.".formatted(Option.ONLY),
                    "Leave out %s, %s and %s.".formatted(Option.DATADIR, Option.UNTIL, Option.SET_GTID_PURGED));
        }
    }

    /** Dropping first is safe only while nobody can delete the backup. */
    private static RestoreOptions.Existing safely(RestoreOptions.Existing asked, RecoveryPoint point, Job job) {
        if (asked != RestoreOptions.Existing.DROP_FIRST || point.repository().hold(point.backup())) {
            return asked;
        }
        job.warn("This account cannot write to the repository, so a prune could delete the backup while it is read."
                + " The existing tables stay until the new ones are loaded, which takes room for both.");
        return RestoreOptions.Existing.OVERWRITE;
    }

    /** An option that has no effect is an omission and no error, since {@code latest} may be of either kind. */
    private static void checkPhysicalOptions(Options options, Job job) {
        RestoreOptions asked = options.restore();
        if (!options.selection().isEverything() || !asked.renames().isEmpty()) {
            throw Failure.usage(
                    "A physical backup is restored whole into a data directory.",
                    "Leave out the selection and %s, or restore into a running server.".formatted(Option.RENAME));
        }
        BiConsumer<String, Boolean> omitIfGiven = (option, given) -> {
            if (given) {
                job.omit(option, "it has no effect on a physical backup, which is restored as its files are");
            }
        };
        omitIfGiven.accept(Option.NO_USERS.toString(), asked.accounts() == RestoreOptions.Accounts.NONE);
        omitIfGiven.accept(Option.EVENTS.toString(), asked.events() != RestoreOptions.Events.KEEP);
        omitIfGiven.accept(Option.DEFINER.toString(), asked.definer() != RestoreOptions.Definer.KEEP);
        omitIfGiven.accept(Option.SET_GTID_PURGED.toString(), asked.setGtidPurged());
    }
}
