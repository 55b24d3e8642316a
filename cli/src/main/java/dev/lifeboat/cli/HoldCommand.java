package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.HoldBackup;
import dev.lifeboat.core.repository.Holds;
import java.io.PrintWriter;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "hold", description = "Keep a backup and its parents from prune and delete.")
final class HoldCommand extends Subcommand<HoldBackup.Result> {
    @Parameters(paramLabel = "NAME", description = "A backup's name, or latest.")
    String name = "";

    @Option(
            names = "--until",
            paramLabel = "DATE",
            description =
                    "Through this day in UTC, to a time with its zone, or for a time such as 90d. Default: until it is released.")
    @Nullable
    String until;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Shown by list and prune. It is not encrypted.")
    @Nullable
    String reason;

    @Option(names = "--release", description = "End every hold on the backup.")
    boolean release;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Override
    HoldBackup.Result run(Job job) {
        if (release && (until != null || reason != null)) {
            throw Failure.usage("--release takes no --until or --reason.", "Leave those out.");
        }
        Instant end =
                until == null ? null : HoldBackup.parseEnd(until, job.clock().instant());
        return HoldBackup.run(
                new HoldBackup.Options(
                        repository.settings(job), name, series.series(), release ? null : new Holds.Hold(end, reason)),
                job);
    }

    @Override
    void print(HoldBackup.Result result, PrintWriter out) {
        if (release) {
            out.printf(result.released() == 0 ? "%s was not held.%n" : "Released %s.%n", result.name());
        }
        result.holds().forEach(hold -> out.printf("%s is %s.%n", result.name(), hold));
        if (!result.parents().isEmpty()) {
            out.printf("Its parents stay with it: %s.%n", String.join(", ", result.parents()));
        }
    }
}
