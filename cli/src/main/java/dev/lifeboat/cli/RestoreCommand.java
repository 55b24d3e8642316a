package dev.lifeboat.cli;

import dev.lifeboat.cli.output.RestoreText;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.DatadirRestore;
import dev.lifeboat.core.operations.PhysicalRestore;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.restore.RestorePlan;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Restore a backup into a server or a data directory.")
final class RestoreCommand extends Subcommand<Object> {
    @Parameters(paramLabel = "NAME", description = "A backup's name, or latest.")
    String name = "";

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    IdentityMixin identity;

    @Mixin
    ServerMixin server;

    @Mixin
    SelectionMixin selection;

    @Mixin
    RestoreMixin restore;

    @Mixin
    ThreadsMixin threads;

    @Mixin
    MonitoringMixin monitoring;

    @Option(
            names = "--datadir",
            paramLabel = "DIR",
            order = 330,
            description = "Restore into a new data directory instead of a running server.")
    @Nullable
    Path datadir;

    @Option(
            names = "--prepare-option",
            paramLabel = "OPTION",
            parameterConsumer = PhysicalMixin.PassedOn.class,
            order = 331,
            description = "Physical: pass this on to xtrabackup or mariabackup --prepare.")
    List<String> prepareOptions = new ArrayList<>();

    @Mixin
    ServerBinMixin serverBin;

    @Override
    Object run(Job job) {
        RepositorySettings storage = repository.settings(job);
        Selection chosen = selection.flagsOnly();
        Path folder = datadir;
        if (folder != null && PhysicalRestore.handles(storage, name, series.series(), job)) {
            if (!chosen.isEverything() || !restore.renames.isEmpty()) {
                throw Failure.usage("A physical backup is restored whole.", "Leave out the selection and --rename.");
            }
            return PhysicalRestore.run(
                    new PhysicalRestore.Options(
                            storage, name, series.series(), folder, serverBin.folder(), prepareOptions, restore.dryRun),
                    job);
        }
        RestoreOptions how = restore.options(host())
                .threads(threads.threads().orElse(0))
                .memory(storage.transfer().memory())
                .build();
        Consumer<RestorePlan> announce = plan -> RestoreText.announce(plan, job);
        if (folder != null) {
            DatadirRestore.Options options =
                    new DatadirRestore.Options(storage, name, series.series(), chosen, folder, serverBin.folder(), how);
            return restore.dryRun ? DatadirRestore.plan(options, job) : DatadirRestore.run(options, announce, job);
        }
        Restore.Options options = new Restore.Options(storage, name, series.series(), chosen, server.server(job), how);
        return restore.dryRun ? Restore.plan(options, job) : Restore.run(options, announce, job);
    }

    @Override
    Optional<Failure> verdict(Object result) {
        return result instanceof Restore.Result logical ? logical.plan().refusal() : Optional.empty();
    }

    @Override
    Output output() {
        return restore.dryRun ? Output.ANSWER : Output.SUMMARY;
    }

    @Override
    void print(Object result, PrintWriter out) {
        if (result instanceof PhysicalRestore.Result physical) {
            BackupText.restored(physical, out);
        } else if (result instanceof Restore.Result logical) {
            RestoreText.outcome(logical.plan(), logical.report(), out);
        }
    }
}
