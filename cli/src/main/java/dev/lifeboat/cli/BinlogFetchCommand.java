package dev.lifeboat.cli;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.FetchBinlogs;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "fetch", description = "Write archived binary logs as files that mysqlbinlog reads.")
final class BinlogFetchCommand extends Subcommand<FetchBinlogs.Result> {
    @Mixin
    TimeRangeMixin time;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "DIR",
            required = true,
            order = 3,
            description = "A new or empty folder.")
    Path folder = Path.of("");

    @Mixin
    RepositoryMixin repository;

    @Mixin
    IdentityMixin identity;

    @Override
    FetchBinlogs.Result run(Job job) {
        return FetchBinlogs.run(new FetchBinlogs.Options(repository.settings(job), time.range(job), folder), job);
    }

    @Override
    void print(FetchBinlogs.Result result, PrintWriter out) {
        result.files().forEach(file -> out.println(result.output().resolve(file)));
        out.printf("Fetched %s, %s.%n", Units.count(result.files().size(), "file"), Units.size(result.bytes()));
    }
}
