package dev.lifeboat.cli;

import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Status;
import dev.lifeboat.core.operations.monitoring.Gauge;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show every series below a location or in the profiles. Exit 4 if any is unhealthy.")
final class StatusCommand extends Subcommand<List<Status.Line>> {
    @Option(names = "--all-profiles", description = "Every profile of the configuration, with each host that it lists.")
    boolean allProfiles;

    @Mixin
    AgeLimitsMixin ages;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    List<Status.Line> run(Job job) {
        if (allProfiles && (repository.repo != null || series.series != null)) {
            throw Failure.usage(
                    "With --all-profiles, each profile names its own repository and series.",
                    "Leave out -r and --series, or --all-profiles.");
        }
        boolean byProfile = repository.repo == null ? profile.name().isPresent() : profile.name != null;
        if (!allProfiles && !byProfile) {
            Settings settings = withFlags(profile.settings().with(Setting.HOSTS, null));
            return Status.below(
                    settings.repository(host().environment(), job), series.series, Status.limits(settings), job);
        }
        Config config = profile.config();
        Map<String, Settings> profiles = new LinkedHashMap<>();
        for (String name : allProfiles
                ? config.entries(Group.PROFILES).keySet()
                : Set.of(profile.name().orElseThrow())) {
            profiles.putAll(config.eachHostOf(name));
        }
        profiles.replaceAll((name, settings) -> withFlags(Environment.over(settings, host().environment())));
        return Status.ofProfiles(profiles, host().environment(), job);
    }

    private Settings withFlags(Settings lower) {
        return series.over(ages.over(repository.over(lower.with(Setting.RETRIES, Status.RETRIES))));
    }

    @Override
    void print(List<Status.Line> lines, PrintWriter out) {
        TextTable table = new TextTable(
                        "STATUS", "REPOSITORY", "SERIES", "NEWEST", "AGE", "PROVEN", "RECOVERS TO", "SIZE", "PROBLEM")
                .alignRight(7);
        Instant now = host().clock().instant();
        for (Status.Line line : lines) {
            Instant last = line.lastBackup();
            table.row(
                    !line.healthy() ? "FAILED" : line.omissions().isEmpty() ? "ok" : "inexact",
                    line.repository(),
                    line.series().isEmpty() ? null : line.series(),
                    line.newest(),
                    last == null || last.isAfter(now) ? null : Units.duration(Duration.between(last, now)),
                    BackupText.time(line.lastProven()),
                    BackupText.time(line.recoverableUntil() == null ? last : line.recoverableUntil()),
                    Units.size(line.storedBytes()),
                    Stream.concat(
                                    line.problems().stream(),
                                    line.omissions().stream()
                                            .map(omission -> omission.object() + ": " + omission.reason()))
                            .collect(Collectors.joining(" ")));
        }
        table.print(out);
    }

    @Override
    Optional<Failure> verdict(List<Status.Line> lines) {
        return Status.verdict(lines);
    }

    @Override
    List<Gauge> gauges(List<Status.Line> lines) {
        return lines.stream()
                .flatMap(line -> Stream.of(
                                Gauge.of("status_healthy", "1 if the series is healthy.", line.healthy() ? 1 : 0),
                                time("backup", "When its newest backup finished", line.lastBackup()),
                                time("proven", "When it last passed a drill", line.lastProven()),
                                time("recoverable", "How far its archived binary logs reach", line.recoverableUntil()),
                                Gauge.of("status_stored_bytes", "The size of its backups.", line.storedBytes()))
                        .map(gauge -> gauge.labelled("repository", line.repository())
                                .labelled("checked_series", line.series())
                                .labelled("checked_profile", Objects.requireNonNullElse(line.profile(), ""))))
                .toList();
    }

    private static Gauge time(String name, String help, @Nullable Instant time) {
        return Gauge.of(
                "status_" + name + "_timestamp_seconds", help + ", or 0.", time == null ? 0 : time.getEpochSecond());
    }
}
