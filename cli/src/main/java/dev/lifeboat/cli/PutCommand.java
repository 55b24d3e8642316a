package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.Put;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "put",
        description = "Store standard input, or a command's output, as a backup.",
        customSynopsis = "lifeboat put [OPTIONS] NAME [-- COMMAND...]")
final class PutCommand extends Subcommand<BackupSummary> {
    @Parameters(index = "0", paramLabel = "NAME", description = "The new backup's name.")
    String name = "";

    @Parameters(
            index = "1..*",
            paramLabel = "COMMAND",
            description = "After --: run this, and keep its output only if it exits 0.")
    List<String> command = new ArrayList<>();

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    SupersedeMixin supersede;

    @Mixin
    WritingMixin writing;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    BackupSummary run(Job job) {
        List<String> words = spec.commandLine().getParseResult().originalArgs();
        if (!command.isEmpty() && (!words.contains("--") || words.size() - words.indexOf("--") - 1 < command.size())) {
            throw Failure.usage(
                    "put takes one NAME, and '%s' follows it.".formatted(command.get(0)),
                    "Put -- before a command to run, or < before a file to store.");
        }
        InputStream input = command.isEmpty() ? Host.standardInput() : InputStream.nullInputStream();
        return Put.run(
                new Put.Options(supersede.over(repository.settings(job)), name, series.series(), command, input), job);
    }

    @Override
    void print(BackupSummary backup, PrintWriter out) {
        out.println(BackupText.stored(backup));
    }
}
