package dev.lifeboat.core.operations;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.DataSample;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.physical.PhysicalMethods;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.xbstream.BackupInfo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Stores a copy of a server's files, taken by the vendor's program or by CLONE. */
public final class PhysicalBackup {
    private static final int MAX_DEFAULT_THREADS = 4;

    /**
     * What to back up, and where to.
     *
     * @param serverBin a folder to look in for the backup program before the PATH
     * @param programOptions passed on to that program as they are
     */
    public record Options(
            RepositorySettings repository,
            ServerSettings server,
            Optional<String> name,
            Optional<String> series,
            boolean incremental,
            Optional<Path> serverBin,
            Optional<Integer> threads,
            List<String> programOptions,
            Optional<Duration> maxDuration,
            PhysicalMethod.Choice method,
            Optional<Duration> lockWait) {}

    private PhysicalBackup() {}

    public static BackupSummary run(Options options, Job job) {
        SourceServer server = SourceServer.inspect(options.server(), job);

        int threads = options.threads()
                .orElse(Math.min(MAX_DEFAULT_THREADS, Runtime.getRuntime().availableProcessors()));
        PhysicalMethod.Request request = new PhysicalMethod.Request(
                options.server(),
                options.incremental(),
                threads,
                Stream.concat(server.positionOptions().stream(), options.programOptions().stream())
                        .toList(),
                options.lockWait(),
                options.maxDuration());
        PhysicalMethod.Capture capture =
                PhysicalMethods.plan(options.method(), server, request, options.serverBin(), job);
        String series = options.series().orElse(Layout.defaultSeries(Manifest.Kind.PHYSICAL, server.label(), ""));
        try (Repository repository = Repository.open(options.repository(), job)) {
            Manifest parent = options.incremental()
                    ? IncrementParent.choose(repository, series, server.lineage(), server::requireDescendsFrom, job)
                            .filter(chosen -> suitsAnIncrement(chosen, capture, job))
                            .orElse(null)
                    : null;
            DataSample sample = sample(options.server(), job);
            OptionalLong fromLsn = parent == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(requireNonNull(parent.physical()).toLsn());
            try (BackupWriter backup = repository.begin(options.name().orElse(null), series, Manifest.Kind.PHYSICAL)) {
                job.phase("Backing up " + server.version() + (parent == null ? "" : " since " + parent.name()), 0);
                Intake intake = new Intake(backup, job);
                BackupInfo info = capture.run(fromLsn, intake);
                if (parent != null) {
                    // A lease lapses if its holder stands still for long.
                    repository.holdAsParent(parent);
                }
                return BackupSummary.of(intake.commit(
                        Descriptions.source(
                                        info,
                                        server.binlogIdentity(),
                                        job.clock().instant(),
                                        sample)
                                .with(server.replicationAt(info)),
                        Descriptions.physical(info, server.lineage(), parent, capture.marks()),
                        sample));
            }
        }
    }

    private static boolean suitsAnIncrement(Manifest parent, PhysicalMethod.Capture capture, Job job) {
        Optional<String> obstacle = capture.obstacleToIncrement(parent);
        obstacle.ifPresent(reason -> job.warn("Taking a full backup: %s.".formatted(reason)));
        return obstacle.isEmpty();
    }

    private static DataSample sample(ServerSettings settings, Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            return DataSample.take(session, Selection.all(), job);
        }
    }
}
