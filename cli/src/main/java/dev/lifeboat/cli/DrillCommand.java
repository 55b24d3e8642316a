package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(name = "drill", description = "Prove a backup by restoring it into a throw-away server.")
final class DrillCommand extends Subcommand<String> {
    @Override
    String run(Job job) {
        throw Failure.failed("This command is not built yet.", "");
    }

    @Override
    void print(String result, PrintWriter out) {
        out.println(result);
    }
}
