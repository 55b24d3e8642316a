package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.ChainPlan;
import dev.lifeboat.core.physical.DatadirBuilder;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fetches and prepares a physical backup and those that it builds on, and leaves a data directory ready to start. */
public final class PhysicalRestore {
    /**
     * What to restore, and where to.
     *
     * @param name a backup's name, or {@code latest}
     * @param serverBin a folder to look in for the backup program before the PATH
     * @param prepareOptions passed on to that program as they are
     * @param dryRun whether to stop after the checks
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Path datadir,
            Optional<Path> serverBin,
            List<String> prepareOptions,
            boolean dryRun) {}

    /**
     * What was restored.
     *
     * @param chain the backups used, the full one first
     * @param serverOptions what a server must be started with to open the files
     * @param binlog where the source's binary log stood
     */
    public record Result(
            String name,
            Path datadir,
            List<String> chain,
            String serverVersion,
            List<String> serverOptions,
            Manifest.@Nullable Binlog binlog,
            long neededBytes,
            boolean dryRun) {}

    private PhysicalRestore() {}

    /** Whether this is the operation for that backup, which may be in xbcloud's layout. */
    public static boolean handles(RepositorySettings settings, String name, Optional<String> series, Job job) {
        try (Repository repository = Repository.open(settings, job)) {
            return Streams.isStream(repository, name, series, job);
        }
    }

    public static Result run(Options options, Job job) {
        DatadirBuilder datadir = new DatadirBuilder(options.datadir(), job);
        try (Repository repository = Repository.open(options.repository(), job)) {
            List<StoredStream> chain = Streams.chain(repository, options.name(), options.series(), job);
            List<String> names = chain.stream().map(StoredStream::name).toList();
            job.phase("Checking " + String.join(", ", names), 0);
            ChainPlan plan = ChainPlan.of(chain, options.serverBin(), options.prepareOptions(), job);
            datadir.requireSpace(plan.neededBytes());
            String name = names.get(names.size() - 1);

            if (!options.dryRun()) {
                datadir.build(plan);
            }
            return new Result(
                    name,
                    options.datadir().toAbsolutePath(),
                    names,
                    plan.server().text(),
                    plan.serverOptions(),
                    Descriptions.binlog(plan.info()),
                    plan.neededBytes(),
                    options.dryRun());
        }
    }
}
