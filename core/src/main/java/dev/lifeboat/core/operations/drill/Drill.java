package dev.lifeboat.core.operations.drill;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.Route;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.io.PrivateFolder;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.plan.EnvironmentComparison;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.TableChecks;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.recovery.LoadResult;
import dev.lifeboat.core.recovery.LogReplay;
import dev.lifeboat.core.recovery.RecoveredServer;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.recovery.Restorable;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerVersion.Flavour;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.backup.BackupSource;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rehearses a recovery on a private server: restores a backup with its accounts, replays the archive, checks what arrived,
 * records the proof and removes the server.
 */
public final class Drill {
    /**
     * What to prove, and with what.
     *
     * @param name a backup's name, or {@code latest}
     * @param workFolder where the server's files go for the time being
     * @param assertions queries that must come out true; see {@link Assertion}
     * @param serverOptions for the private server, as they are
     * @param prepareOptions for the program that prepares a physical backup, as they are
     * @param until how far to replay; without it, to the end of the archive where one follows the backup
     * @param replay false to drill the backup alone
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Optional<Path> serverBin,
            Path workFolder,
            Optional<Integer> threads,
            List<String> assertions,
            List<String> serverOptions,
            List<String> prepareOptions,
            Optional<RecoveryTarget> until,
            boolean replay) {}

    /**
     * What the drill found.
     *
     * @param tables those compared with their digests or, in a physical backup, checked by the server
     * @param rows null for a physical backup
     * @param recoveryTime from the start until a running server held the data; for a logical backup, with its comparison
     * @param faults the tables that did not come back, or failed the server's check
     * @param recorded whether the repository now shows the backup as proven
     * @param accounts whether the backup holds accounts, without which definers cannot be checked
     * @param storedObjects the views and stored code that were checked
     * @param replay null if no binary logs were replayed
     * @param replayProven whether they were, with nothing left out
     * @param notReplayed why none were, as a clause; null if some were
     */
    public record Result(
            String name,
            String series,
            Manifest.Kind kind,
            String serverVersion,
            int tables,
            @Nullable Long rows,
            Duration recoveryTime,
            List<String> faults,
            List<Assertion> assertions,
            boolean recorded,
            boolean accounts,
            int storedObjects,
            ReplayPlan.@Nullable Summary replay,
            boolean replayProven,
            @Nullable String notReplayed) {
        /** The failure that the findings amount to. */
        public Optional<Failure> verdict() {
            Stream<String> untrue = assertions.stream()
                    .filter(assertion -> assertion.problem() != null)
                    .map(assertion ->
                            "The assertion \"%s\" failed: %s".formatted(assertion.sql(), assertion.problem()));
            return Stream.concat(faults.stream(), untrue)
                    .findFirst()
                    .map(first -> Failure.damaged(
                            Subject.STORAGE,
                            "Backup %s failed its drill. %s.".formatted(name, first),
                            "Do not rely on it. Find the cause, take a new backup and drill that."));
        }

        private Result asRecorded() {
            return new Result(
                    name,
                    series,
                    kind,
                    serverVersion,
                    tables,
                    rows,
                    recoveryTime,
                    faults,
                    assertions,
                    true,
                    accounts,
                    storedObjects,
                    replay,
                    replayProven,
                    notReplayed);
        }
    }

    private static final String REPLAY = "the replay of the binary logs";

    private final Options options;
    private final RecoveryPoint point;
    private final Manifest backup;
    private final Supplier<LogicalBackup> logicalBackup;
    private final Job job;
    private final List<String> faults = new ArrayList<>();
    private long startNanos = System.nanoTime();

    /** Those that are about the archive, and say nothing against the backup. */
    private final Set<Event.Omission> ofTheLogs = new HashSet<>();

    private @Nullable Failure failedReplay;
    private @Nullable String notReplayed;
    private boolean unusableCode;

    private Drill(Options options, RecoveryPoint point, Job job) {
        this.options = options;
        this.point = point;
        this.backup = point.backup();
        this.logicalBackup = Suppliers.memoize(() -> LogicalBackup.open(point.repository(), backup));
        this.job = job;
    }

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            RecoveryPoint point =
                    RecoveryPoint.resolve(repository, options.name(), options.series(), options.until(), true, job);
            Flavour flavour = flavour(point.backup());
            requireWritable(options.workFolder());
            return new Drill(options, point, job).rehearse(flavour);
        }
    }

    private Result rehearse(Flavour flavour) {
        Optional<LogReplay> logs = planReplay();
        Result result;
        try {
            // A replay that fails leaves open whether the backup is to blame, so that is then drilled alone.
            result = restoreAndCheck(flavour, logs)
                    .orElseGet(() -> restoreAndCheck(flavour, Optional.empty()).orElseThrow());
        } catch (RuntimeException thrown) {
            // Any other failure may be this machine's, and retention goes by what is recorded.
            if (!job.isCancelled() && Failure.of(thrown).kind() == Failure.Kind.DAMAGED) {
                DrillRecords.withdraw(point, job);
            }
            throw thrown;
        }
        if (result.verdict().isPresent()) {
            boolean disproven =
                    failedReplay == null && result.assertions().stream().anyMatch(Assertion::disproves);
            if (!result.faults().isEmpty() || disproven) {
                DrillRecords.withdraw(point, job);
            }
        } else if (cameBackWhole() && DrillRecords.prove(point, result, job)) {
            result = result.asRecorded();
        }
        if (failedReplay != null && result.faults().isEmpty()) {
            throw new Failure(
                    failedReplay.kind() == Failure.Kind.REFUSED ? Failure.Kind.FAILED : failedReplay.kind(),
                    "Backup %s restores, but its binary logs do not replay. %s"
                            .formatted(backup.name(), failedReplay.problem()),
                    failedReplay.remedy(),
                    failedReplay);
        }
        return result;
    }

    /** Logs that were not asked for, and cannot be replayed, are named and do not stand in the way of the backup's drill. */
    private Optional<LogReplay> planReplay() {
        boolean asked = options.until().isPresent();
        int before = job.omissions().size();
        try {
            notReplayed = asked ? null : reasonNotToReplay().orElse(null);
            if (notReplayed != null) {
                return Optional.empty();
            }
            RecoveryTarget until = options.until().orElseGet(() -> RecoveryTarget.parse("end"));
            // The replay runs as an account that no source has.
            Optional<LogReplay> logs = LogReplay.plan(
                    new RecoveryPoint(point.repository(), backup, Optional.of(until)),
                    Selection.all(),
                    restoreOptions(),
                    "",
                    options.serverBin(),
                    job);
            logs.ifPresent(planned -> planned.checkServerProgram(
                    VendorPrograms.of(options.serverBin().orElse(null))));
            return logs;
        } catch (Failure failure) {
            job.checkCancelled();
            if (asked) {
                throw failure;
            }
            notReplayed = "they cannot be, for the reason given above";
            job.omit(REPLAY, "%s %s drills the backup alone.".formatted(failure.problem(), Option.NO_REPLAY));
            return Optional.empty();
        } finally {
            job.omissions().stream().skip(before).forEach(ofTheLogs::add);
        }
    }

    private Optional<String> reasonNotToReplay() {
        if (!options.replay()) {
            return Optional.of(Option.NO_REPLAY + " was given");
        }
        if (backup.inXbcloudLayout()) {
            return Optional.of("the backup is in xbcloud's layout");
        }
        if (backup.isFiltered()
                || (point.isLogical() && !logicalBackup.get().selection().isWholeSchemas())) {
            return Optional.of("the backup holds only some of a schema's tables or rows");
        }
        Route route = BinlogArchive.read(point.repository()).route(backup);
        if (route.until().isPresent()) {
            return Optional.empty();
        }
        if (Position.of(backup).isEmpty()) {
            return Optional.of("the backup records no position in them, as when log_bin is off");
        }
        return Optional.of(
                route.gap() != null
                        ? route.gap()
                        : "the archive does not reach this backup yet. Run `lifeboat binlog archive` first");
    }

    private static void requireWritable(Path folder) {
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw Failure.usage(
                    "%s is not a folder that this user can write to.".formatted(folder),
                    "Create it, or give %s another with room for the whole database.".formatted(Option.WORK_DIR));
        }
    }

    /** Empty if the replay failed. */
    private Optional<Result> restoreAndCheck(Flavour flavour, Optional<LogReplay> logs) {
        startNanos = System.nanoTime();
        Repository repository = point.repository();
        if (backup.inXbcloudLayout()) {
            XbcloudBackups.nameIfWithoutSidecar(new XbcloudBackups(repository, job).hold(backup), job);
        } else {
            repository.read(backup).requireAll();
        }
        Restorable source = point.isLogical() ? logical(logs) : physical(flavour, logs);
        try (PrivateFolder folder = PrivateFolder.in(options.workFolder());
                RecoveredServer recovered = new RecoveredServer(
                        folder.path(),
                        options.serverBin(),
                        options.serverOptions(),
                        options.serverOptions(),
                        lost -> faults.add(lost.object() + ": " + lost.reason()),
                        job)) {
            Restore.Restored restored;
            try {
                restored = Restore.perform(source, recovered, false, plan -> {});
            } catch (Failure failure) {
                if (job.isCancelled() || !recovered.beganReplay()) {
                    throw failure;
                }
                failedReplay = failure;
                notReplayed = "their replay failed";
                faults.clear();
                return Optional.empty();
            }
            Duration recoveryTime = elapsed();
            LoadResult loaded = restored.logical();
            if (loaded != null) {
                RestoreReport report = Objects.requireNonNull(loaded.report());
                return Optional.of(
                        result(recovered, report.verifiedTables(), report.rows(), recoveryTime, restored.replay()));
            }
            TableChecks.Findings findings = recovered.checkTables(
                    options.threads().orElse(Runtime.getRuntime().availableProcessors()));
            faults.addAll(findings.faults());
            return Optional.of(result(recovered, findings.tables(), null, recoveryTime, restored.replay()));
        }
    }

    /** True if the restore omitted only what the backup had already reported, or what is not the backup's doing. */
    private boolean cameBackWhole() {
        Set<String> known = point.isLogical()
                ? logicalBackup.get().omissions().stream()
                        .map(Event.Omission::object)
                        .collect(Collectors.toSet())
                : Set.of();
        // What a physical backup has lost without naming it is among the faults.
        return !unusableCode
                && (!point.isLogical()
                        || job.omissions().stream()
                                .allMatch(omission -> known.contains(omission.object())
                                        || ofTheLogs.contains(omission)
                                        || omission.object().startsWith(EnvironmentComparison.SETTING)));
    }

    private boolean hasAccounts() {
        return !point.isLogical() || logicalBackup.get().hasAccounts();
    }

    /** Without the source's accounts, stored code gets ours. */
    private RestoreOptions restoreOptions() {
        return RestoreOptions.builder()
                .verify(true)
                .accounts(hasAccounts() ? RestoreOptions.Accounts.MISSING : RestoreOptions.Accounts.NONE)
                .definer(hasAccounts() ? RestoreOptions.Definer.KEEP : RestoreOptions.Definer.CURRENT)
                .events(RestoreOptions.Events.DISABLE)
                .threads(options.threads().orElse(0))
                .build();
    }

    private Restorable logical(Optional<LogReplay> logs) {
        long free = options.workFolder().toFile().getUsableSpace();
        if (free < backup.rawBytes()) {
            throw Failure.refused(
                    Subject.DISK,
                    "%s has %s free, and the rows alone take about %s."
                            .formatted(options.workFolder(), Units.size(free), Units.size(backup.rawBytes())),
                    "Give %s a folder with more room.".formatted(Option.WORK_DIR));
        }
        return new Restorable.Logical(
                new BackupSource(point.repository(), backup, Selection.all()), restoreOptions(), logs);
    }

    private Restorable physical(Flavour recorded, Optional<LogReplay> logs) {
        Flavour flavour = backup.inXbcloudLayout()
                ? recorded
                : new ChunkedStream(point.repository().read(backup), job).flavour();
        VendorPrograms.of(options.serverBin().orElse(null)).require(flavour, "mysqld", "start a private server", job);
        return new Restorable.Physical(point, options.prepareOptions(), false, logs);
    }

    private Result result(
            RecoveredServer recovered,
            int tables,
            @Nullable Long rows,
            Duration recoveryTime,
            ReplayPlan.@Nullable Summary replay) {
        try (Server server = Server.connect(recovered.settings(), job);
                Session session = server.open()) {
            int before = job.omissions().size();
            int storedObjects = StoredCodeChecks.run(session, hasAccounts(), job);
            unusableCode = job.omissions().size() > before;
            List<Assertion> assertions = evaluateAssertions(server);
            job.checkCancelled();
            return new Result(
                    backup.name(),
                    backup.series(),
                    backup.kind(),
                    server.version().toString(),
                    tables,
                    rows,
                    recoveryTime,
                    List.copyOf(faults),
                    assertions,
                    false,
                    hasAccounts(),
                    storedObjects,
                    replay,
                    replay != null && ofTheLogs.isEmpty(),
                    notReplayed);
        }
    }

    private List<Assertion> evaluateAssertions(Server server) {
        List<Assertion> assertions = new ArrayList<>();
        if (!options.assertions().isEmpty()) {
            job.phase("Running assertions", options.assertions().size());
            try (Session session = server.open()) {
                for (String sql : options.assertions()) {
                    assertions.add(Assertion.evaluate(sql, session));
                    job.advance(0, 1);
                }
            }
        }
        return assertions;
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos).truncatedTo(ChronoUnit.MILLIS);
    }

    private static Flavour flavour(Manifest backup) {
        Manifest.Source source = backup.source();
        if (backup.kind() == Manifest.Kind.STREAM || source == null) {
            throw Failure.usage(
                    "%s is not a backup of a server, so there is nothing to start.".formatted(backup.name()),
                    "`lifeboat verify` checks its bytes.");
        }
        return Flavour.ofKey(source.flavor());
    }
}
