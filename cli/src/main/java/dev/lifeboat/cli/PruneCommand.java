package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.monitoring.Gauge;
import dev.lifeboat.core.operations.prune.Prune;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "prune", description = "Delete the backups that no retention rule keeps.")
final class PruneCommand extends Subcommand<Prune.Result> {
    @Option(names = "--keep-last", paramLabel = "N", description = "Keep the newest N of each series.")
    @Nullable
    Integer last;

    @Option(
            names = "--keep-daily",
            paramLabel = "N",
            description = "Keep one for each of the last N days (UTC) that have any.")
    @Nullable
    Integer daily;

    @Option(names = "--keep-weekly", paramLabel = "N", description = "The same for weeks, which start on Monday.")
    @Nullable
    Integer weekly;

    @Option(names = "--keep-monthly", paramLabel = "N", description = "The same for months.")
    @Nullable
    Integer monthly;

    @Option(names = "--keep-yearly", paramLabel = "N", description = "The same for years.")
    @Nullable
    Integer yearly;

    @Option(
            names = "--keep-binlogs",
            paramLabel = "TIME",
            description = "Keep binary logs for recovery this far back. Default: to the oldest kept backup.")
    @Nullable
    Duration binlogs;

    @Option(names = "--dry-run", description = "Show what would go, and delete nothing.")
    boolean dryRun;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    Prune.Result run(Job job) {
        Settings rules = Settings.NONE
                .with(Setting.KEEP_LAST, last)
                .with(Setting.KEEP_DAILY, daily)
                .with(Setting.KEEP_WEEKLY, weekly)
                .with(Setting.KEEP_MONTHLY, monthly)
                .with(Setting.KEEP_YEARLY, yearly)
                .with(Setting.KEEP_BINLOGS, binlogs)
                .over(profile.settings());
        return Prune.run(
                new Prune.Options(
                        repository.settings(job),
                        rules.retention(),
                        rules.get(Setting.KEEP_BINLOGS).orElse(null),
                        series.series().orElse(null),
                        dryRun),
                job);
    }

    @Override
    void print(Prune.Result result, PrintWriter out) {
        TextTable table = new TextTable("ACTION", "NAME", "SERIES", "FINISHED", "SIZE", "WHY").alignRight(4);
        for (Prune.Decision backup : result.backups()) {
            table.row(
                    backup.action().name().toLowerCase(Locale.ROOT),
                    backup.name(),
                    backup.series(),
                    Text.time(backup.finished()),
                    Units.size(backup.storedBytes()),
                    String.join(", ", backup.reasons()));
        }
        table.print(out);
        int segments = result.deletedBinlogSegments();
        out.printf(
                result.dryRun()
                        ? "Would delete %s (%s) and keep %s. Nothing was changed.%n"
                        : "Deleted %s (%s) and kept %s.%n",
                Units.count(result.count(Prune.Action.DELETE), "backup")
                        + (segments == 0 ? "" : " and " + Units.count(segments, "binary log segment")),
                Units.size(result.freedBytes()),
                Text.number(result.count(Prune.Action.KEEP)));
    }

    @Override
    Optional<Failure> verdict(Prune.Result result) {
        return result.verdict();
    }

    @Override
    List<Gauge> gauges(Prune.Result result) {
        return List.of(
                Gauge.of(
                        "prune_kept_backups", "How many backups the last prune kept.", result.count(Prune.Action.KEEP)),
                Gauge.of("prune_freed_bytes", "How much the last prune deleted.", result.freedBytes()));
    }
}
