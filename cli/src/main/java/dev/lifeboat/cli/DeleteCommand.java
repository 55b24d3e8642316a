package dev.lifeboat.cli;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Delete;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "delete", description = "Delete one backup.")
final class DeleteCommand extends Subcommand<Delete.Result> {
    @Parameters(paramLabel = "NAME", description = "The backup's name.")
    String name = "";

    @Mixin
    RepositoryMixin repository;

    @Override
    Delete.Result run(Job job) {
        return Delete.run(new Delete.Options(repository.settings(job), name), job);
    }

    @Override
    void print(Delete.Result result, PrintWriter out) {
        out.printf("Deleted %s, which freed %s.%n", result.name(), Units.size(result.freedBytes()));
    }
}
