package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(name = "show", description = "Show what one backup holds.")
final class ShowCommand extends Subcommand<String> {
    @Override
    String run(Job job) {
        throw Failure.failed("This command is not built yet.", "");
    }

    @Override
    void print(String result, PrintWriter out) {
        out.println(result);
    }
}
