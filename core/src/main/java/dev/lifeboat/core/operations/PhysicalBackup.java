package dev.lifeboat.core.operations;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.DataSample;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.BackupTool;
import dev.lifeboat.core.physical.Capture;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.physical.SourceTables;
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

/** Runs xtrabackup or mariabackup, and stores its stream. */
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
            Optional<Duration> maxDuration) {}

    private PhysicalBackup() {}

    public static BackupSummary run(Options options, Job job) {
        SourceServer server = SourceServer.inspect(options.server(), job);
        BackupTool tool = BackupTool.find(server.version(), options.serverBin(), job);
        int threads = options.threads()
                .orElse(Math.min(MAX_DEFAULT_THREADS, Runtime.getRuntime().availableProcessors()));
        Capture capture = new Capture(tool, options.server(), threads, options.programOptions(), options.maxDuration());
        String series = options.series().orElse(Layout.defaultSeries(Manifest.Kind.PHYSICAL, server.label(), ""));
        try (Repository repository = Repository.open(options.repository(), job)) {
            SourceTables tables = new SourceTables(server, options.server(), job);
            Manifest parent = options.incremental()
                    ? IncrementParent.choose(repository, series, server.lineage(), server::requireDescendsFrom, job)
                            .filter(chosen -> suitsAnIncrement(chosen, tables, job))
                            .orElse(null)
                    : null;
            DataSample sample = sample(options.server(), job);
            OptionalLong fromLsn = parent == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(requireNonNull(parent.physical()).toLsn());
            try (BackupWriter backup = repository.begin(options.name().orElse(null), series, Manifest.Kind.PHYSICAL)) {
                job.phase("Backing up " + server.version() + (parent == null ? "" : " since " + parent.name()), 0);
                Intake intake = new Intake(backup, job);
                BackupInfo info = capture.run(fromLsn, tables, intake, job);
                server.requireSourceOf(info, options.server(), job);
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
                                .with(server.replication()),
                        Descriptions.physical(info, server.lineage(), parent, tables.marks()),
                        sample));
            }
        }
    }

    private static boolean suitsAnIncrement(Manifest parent, SourceTables tables, Job job) {
        Optional<String> obstacle = tables.obstacleToIncrement(parent);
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
