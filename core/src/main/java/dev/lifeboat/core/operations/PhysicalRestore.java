package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.physical.ChainPlan;
import dev.lifeboat.core.physical.ChainPreparer;
import dev.lifeboat.core.physical.DatadirBuilder;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.TableChecks;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.PrivateServer;
import dev.lifeboat.core.server.VendorPrograms;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Fetches and prepares a physical backup and those that it builds on, and leaves a data directory ready to start. */
public final class PhysicalRestore {
    /**
     * What to restore, and where to.
     *
     * @param name a backup's name, or {@code latest}
     * @param serverBin a folder to look in for the backup program before the PATH
     * @param prepareOptions passed on to that program as they are
     * @param verify whether a private server checks every table before the directory is moved into place
     * @param dryRun whether to stop after the checks
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Path datadir,
            Optional<Path> serverBin,
            List<String> prepareOptions,
            boolean verify,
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
            int verifiedTables,
            boolean dryRun) {}

    private PhysicalRestore() {}

    /** Whether this is the operation for that backup, which may be in xbcloud's layout. */
    public static boolean handles(RepositorySettings settings, String name, Optional<String> series, Job job) {
        try (Repository repository = Repository.open(settings, job)) {
            return Streams.isStream(repository, name, series, job);
        }
    }

    public static Result run(Options options, Job job) {
        return run(options, job::emit, job);
    }

    /** {@code onLost} gets what did not come back although no backup of the chain had named it. */
    public static Result run(Options options, Consumer<Event.Omission> onLost, Job job) {
        DatadirBuilder datadir = new DatadirBuilder(options.datadir(), job);
        try (Repository repository = Repository.open(options.repository(), job)) {
            List<StoredStream> chain = Streams.chain(repository, options.name(), options.series(), job);
            List<String> names = chain.stream().map(StoredStream::name).toList();
            job.phase("Checking " + String.join(", ", names), 0);
            ChainPlan plan = ChainPlan.of(chain, options.serverBin(), options.prepareOptions(), job);
            datadir.requireSpace(plan.neededBytes());
            String name = names.get(names.size() - 1);

            VendorPrograms programs = VendorPrograms.of(options.serverBin().orElse(null));
            if (options.verify()) {
                programs.require(plan.server().flavour(), "mysqld", "check the tables", job);
            }
            plan.omissions().forEach(job::emit);
            AtomicInteger verified = new AtomicInteger();
            if (!options.dryRun()) {
                datadir.build(work -> {
                    ChainPreparer preparer = new ChainPreparer(plan, job);
                    Path prepared = preparer.prepare(work);
                    preparer.lost().forEach(onLost);
                    verified.set(options.verify() ? verify(name, prepared, plan, programs, job) : 0);
                    return prepared;
                });
            }
            return new Result(
                    name,
                    options.datadir().toAbsolutePath(),
                    names,
                    plan.server().text(),
                    plan.serverOptions(),
                    Descriptions.binlog(plan.info()),
                    plan.neededBytes(),
                    verified.get(),
                    options.dryRun());
        }
    }

    private static int verify(String name, Path prepared, ChainPlan plan, VendorPrograms programs, Job job) {
        try (PrivateServer server =
                TableChecks.start(programs, plan.server().flavour(), prepared, plan.serverOptions(), job)) {
            TableChecks.Findings findings =
                    TableChecks.run(server, Runtime.getRuntime().availableProcessors(), job);
            if (!findings.faults().isEmpty()) {
                throw Failure.damaged(
                        Subject.STORAGE,
                        "Backup %s has %s. %s."
                                .formatted(
                                        name,
                                        Units.count(findings.faults().size(), "faulty table"),
                                        findings.faults().get(0)),
                        "Restore another backup, or leave out %s to get what this one has.".formatted(Option.VERIFY));
            }
            job.phase("Shutting the private server down", 0);
            server.shutDown();
            return findings.tables();
        }
    }
}
