package dev.lifeboat.cli;

import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.drill.Assertion;
import dev.lifeboat.core.operations.drill.Drill;
import dev.lifeboat.core.operations.monitoring.Gauge;
import dev.lifeboat.core.repository.Layout;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "drill", description = "Prove a backup by restoring it into a throw-away server.")
final class DrillCommand extends Subcommand<Drill.Result> {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "A backup. Default: latest.")
    String name = Layout.LATEST;

    @Option(
            names = "--assert",
            paramLabel = "SQL",
            description =
                    "A query that must come out true, such as 'SELECT COUNT(*) > 0 FROM shop.orders'. Repeatable.")
    @Nullable
    List<String> assertions;

    @Mixin
    WorkspaceMixin workspace;

    @Option(
            names = "--until",
            paramLabel = "POINT",
            description = "How far to replay the archived binary logs. Default: to their end, if there are any.")
    @Nullable
    String until;

    @Option(names = "--no-replay", description = "Drill the backup alone.")
    boolean noReplay;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    IdentityMixin identity;

    @Mixin
    ServerBinMixin serverBin;

    @Mixin
    ServerOptionsMixin serverOptions;

    @Mixin
    ThreadsMixin threads;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    Drill.Result run(Job job) {
        if (noReplay && until != null) {
            throw Failure.usage("--no-replay contradicts --until.", "Leave out one or the other.");
        }
        Settings given = Settings.NONE.with(Setting.ASSERTIONS, assertions).over(profile.settings());

        return Drill.run(
                new Drill.Options(
                        repository.settings(job),
                        name,
                        series.series(),
                        serverBin.folder(),
                        workspace.workspace().folder(),
                        threads.threads(),
                        given.list(Setting.ASSERTIONS),
                        serverOptions.options(),
                        workspace.prepareOptions,
                        Optional.ofNullable(until).map(RecoveryTarget::parse),
                        !noReplay),
                job);
    }

    @Override
    void print(Drill.Result result, PrintWriter out) {
        out.printf(
                "Restored %s into %s. Recovery time: %s.%n",
                result.name(), result.serverVersion(), Units.duration(result.recoveryTime()));
        Long rows = result.rows();
        if (rows != null) {
            out.printf(
                    "Compared %s and %s with their digests.%n",
                    Units.count(result.tables(), "table"), Units.count(rows, "row"));
        } else {
            out.printf(
                    "Checked %s and found %s.%n",
                    Units.count(result.tables(), "table"),
                    Units.count(result.faults().size(), "fault"));
        }
        out.printf(
                "Checked %s%s.%n",
                Units.count(result.storedObjects(), "stored object"),
                result.accounts()
                        ? ", with the backup's accounts"
                        : ". The backup holds no accounts, so definers were not checked");
        ReplayPlan.Summary replay = result.replay();
        out.println(
                replay == null
                        ? "No binary logs were replayed: %s.".formatted(result.notReplayed())
                        : "Replayed %s, up to %s."
                                .formatted(Units.count(replay.transactions(), "transaction"), replay.target()));
        result.faults().forEach(fault -> out.println("FAILED  " + fault));
        for (Assertion assertion : result.assertions()) {
            out.println(
                    assertion.problem() == null
                            ? "ok      " + assertion.sql()
                            : "FAILED  " + assertion.sql() + ": " + assertion.problem());
        }
        out.println(
                result.recorded()
                        ? (result.replayProven()
                                ? "The backup is recorded as proven, and so is the replay."
                                : "The backup is recorded as proven.")
                        : "The backup is not recorded as proven.");
    }

    @Override
    Optional<Failure> verdict(Drill.Result result) {
        return result.verdict();
    }

    @Override
    List<Gauge> gauges(Drill.Result result) {
        return List.of(Gauge.seconds(
                "drill_recovery_seconds", "The recovery time that the last drill measured.", result.recoveryTime()));
    }
}
