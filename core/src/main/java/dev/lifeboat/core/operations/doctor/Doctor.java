package dev.lifeboat.core.operations.doctor;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.doctor.Finding.Status;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.physical.PhysicalMethods;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.physical.clone.CloneRequirements;
import dev.lifeboat.core.physical.clone.DonorTables;
import dev.lifeboat.core.physical.tool.BackupTool;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.transfer.Fetch;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds out what would stop a job before the night on which it matters. It changes nothing on the server. */
public final class Doctor {
    private static final String PROBE = "_doctor";

    /** Always the same: an account that may not delete the last run's probe may not change it either. */
    private static final byte[] CONTENT = "Written by lifeboat doctor. It can be deleted.\n".getBytes(US_ASCII);

    /** The jobs that there are checks for. */
    public enum Purpose {
        BACKUP,
        PHYSICAL,
        BINLOG,
        RESTORE,
        DRILL
    }

    /** What to check. The selection says which schemas the account has to reach. */
    public record Options(
            ServerSettings server,
            Optional<RepositorySettings> repository,
            Set<Purpose> purposes,
            Selection selection,
            Optional<Path> serverBin,
            PhysicalMethod.Choice method) {}

    public record Result(List<Finding> findings) {
        /** Empty if there is nothing worse than a warning. */
        public Optional<Failure> verdict() {
            List<Status> bad = findings.stream()
                    .map(Finding::status)
                    .filter(status -> status == Status.PROBLEM || status == Status.UNREACHABLE)
                    .toList();
            Failure.Kind kind = bad.contains(Status.UNREACHABLE) ? Failure.Kind.UNREACHABLE : Failure.Kind.FAILED;
            return bad.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Failure(
                            Failure.Subject.OTHER,
                            kind,
                            "Found %s.".formatted(Units.count(bad.size(), "problem")),
                            "Each is listed with its remedy.",
                            null));
        }
    }

    private Doctor() {}

    public static Result run(Options options, Job job) {
        List<Finding> findings = new ArrayList<>(Finding.attempt("server", () -> server(options, job)));
        boolean writes =
                !Collections.disjoint(options.purposes(), EnumSet.of(Purpose.BACKUP, Purpose.PHYSICAL, Purpose.BINLOG));
        options.repository()
                .ifPresent(settings ->
                        findings.addAll(Finding.attempt("repository", () -> repository(settings, writes, job))));
        slowStart().ifPresent(findings::add);
        return new Result(findings);
    }

    /** The runtime drops a class-data archive that no longer fits it or the folder, without a word. */
    private static Optional<Finding> slowStart() {
        boolean given = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .anyMatch(argument -> argument.startsWith("-XX:SharedArchiveFile="));
        return given && !System.getProperty("java.vm.info", "").contains("sharing")
                ? Optional.of(Finding.warning(
                        "start-up",
                        "Every command takes about a second longer, because Lifeboat was moved or Java was changed.",
                        "Run libexec/speed-up-start in Lifeboat's folder."))
                : Optional.empty();
    }

    private static List<Finding> server(Options options, Job job) {
        try (Server server = Server.connect(options.server(), job);
                Session session = server.open()) {
            List<Finding> findings = new ArrayList<>();
            boolean clones = options.purposes().contains(Purpose.PHYSICAL) && clones(server.version(), options, job);
            findings.addAll(Finding.attempt("server", () -> ServerChecks.run(session, options)));
            findings.addAll(Finding.attempt("topology", () -> TopologyChecks.run(session, options, job)));
            findings.addAll(Finding.attempt("privileges", () -> PrivilegeChecks.run(session, options, clones)));
            if (clones) {
                findings.addAll(Finding.attempt("clone", () -> cloning(session)));
            }
            findings.addAll(Finding.attempt("programs", () -> programs(server.version(), options, clones, job)));
            return findings;
        }
    }

    /** Whether a physical backup would use CLONE. */
    private static boolean clones(ServerVersion version, Options options, Job job) {
        if (options.method() != PhysicalMethod.Choice.AUTO) {
            return options.method() == PhysicalMethod.Choice.CLONE;
        }
        try {
            PhysicalMethods.localTool(
                    SourceServer.inspect(options.server(), job), options.server(), options.serverBin(), job);
            return false;
        } catch (Failure noTool) {
            return PhysicalMethods.fallsBackToClone(options.method(), version, noTool);
        }
    }

    private static List<Finding> cloning(Session session) {
        List<Failure> unmet = CloneRequirements.unmet(session);
        if (!unmet.isEmpty()) {
            return unmet.stream()
                    .map(failure -> Finding.problem("clone", failure.problem(), failure.remedy()))
                    .toList();
        }
        List<Event.Omission> lost = DonorTables.outsideInnoDb(session);
        return List.of(
                lost.isEmpty()
                        ? Finding.ok("clone", "The plugin, the grants and the settings are in order.")
                        : Finding.problem(
                                "clone",
                                "The rows of %s outside InnoDB, such as %s, would not be saved."
                                        .formatted(
                                                Units.count(lost.size(), "table"),
                                                lost.get(0).object()),
                                "Convert them to InnoDB, or take a logical backup of them."));
    }

    /** Every program is looked for, but only one that a chosen purpose cannot do without is a problem. */
    private static List<Finding> programs(ServerVersion version, Options options, boolean clones, Job job) {
        VendorPrograms programs = VendorPrograms.of(options.serverBin().orElse(null));
        Set<Purpose> purposes = options.purposes();
        ServerVersion.Flavour flavour = version.flavour();
        return Stream.of(
                        program(
                                "physical backups",
                                purposes.contains(Purpose.PHYSICAL),
                                () -> clones
                                        ? "none, because they use CLONE"
                                        : BackupTool.find(version, options.serverBin(), job)
                                                .program()
                                                .toString()),
                        program(
                                "drill and %s".formatted(Option.DATADIR),
                                purposes.contains(Purpose.DRILL),
                                () -> programs.require(flavour, "mysqld", "start a private server", job)
                                        .toString()),
                        program(
                                Option.UNTIL.toString(),
                                purposes.containsAll(Set.of(Purpose.BINLOG, Purpose.RESTORE)),
                                () -> programs.require(flavour, "mysqlbinlog", "replay binary logs", job) + ", "
                                        + programs.require(flavour, "mysql", "replay binary logs", job)))
                .toList();
    }

    private static Finding program(String use, boolean needed, Supplier<String> find) {
        Finding found = Finding.attempt(
                        "programs", () -> List.of(Finding.ok("programs", "For %s: %s".formatted(use, find.get()))))
                .get(0);
        return needed || found.status() == Status.OK
                ? found
                : Finding.warning("programs", found.detail(), found.remedy());
    }

    private static List<Finding> repository(RepositorySettings settings, boolean writes, Job job) {
        try (Repository repository = Repository.open(settings, job)) {
            Transfer transfer = repository.transfer();
            List<Finding> findings = new ArrayList<>();
            if (writes) {
                transfer.get(new Fetch(
                        PROBE, CONTENT.length, transfer.put(PROBE, CONTENT).md5()));
                findings.add(Finding.ok("repository", transfer.location() + " can be written and read."));
                findings.addAll(
                        warnIfRefused(() -> transfer.delete(PROBE), "Backups need no right to delete; prune does."));
            }
            long complete = repository.list().stream()
                    .filter(entry -> entry.manifest() != null)
                    .count();
            findings.add(Finding.ok(
                    "repository",
                    "%s holds %s.".formatted(transfer.location(), Units.count(complete, "complete backup"))));
            if (!writes && complete > 0) {
                String lease = Layout.events(PROBE) + PROBE;
                findings.addAll(warnIfRefused(
                        () -> transfer.delete(transfer.put(lease, CONTENT).key()),
                        "Allow writing and deleting under _events/, where a reader tells prune to keep its backup."));
            }
            return findings;
        }
    }

    private static List<Finding> warnIfRefused(Runnable request, String remedy) {
        return Finding.attempt("repository", () -> {
                    request.run();
                    return List.of();
                })
                .stream()
                .map(refused -> Finding.warning("repository", refused.detail(), remedy))
                .toList();
    }
}
