package dev.lifeboat.cli;

import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Check;
import dev.lifeboat.core.operations.monitoring.Gauge;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Fail, with exit 4, if the newest backup, drill or binary log is too old.")
final class CheckCommand extends Subcommand<Check.Result> {
    @Mixin
    AgeLimitsMixin ages;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    Check.Result run(Job job) {
        Settings limits = ages.settings();
        return Check.run(
                new Check.Options(
                        repository.settings(job),
                        series.series().orElse(null),
                        limits.get(Setting.MAX_AGE).orElse(null),
                        limits.get(Setting.MAX_DRILL_AGE).orElse(null),
                        limits.get(Setting.MAX_BINLOG_AGE).orElse(null)),
                job);
    }

    @Override
    void print(Check.Result result, PrintWriter out) {
        TextTable table = new TextTable("STATUS", "SERIES", "CHECK", "NEWEST", "AGE", "LIMIT");
        for (Check.Finding finding : result.findings()) {
            table.row(
                    finding.problem() == null ? "ok" : "FAILED",
                    finding.series(),
                    word(finding)
                            + (finding.replayProven() == null
                                    ? ""
                                    : finding.replayProven() ? ", with replay" : ", no replay"),
                    finding.name(),
                    finding.age() == null ? null : Units.duration(finding.age()),
                    Units.duration(finding.limit()));
        }
        table.print(out);
    }

    @Override
    Optional<Failure> verdict(Check.Result result) {
        return result.verdict();
    }

    @Override
    List<Gauge> gauges(Check.Result result) {
        List<Gauge> gauges = new ArrayList<>();
        for (Check.Finding finding : result.findings()) {
            long time = finding.time() == null ? 0 : finding.time().getEpochSecond();
            String subject = word(finding);
            Stream.of(
                            Gauge.of(
                                    "newest_" + subject + "_timestamp_seconds",
                                    "The time of the newest " + subject + ", or 0 if there is none.",
                                    time),
                            Gauge.of(
                                    subject + "_ok",
                                    "1 if the newest " + subject + " passed the check.",
                                    finding.problem() == null ? 1 : 0))
                    .forEach(gauge -> gauges.add(gauge.labelled("checked_series", finding.series())));
        }
        return gauges;
    }

    private static String word(Check.Finding finding) {
        return finding.subject().name().toLowerCase(Locale.ROOT);
    }
}
