package dev.lifeboat.core.operations.drill;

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
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.TableChecks;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.recovery.LoadResult;
import dev.lifeboat.core.recovery.RecoveredServer;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.recovery.Restorable;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Restores a backup into a private server, checks what arrived, records the proof and removes the server. */
public final class Drill {
    /**
     * What to prove, and with what.
     *
     * @param name a backup's name, or {@code latest}
     * @param workFolder where the server's files go for the time being
     * @param assertions queries that must come out true; see {@link Assertion}
     * @param serverOptions for the private server, as they are
     * @param prepareOptions for the program that prepares a physical backup, as they are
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
            List<String> prepareOptions) {}

    /**
     * What the drill found.
     *
     * @param tables those compared with their digests or, in a physical backup, checked by the server
     * @param rows null for a physical backup
     * @param recoveryTime from the start until a running server held the data; for a logical backup, with its comparison
     * @param faults the tables that did not come back, or failed the server's check
     * @param recorded whether the repository now shows the backup as proven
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
            boolean recorded) {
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
            return new Result(name, series, kind, serverVersion, tables, rows, recoveryTime, faults, assertions, true);
        }
    }

    /** Stored in the clear, so it names no table and holds no query. */
    record Proof(String serverVersion, Duration recoveryTime, int tables, int assertions) {}

    private final Options options;
    private final RecoveryPoint point;
    private final Manifest backup;
    private final Job job;
    private final List<String> faults = new ArrayList<>();
    private final long startNanos = System.nanoTime();

    private Drill(Options options, RecoveryPoint point, Job job) {
        this.options = options;
        this.point = point;
        this.backup = point.backup();
        this.job = job;
    }

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            RecoveryPoint point =
                    RecoveryPoint.resolve(repository, options.name(), options.series(), Optional.empty(), true, job);
            Manifest backup = point.backup();
            Flavour flavour = flavour(backup);
            requireWritable(options.workFolder());
            Result result;
            try {
                result = new Drill(options, point, job).restoreAndCheck(flavour);
            } catch (RuntimeException thrown) {
                // Any other failure may be this machine's, and retention goes by what is recorded.
                if (!job.isCancelled() && Failure.of(thrown).kind() == Failure.Kind.DAMAGED) {
                    withdrawProof(repository, backup, job);
                }
                throw thrown;
            }
            if (result.verdict().isPresent()) {
                if (!result.faults().isEmpty() || result.assertions().stream().anyMatch(Assertion::disproves)) {
                    withdrawProof(repository, backup, job);
                }
                return result;
            }
            return cameBackWhole(repository, backup, job) ? record(repository, backup, result, job) : result;
        }
    }

    private static void requireWritable(Path folder) {
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw Failure.usage(
                    "%s is not a folder that this user can write to.".formatted(folder),
                    "Create it, or give %s another with room for the whole database.".formatted(Option.WORK_DIR));
        }
    }

    private Result restoreAndCheck(Flavour flavour) {
        Repository repository = point.repository();
        if (backup.inXbcloudLayout()) {
            XbcloudBackups.nameIfWithoutSidecar(new XbcloudBackups(repository, job).hold(backup), job);
        } else {
            repository.read(backup).requireAll();
        }
        Restorable source = point.isLogical() ? logical() : physical(flavour);
        try (PrivateFolder folder = PrivateFolder.in(options.workFolder());
                RecoveredServer recovered = new RecoveredServer(
                        folder.path(),
                        options.serverBin(),
                        options.serverOptions(),
                        options.serverOptions(),
                        lost -> faults.add(lost.object() + ": " + lost.reason()),
                        job)) {
            LoadResult loaded =
                    Restore.perform(source, recovered, false, plan -> {}).logical();
            Duration recoveryTime = elapsed();
            if (loaded != null) {
                RestoreReport report = Objects.requireNonNull(loaded.report());
                return result(recovered, report.verifiedTables(), report.rows(), recoveryTime);
            }
            TableChecks.Findings findings = recovered.checkTables(
                    options.threads().orElse(Runtime.getRuntime().availableProcessors()));
            faults.addAll(findings.faults());
            return result(recovered, findings.tables(), null, recoveryTime);
        }
    }

    /** True if the restore omitted only what the backup had already reported. */
    private static boolean cameBackWhole(Repository repository, Manifest backup, Job job) {
        // What a physical backup has lost without naming it is among the faults.
        if (job.omissions().isEmpty() || backup.kind() != Manifest.Kind.LOGICAL) {
            return true;
        }
        Set<String> known = LogicalBackup.open(repository, backup).omissions().stream()
                .map(Event.Omission::object)
                .collect(Collectors.toSet());
        return job.omissions().stream().allMatch(omission -> known.contains(omission.object()));
    }

    private Restorable logical() {
        long free = options.workFolder().toFile().getUsableSpace();
        if (free < backup.rawBytes()) {
            throw Failure.refused(
                    Subject.DISK,
                    "%s has %s free, and the rows alone take about %s."
                            .formatted(options.workFolder(), Units.size(free), Units.size(backup.rawBytes())),
                    "Give %s a folder with more room.".formatted(Option.WORK_DIR));
        }
        // The source's accounts are not there, so stored code gets ours.
        RestoreOptions restore = RestoreOptions.builder()
                .verify(true)
                .definer(RestoreOptions.Definer.CURRENT)
                .events(RestoreOptions.Events.DISABLE)
                .threads(options.threads().orElse(0))
                .build();
        return new Restorable.Logical(
                new BackupSource(point.repository(), backup, Selection.all()), restore, Optional.empty());
    }

    private Restorable physical(Flavour recorded) {
        Flavour flavour = backup.inXbcloudLayout()
                ? recorded
                : new ChunkedStream(point.repository().read(backup), job).flavour();
        VendorPrograms.of(options.serverBin().orElse(null)).require(flavour, "mysqld", "start a private server", job);
        return new Restorable.Physical(point, options.prepareOptions(), false, Optional.empty());
    }

    private Result result(RecoveredServer recovered, int tables, @Nullable Long rows, Duration recoveryTime) {
        try (Server server = Server.connect(recovered.settings(), job)) {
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
                    false);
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

    /** A recovery host may well have read access only, which takes nothing away from the drill. */
    private static Result record(Repository repository, Manifest backup, Result result, Job job) {
        try {
            repository
                    .events()
                    .append(
                            backup,
                            EventLog.PROVEN,
                            new Proof(
                                    result.serverVersion(),
                                    result.recoveryTime(),
                                    result.tables(),
                                    result.assertions().size()));
            return result.asRecorded();
        } catch (Failure failure) {
            job.checkCancelled();
            job.warn("The drill passed, but `list` and `check` will not know of it. " + failure.problem());
            return result;
        }
    }

    private static void withdrawProof(Repository repository, Manifest backup, Job job) {
        try {
            repository.events().append(backup, Proofs.DISPROVEN, Map.of("id", backup.id()));
        } catch (Failure failure) {
            job.warn("The drill failed, but `list` and `check` will not know of it. " + failure.problem());
        }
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
