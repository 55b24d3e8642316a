package dev.lifeboat.core.operations;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.BackupTool;
import dev.lifeboat.core.physical.Capture;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.physical.SourceTables;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.ServerSettings;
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
            Manifest parent = options.incremental() ? parent(repository, series, server, job) : null;
            if (parent != null && !suitsAnIncrement(parent, tables, job)) {
                parent = null;
            }
            OptionalLong fromLsn = parent == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(requireNonNull(parent.physical()).toLsn());
            try (BackupWriter backup = repository.begin(options.name().orElse(null), series, Manifest.Kind.PHYSICAL)) {
                job.phase("Backing up " + server.version() + (parent == null ? "" : " since " + parent.name()), 0);
                Intake intake = new Intake(backup, job);
                BackupInfo info = capture.run(fromLsn, tables, intake, job);
                server.requireSourceOf(info, options.server(), job);
                if (parent != null) {
                    // It may have been deleted between our choosing it and our claim.
                    requireChain(parent, repository, List.of(parent));
                }
                return BackupSummary.of(intake.commit(
                        Manifest.Check.XBSTREAM,
                        Descriptions.source(
                                info, server.binlogIdentity(), job.clock().instant()),
                        Descriptions.physical(info, server.lineage(), parent, tables.marks())));
            }
        }
    }

    private static Manifest parent(Repository repository, String series, SourceServer server, Job job) {
        Lineage lineage = new Lineage(repository.list());
        Manifest parent = lineage.backups().stream()
                .filter(backup -> backup.series().equals(series) && backup.physical() != null && backup.skipped() == 0)
                .reduce((older, newer) -> newer)
                .orElseThrow(() -> Failure.refused(
                        "The series %s has no whole physical backup for an increment to build on.".formatted(series),
                        "Take a full backup first, without --incremental, or name another series with --series."));
        server.requireDescendsFrom(parent);
        requireChain(parent, repository, lineage.requireIntact(parent));
        // Not a refusal: the drill's own host may have been at fault, and then this would cost a night's backup.
        Proofs.objection(repository, lineage, parent)
                .ifPresent(objection ->
                        job.warn("The parent, %s, %s. Take a full backup.".formatted(parent.name(), objection)));
        return parent;
    }

    private static boolean suitsAnIncrement(Manifest parent, SourceTables tables, Job job) {
        Optional<String> obstacle = tables.obstacleToIncrement(parent);
        obstacle.ifPresent(reason -> job.warn("Taking a full backup: %s.".formatted(reason)));
        return obstacle.isEmpty();
    }

    /** An increment on a chain that has lost an object would report success and be of no use. */
    private static void requireChain(Manifest parent, Repository repository, List<Manifest> links) {
        for (Manifest link : links) {
            try {
                repository.readStored(link).requirePresent();
            } catch (Failure failure) {
                if (failure.kind() != Failure.Kind.DAMAGED) {
                    throw failure;
                }
                throw Failure.damaged(
                                "Cannot add an increment to %s. %s".formatted(parent.name(), failure.problem()),
                                "Take a full backup, without --incremental.")
                        .because(failure);
            }
        }
    }
}
