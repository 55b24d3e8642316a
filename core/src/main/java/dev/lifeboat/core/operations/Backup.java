package dev.lifeboat.core.operations;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Consistency;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.dump.OmissionScope;
import dev.lifeboat.core.dump.Positions;
import dev.lifeboat.core.dump.ReplicaFilters;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.logical.DataSample;
import dev.lifeboat.core.logical.IncrementKey;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.logical.ParentChunks;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.physical.PhysicalMethods;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.repository.BackupDeleter;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ReplicaLag;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.xbstream.BackupInfo;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Backs a server up: its definitions and rows, or its files. */
public final class Backup {
    private static final int MAX_DEFAULT_PHYSICAL_THREADS = 4;

    /**
     * What a logical backup is of, and where it goes.
     *
     * @param name null for one made of the time
     * @param series null for the series of this server and selection
     * @param maxLag how far behind its source a replica may be
     */
    public record Options(
            RepositorySettings repository,
            ServerSettings server,
            @Nullable String name,
            @Nullable String series,
            DumpOptions dump,
            Optional<Duration> maxLag,
            Increments increments,
            IncrementKey incrementKey) {
        /** A full backup. If it is encrypted, no increment can build on it. */
        public Options(
                RepositorySettings repository,
                ServerSettings server,
                @Nullable String name,
                @Nullable String series,
                DumpOptions dump) {
            this(repository, server, name, series, dump, Optional.empty(), Increments.NEVER, IncrementKey.NONE);
        }
    }

    /**
     * What a physical backup is of, and where it goes.
     *
     * @param serverBin a folder to look in for the backup program before the PATH
     * @param programOptions passed on to that program as they are
     */
    public record PhysicalOptions(
            RepositorySettings repository,
            ServerSettings server,
            Optional<String> name,
            Optional<String> series,
            Increments increments,
            Optional<Path> serverBin,
            Optional<Integer> threads,
            List<String> programOptions,
            Optional<Duration> maxDuration,
            PhysicalMethod.Choice method,
            Optional<Duration> lockWait,
            Optional<Duration> maxLag) {}

    /**
     * A complete logical backup.
     *
     * @param writesPaused how long writes were held up for the snapshot
     * @param binlog null where the position is unknown
     * @param sources empty unless the server is a replica
     * @param parent null for a full backup
     * @param reusedBytes the stored size of the chunks that an increment did not have to store
     */
    public record Result(
            String name,
            String series,
            Manifest.Kind kind,
            Instant started,
            Instant finished,
            int schemas,
            int tables,
            long rows,
            int accounts,
            long rawBytes,
            long storedBytes,
            Consistency consistency,
            Duration writesPaused,
            Manifest.@Nullable Binlog binlog,
            List<ReplicaPosition> sources,
            boolean incremental,
            @Nullable String parent,
            long reusedBytes,
            boolean filtered) {}

    private Backup() {}

    public static Result run(Options options, Job job) {
        Selection selection = options.dump().selection();
        try (Repository repository = Repository.open(options.repository(), job);
                Server server = Server.connect(options.server(), job)) {
            Optional<ReplicaLag> lag;
            String identity;
            String series;
            DataSample sample;
            try (Session session = server.open()) {
                lag = lag(session, options.maxLag(), job);
                Dump.check(session, selection);
                identity = ServerIdentity.of(session);
                sample = DataSample.take(session, selection, job);
                series = Objects.requireNonNullElseGet(
                        options.series(),
                        () -> Layout.defaultSeries(
                                Manifest.Kind.LOGICAL, ServerIdentity.label(session), selection.toString()));
            }
            RepositorySettings settings = options.repository();
            if (options.dump().users()
                    && settings.recipients().isEmpty()
                    && !settings.consents().contains(RepositorySettings.Consent.NO_ENCRYPT)) {
                // A whole server includes them by default, and cron would mail a warning every night.
                Consumer<String> say = selection.isEverything() ? job::note : job::warn;
                say.accept(
                        "The accounts' password hashes will be stored without encryption. Give %s to encrypt the backup."
                                .formatted(Option.RECIPIENT));
            }
            List<Identity> keys = settings.recipients().isEmpty()
                    ? List.of()
                    : options.incrementKey().obtain();
            try (BackupWriter backup = begin(repository, options.name(), series, Manifest.Kind.LOGICAL, job)) {
                repository.transfer().waitOutOutages(options.dump().maxDuration());
                Optional<ParentChunks> parent = options.increments().wanted()
                        ? new IncrementParent(repository, series, options.increments(), job)
                                .logical()
                                .flatMap(chosen -> chunksOf(chosen, repository, selection, keys, job))
                        : Optional.empty();
                Dump.Result dump = LogicalBackup.write(server, options.dump(), backup, parent, keys, job);
                ServerVersion version = server.version();
                Manifest manifest = backup.commit(
                        new Manifest.Source(
                                version.flavour().key(),
                                version.text(),
                                identity,
                                dump.consistency().toString(),
                                dump.time(),
                                dump.binlog(),
                                sample.serverTime(dump.time()),
                                dump.replication()
                                        .with(lag.map(ReplicaLag::stored).orElse(null))),
                        coverage(options.dump(), dump, sample, job));
                lag.ifPresent(known -> report(known, manifest, job));
                return result(manifest, dump);
            }
        }
    }

    /** Stores a copy of the server's files, taken by the vendor's program or by CLONE. */
    public static BackupSummary run(PhysicalOptions options, Job job) {
        SourceServer server = SourceServer.inspect(options.server(), job);

        Optional<ReplicaLag> lag;
        ReplicaFilters filters;
        try (Server connected = Server.connect(options.server(), job);
                Session session = connected.open()) {
            lag = lag(session, options.maxLag(), job);
            filters = ReplicaFilters.read(session);
        }
        int threads = options.threads()
                .orElse(Math.min(
                        MAX_DEFAULT_PHYSICAL_THREADS, Runtime.getRuntime().availableProcessors()));
        PhysicalMethod.Request request = new PhysicalMethod.Request(
                options.server(),
                options.increments().wanted(),
                threads,
                Stream.concat(server.positionOptions().stream(), options.programOptions().stream())
                        .toList(),
                options.lockWait(),
                options.maxDuration());
        PhysicalMethod.Capture capture =
                PhysicalMethods.plan(options.method(), server, request, options.serverBin(), job);
        String series = options.series().orElse(Layout.defaultSeries(Manifest.Kind.PHYSICAL, server.label(), ""));
        try (Repository repository = Repository.open(options.repository(), job)) {
            Manifest parent = options.increments().wanted()
                    ? new IncrementParent(repository, series, options.increments(), job)
                            .physical(server.lineage(), server::requireDescendsFrom)
                            .filter(chosen -> suitsAnIncrement(chosen, capture, job))
                            .orElse(null)
                    : null;
            DataSample sample = sample(options.server(), job);
            ServerEnvironment environment = environment(options.server(), job);
            OptionalLong fromLsn = parent == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(requireNonNull(parent.physical()).toLsn());
            try (BackupWriter backup =
                    begin(repository, options.name().orElse(null), series, Manifest.Kind.PHYSICAL, job)) {
                repository.transfer().waitOutOutages(options.maxDuration().orElse(null));
                job.phase("Backing up " + server.version() + (parent == null ? "" : " since " + parent.name()), 0);
                int omitted = job.omissions().size();
                filters.report(job);
                int filtered = job.omissions().size() - omitted;
                Intake intake = new Intake(backup, job);
                BackupInfo info = capture.run(fromLsn, intake);
                intake.add(environment);

                Manifest manifest = intake.commit(
                        Descriptions.source(
                                        info,
                                        server.binlogIdentity(),
                                        job.clock().instant(),
                                        sample)
                                .with(server.replicationAt(info)
                                        .withFiltered(filtered)
                                        .with(lag.map(ReplicaLag::stored).orElse(null))),
                        Descriptions.physical(info, server.lineage(), parent, capture.marks()),
                        sample);
                lag.ifPresent(known -> report(known, manifest, job));

                return BackupSummary.of(manifest);
            }
        }
    }

    private static Optional<ReplicaLag> lag(Session session, Optional<Duration> limit, Job job) {
        limit.ifPresent(most -> ReplicaLag.require(session, most));
        Optional<ReplicaLag> lag = ReplicaLag.read(session);
        if (lag.isEmpty() && session.version().has(Capability.DOMAIN_GTIDS) && Positions.isReplicating(session)) {
            job.note("The server is a replica. Without SLAVE MONITOR, its lag is not recorded for `check`.");
        }
        return lag;
    }

    /** After the commit: the backup is whole, and the source's log can carry it on to the present. */
    private static void report(ReplicaLag lag, Manifest backup, Job job) {
        if (lag.fault() != null) {
            job.omit("recent changes", "%s may lack them: %s. %s".formatted(backup.name(), lag, lag.remedy()));
        } else if (!Duration.ZERO.equals(lag.behind())) {
            job.note("When the backup began, %s.".formatted(lag));
        }
    }

    /** Whether the series, or else the repository, has physical backups and no logical one. */
    public static boolean hasOnlyPhysicalBackups(RepositorySettings settings, Optional<String> series, Job job) {
        try (Repository repository = Repository.open(settings, job)) {
            List<Manifest.Kind> kinds = BackupEntry.manifests(repository.list()).stream()
                    .filter(backup -> series.map(backup.series()::equals).orElse(true))
                    .map(Manifest::kind)
                    .toList();
            return kinds.contains(Manifest.Kind.PHYSICAL) && !kinds.contains(Manifest.Kind.LOGICAL);
        }
    }

    /** A command that failed can be run again as it was: the remains of its last run make way. */
    private static BackupWriter begin(
            Repository repository, @Nullable String name, String series, Manifest.Kind kind, Job job) {
        BackupDeleter deleter = repository.deleter();
        Optional.ofNullable(name)
                .flatMap(deleter::find)
                .filter(old -> old.state() == BackupEntry.State.INCOMPLETE && old.problem() == null)
                .filter(old -> old.series().equals(series) && old.kind() == kind && !deleter.isArriving(old))
                // With a sidecar, all its data was stored, and may be of use to somebody.
                .filter(old ->
                        repository.transfer().find(Layout.sidecar(old.name())).isEmpty())
                .ifPresent(old -> {
                    try {
                        deleter.delete(old);
                    } catch (Failure failure) {
                        if (failure.kind() != Failure.Kind.FAILED) {
                            throw failure;
                        }
                        throw new Failure(
                                Failure.Kind.REFUSED,
                                "The name %s is taken by an unfinished backup, which this account cannot remove."
                                        .formatted(name),
                                "Choose another name. `lifeboat prune` removes the remains.",
                                failure);
                    }
                    job.note("Removed the remains of an unfinished backup named %s.".formatted(name));
                });
        return repository.begin(name, series, kind);
    }

    private static Optional<ParentChunks> chunksOf(
            Manifest parent, Repository repository, Selection selection, List<Identity> keys, Job job) {
        try {
            return Optional.of(ParentChunks.read(repository, parent, selection, keys));
        } catch (ParentChunks.Unusable e) {
            return IncrementParent.fullInstead(requireNonNull(e.getMessage()), job);
        }
    }

    private static boolean suitsAnIncrement(Manifest parent, PhysicalMethod.Capture capture, Job job) {
        Optional<String> obstacle = capture.obstacleToIncrement(parent);
        obstacle.ifPresent(reason -> job.warn("Taking a full backup: %s.".formatted(reason)));
        return obstacle.isEmpty();
    }

    private static ServerEnvironment environment(ServerSettings settings, Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            return ServerEnvironment.read(session);
        }
    }

    private static DataSample sample(ServerSettings settings, Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            return DataSample.take(session, Selection.all(), job);
        }
    }

    private static Coverage coverage(DumpOptions options, Dump.Result dump, DataSample sample, Job job) {
        List<String> tables = dump.tables().stream()
                .map(stored -> stored.table().name().toString())
                .toList();
        long bytes = dump.tables().stream().mapToLong(StoredTable::bytes).sum();
        Coverage.Choice choice =
                options.selection().isWholeSchemas() ? Coverage.Choice.SCHEMAS : Coverage.Choice.TABLES;
        boolean unseen =
                job.omissions().stream().anyMatch(omission -> omission.object().equals(OmissionScope.UNSEEN_SCHEMAS));
        return Coverage.of(sample.server(), tables, bytes, sample.rows())
                .selecting(
                        options.selection().toString(),
                        !options.selection().filter().isEmpty()
                                ? Coverage.Choice.FILTERED
                                : unseen ? Coverage.Choice.VISIBLE : choice,
                        !dump.catalog().accounts().isEmpty());
    }

    private static Result result(Manifest manifest, Dump.Result dump) {
        return new Result(
                manifest.name(),
                manifest.series(),
                manifest.kind(),
                manifest.started(),
                manifest.finished(),
                dump.catalog().schemas().size(),
                dump.tables().size(),
                dump.tables().stream().mapToLong(table -> table.digest().rows()).sum(),
                dump.catalog().accounts().size(),
                manifest.rawBytes(),
                manifest.storedBytes(),
                dump.consistency(),
                dump.pause(),
                dump.binlog(),
                dump.sources(),
                manifest.isIncrement(),
                manifest.parent().map(Manifest.Parent::name).orElse(null),
                manifest.wholeBytes() - manifest.storedBytes(),
                manifest.isFiltered());
    }
}
