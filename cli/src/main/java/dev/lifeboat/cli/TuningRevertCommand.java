package dev.lifeboat.cli;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.operations.Restore;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "revert", description = "Put back the settings that an interrupted restore left changed.")
final class TuningRevertCommand extends Subcommand<TuningRevertCommand.Result> {
    record Result(List<SettingChange> reverted) {}

    @Mixin
    ServerMixin server;

    @Override
    Result run(Job job) {
        return new Result(Restore.revertTuning(server.server(job), job));
    }

    @Override
    void print(Result result, PrintWriter out) {
        if (result.reverted().isEmpty()) {
            out.println("No restore has left a setting changed.");
        }
        result.reverted().forEach(change -> out.printf("%s is %s again.%n", change.name(), change.original()));
    }
}
