package dev.lifeboat.cli;

import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.replay.TimeText;
import dev.lifeboat.core.job.Job;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A stretch of the archived binary logs. */
final class TimeRangeMixin {
    @Option(
            names = "--since",
            paramLabel = "TIME",
            order = 1,
            description =
                    "From this time on, such as '2026-03-01 14:00', or 2h for two hours ago. Without a zone, it is local.")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "TIME", order = 2, description = "Up to just before this time.")
    @Nullable
    String until;

    TimeRange range(Job job) {
        return new TimeRange(
                since == null ? Instant.MIN : TimeText.parseLeniently(since, ZoneId.systemDefault(), job),
                until == null || until.equalsIgnoreCase("end")
                        ? Instant.MAX
                        : TimeText.parseLeniently(until, ZoneId.systemDefault(), job));
    }
}
