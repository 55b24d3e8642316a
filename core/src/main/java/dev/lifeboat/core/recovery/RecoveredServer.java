package dev.lifeboat.core.recovery;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.io.PrivateFolder;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.physical.ChainPlan;
import dev.lifeboat.core.physical.ChainPreparer;
import dev.lifeboat.core.physical.CorruptionSigns;
import dev.lifeboat.core.physical.DatadirBuilder;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.TableChecks;
import dev.lifeboat.core.physical.tool.Keyring;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.ServerVersion.Flavour;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.KnownSettings;
import dev.lifeboat.core.server.environment.NamedZones;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.vendor.PrivateServer;
import dev.lifeboat.core.vendor.SourceSettings;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A recovery point, open on a private server. No other class starts a server on restored data. After {@link #finish} the
 * server runs; closing kills it and removes its files, unless {@link #install} has kept them.
 */
public final class RecoveredServer implements RestoreDestination {
    private final DatadirBuilder datadir;
    private final Optional<Path> serverBin;
    private final VendorPrograms programs;
    private final List<String> loadOptions;
    private final List<String> openOptions;
    private final Consumer<Event.Omission> onLost;
    private final Job job;
    private ServerEnvironment environment = ServerEnvironment.UNKNOWN;
    private boolean beganReplay;
    private @Nullable Data data;
    private @Nullable PrivateServer running;

    /** The restored files, and the options without which a server cannot open them. */
    private record Data(Path folder, Flavour flavour, List<String> options) {}

    /**
     * Refuses unless {@code datadir} is empty or absent. All work is done inside it.
     *
     * @param serverBin a folder to look in for the vendor's programs before the PATH
     * @param loadOptions for the server that loads a logical backup
     * @param openOptions for a server that starts on files that are there already; both win over the source's settings
     * @param onLost gets what a physical backup did not bring back, although no backup of its chain had named it
     */
    public RecoveredServer(
            Path datadir,
            Optional<Path> serverBin,
            List<String> loadOptions,
            List<String> openOptions,
            Consumer<Event.Omission> onLost,
            Job job) {
        this.datadir = new DatadirBuilder(datadir, job);
        this.serverBin = serverBin;
        this.programs = VendorPrograms.of(serverBin.orElse(null));
        this.loadOptions = loadOptions;
        this.openOptions = openOptions;
        this.onLost = onLost;
        this.job = job;
    }

    @Override
    public void check(LogReplay logs) {
        logs.checkServerProgram(programs);
    }

    /** A dry run plans against an empty server in a temporary folder. */
    @Override
    public LoadResult load(Restorable.Logical logical, boolean dryRun, Consumer<RestorePlan> onPlan) {
        Flavour flavour = origin(logical.source()).flavour();
        environment = logical.source().environment().orElse(ServerEnvironment.UNKNOWN);
        Restorable.Logical rows = new Restorable.Logical(
                logical.source(),
                logical.options().toBuilder().privateServer(true).build(),
                Optional.empty());
        if (dryRun) {
            try (PrivateFolder scratch = PrivateFolder.create();
                    PrivateServer empty = create(scratch.path().resolve("data"), flavour)) {
                return new RunningServer(empty.settings(), job).load(rows, true, onPlan);
            }
        }
        data = new Data(datadir.begin().resolve("data"), flavour, List.of());
        running = create(data.folder(), flavour);
        try (Server server = Server.connect(running.settings(), job);
                Session session = server.open()) {
            if (environment.namedZones() == null && environment.recorded()) {
                // The source had some, which its account could not read.
                NamedZones.ofJava(ZoneId.getAvailableZoneIds()).install(session);
            } else if (environment.namedZones() == null) {
                logical.logs()
                        .ifPresent(logs -> NamedZones.ofJava(logs.namedZones()).install(session));
            }
            LoadResult loaded = new RunningServer(running.settings(), withoutSettings()).load(rows, false, onPlan);
            SourceSettings.installComponents(environment, session);
            return loaded;
        }
    }

    @Override
    public PrepareResult prepare(Restorable.Physical physical, boolean dryRun) {
        List<StoredStream> chain = physical.point().chain(job);
        List<String> names = chain.stream().map(StoredStream::name).toList();
        job.phase("Checking " + String.join(", ", names), 0);
        environment = ServerEnvironment.of(
                physical.point().repository(), physical.point().backup());
        if (!environment.recorded()) {
            job.note(
                    "The backup does not record its server's settings or time zones. A server on its files needs the same.");
        }
        // Preparing needs the same keys as the server.
        Stream<String> keys = openOptions.stream().filter(Keyring::namesKeyFile);
        ChainPlan plan = ChainPlan.of(
                chain,
                serverBin,
                Stream.concat(keys, physical.prepareOptions().stream()).toList(),
                job);
        datadir.requireSpace(plan.neededBytes());
        if (physical.verify()) {
            programs.require(plan.server().flavour(), "mysqld", "check the tables", job);
        }
        plan.omissions().forEach(job::emit);
        if (!dryRun) {
            ChainPreparer preparer = new ChainPreparer(plan, job);
            try {
                data = new Data(preparer.prepare(datadir.begin()), plan.server().flavour(), plan.serverOptions());
            } catch (IOException e) {
                throw datadir.failure(e);
            }
            preparer.lost().forEach(onLost);
        }
        return new PrepareResult(
                datadir.path(),
                names,
                plan.server().text(),
                plan.serverOptions(),
                dryRun || physical.logs().isEmpty() ? Descriptions.binlog(plan.info()) : null,
                plan.neededBytes(),
                !dryRun && physical.verify() ? verify(physical.point().backup()) : 0,
                dryRun);
    }

    /** Restarts the server, since the logs need options of their own. */
    @Override
    public void replay(LogReplay logs) {
        beganReplay = true;
        shutDown();
        List<String> options = new ArrayList<>(logs.serverOptions());
        options.add("--innodb-flush-log-at-trx-commit=0"); // The clean shutdown makes it durable.
        try (PrivateServer server = open(options)) {
            logs.checkEnvironment(server.settings(), false);
            logs.replay(server.settings(), false, true);
            server.shutDown();
        } catch (Failure e) {
            throw new Failure(
                    e.kind(),
                    e.problem(),
                    (environment.keys() && !KnownSettings.givesKeys(fileOptions())
                                    ? "The source had keys to encrypt tables with: name them with %s. "
                                            .formatted(Option.SERVER_OPTION)
                                    : "")
                            + "Remove the cause, and run the command again. The data directory is as it was.",
                    e);
        }
    }

    @Override
    public void finish() {
        server();
    }

    /** Whether the backup itself had been restored, if a step fails. */
    public boolean beganReplay() {
        return beganReplay;
    }

    /** An account with every privilege. */
    public ServerSettings settings() {
        return server().settings();
    }

    public TableChecks.Findings checkTables(int threads) {
        return TableChecks.run(server(), threads, job);
    }

    @Override
    public void close() {
        try (datadir) {
            if (running != null) {
                running.close();
            }
        }
    }

    DatadirBuilder datadir() {
        return datadir;
    }

    /** Where the files are until they are installed. */
    Path folder() {
        return requireNonNull(data).folder();
    }

    ServerEnvironment environment() {
        return environment;
    }

    /** What a server on these files needs beyond the source's portable settings. */
    List<String> fileOptions() {
        List<String> given = Stream.concat(requireNonNull(data).options().stream(), openOptions.stream())
                .map(option -> option.replaceFirst("^--plugin.load=", "--plugin-load-add="))
                .toList();
        return Stream.concat(SourceSettings.encryption(environment, given).stream(), given.stream())
                .toList();
    }

    /** Shuts the server down cleanly, and moves its files up into the data directory. */
    void install() {
        shutDown();
        datadir.install(folder());
    }

    static ServerVersion origin(RestoreSource source) {
        return ServerVersion.parse(Objects.requireNonNullElse(source.outline().serverVersion(), ""));
    }

    /** A report that a private server's setting was changed would read as one about production. */
    private Job withoutSettings() {
        return job.filtered(event -> !(event instanceof Event.Setting));
    }

    private int verify(Manifest backup) {
        TableChecks.Findings findings = checkTables(Runtime.getRuntime().availableProcessors());
        if (!findings.faults().isEmpty()) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s has %s. %s."
                            .formatted(
                                    backup.name(),
                                    Units.count(findings.faults().size(), "faulty table"),
                                    findings.faults().get(0)),
                    "Restore another backup, or leave out %s to get what this one has.".formatted(Option.VERIFY));
        }
        return findings.tables();
    }

    /** Starts it unless it runs. That fails as damage only if the files are to blame. */
    private PrivateServer server() {
        if (running == null) {
            try {
                running = open(List.of());
            } catch (Failure failure) {
                throw CorruptionSigns.judge(failure, failure.problem().lines().toList());
            }
        }
        return running;
    }

    private PrivateServer create(Path folder, Flavour flavour) {
        job.phase("Starting a private server", 0);
        return PrivateServer.create(programs, flavour, folder, environment, loadOptions, job);
    }

    private PrivateServer open(List<String> more) {
        Data restored = requireNonNull(data);
        List<String> options = Stream.of(restored.options(), more, openOptions)
                .flatMap(List::stream)
                .toList();
        job.phase("Starting a private server", 0);
        return PrivateServer.open(programs, restored.flavour(), restored.folder(), environment, options, job);
    }

    private void shutDown() {
        if (running != null) {
            job.phase("Shutting the private server down", 0);
            running.shutDown();
            running.close();
            running = null;
        }
    }
}
