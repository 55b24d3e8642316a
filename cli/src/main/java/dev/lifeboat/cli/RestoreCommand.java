package dev.lifeboat.cli;

import dev.lifeboat.cli.output.RestoreText;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.repository.RepositorySettings;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Restore a backup into a server or a data directory.")
final class RestoreCommand extends Subcommand<Restore.Result> {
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
    RowFilterMixin filter;

    @Mixin
    RestoreMixin restore;

    @Mixin
    ThreadsMixin threads;

    @Mixin
    MonitoringMixin monitoring;

    @Option(
            names = "--datadir",
            paramLabel = "DIR",
            order = 230,
            description = "Restore into a new data directory instead of a running server.")
    @Nullable
    Path datadir;

    @Option(
            names = "--until",
            paramLabel = "POINT",
            order = 229,
            description =
                    "Then replay archived binary logs: to just before a time with its zone or a transaction, or to the end.")
    @Nullable
    String until;

    @Mixin
    ServerBinMixin serverBin;

    @Mixin
    ServerOptionsMixin serverOptions;

    @Mixin
    WorkspaceMixin workspace;

    @Option(
            names = "--only",
            paramLabel = "KIND",
            split = ",",
            order = 209,
            description = "Restore no table, but the missing accounts, routines, views, triggers or events.")
    List<Only> only = new ArrayList<>();

    enum Only {
        ACCOUNTS(RestorePlan.Kind.ACCOUNT),
        ROUTINES(RestorePlan.Kind.ROUTINE),
        VIEWS(RestorePlan.Kind.VIEW),
        TRIGGERS(RestorePlan.Kind.TRIGGER),
        EVENTS(RestorePlan.Kind.EVENT);

        private final RestorePlan.Kind kind;

        Only(RestorePlan.Kind kind) {
            this.kind = kind;
        }
    }

    @Override
    Restore.Result run(Job job) {
        Optional<RecoveryTarget> point = Optional.ofNullable(until).map(RecoveryTarget::parse);
        if (point.isPresent() && !filter.flagsOnly().isEmpty()) {
            throw Failure.usage(
                    "Binary logs cannot be replayed onto tables that lack their rows.",
                    "Leave out --until, or --schema-only and --no-rows.");
        }
        RepositorySettings storage = repository.settings(job);
        Selection chosen = selection.flagsOnly().with(filter.flagsOnly());
        RestoreOptions how = restore.options(host())
                .only(only.stream().map(each -> each.kind).collect(Collectors.toSet()))
                .threads(threads.threads().orElse(0))
                .memory(storage.transfer().memory())
                .build();
        Restore.Into destination =
                datadir == null ? new Restore.IntoServer(server.server(job)) : new Restore.IntoDatadir(datadir);
        return Restore.run(
                new Restore.Options(
                        storage,
                        name,
                        series.series(),
                        chosen,
                        destination,
                        how,
                        point,
                        serverBin.folder(),
                        workspace.prepareOptions,
                        serverOptions.options(),
                        restore.dryRun,
                        workspace.workspace().folder()),
                plan -> RestoreText.announce(plan, job),
                job);
    }

    @Override
    Optional<Failure> verdict(Restore.Result result) {
        return Optional.ofNullable(result.restored().logical())
                .flatMap(logical -> logical.plan().refusal());
    }

    @Override
    Output output() {
        return restore.dryRun ? Output.ANSWER : Output.SUMMARY;
    }

    @Override
    void print(Restore.Result result, PrintWriter out) {
        PrivateRecovery.Plan privateServer = result.privateServer();
        if (privateServer != null && restore.dryRun) {
            out.println(privateServer.describe());
        }
        Optional.ofNullable(result.restored().physical()).ifPresent(physical -> BackupText.restored(physical, out));
        Optional.ofNullable(result.restored().logical())
                .ifPresent(logical -> RestoreText.outcome(logical.plan(), logical.report(), out));
        Optional.ofNullable(result.restored().replay()).ifPresent(replay -> print(replay, privateServer == null, out));
    }

    private void print(ReplayPlan.Summary replay, boolean onTarget, PrintWriter out) {
        Instant last = replay.lastCommit();
        out.printf(
                "%s %s from the binary logs%s.%n",
                restore.dryRun ? "Would replay" : "Replayed",
                Units.count(replay.transactions(), "transaction"),
                last == null ? "" : ", the last of " + last);
        if (replay.skipped() > 0) {
            out.printf(
                    "Not needed, as they concern other schemas or accounts: %s.%n",
                    Units.count(replay.skipped(), "transaction"));
        }
        if (onTarget && !replay.gtidPosition().isEmpty()) {
            out.printf("A replica of this data starts from the GTID position %s.%n", replay.gtidPosition());
        }
        if (replay.stopsBefore() != null) {
            out.printf("The first left out is %s.%n", replay.stopsBefore());
        }
    }
}
