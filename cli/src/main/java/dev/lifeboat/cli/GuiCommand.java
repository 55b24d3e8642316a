package dev.lifeboat.cli;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.gui.Desktop;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;

@Command(name = "gui", description = "Open the desktop app.")
final class GuiCommand extends Subcommand<GuiCommand.Closed> {
    /** {@code config} is the file in which the app kept its connections. */
    record Closed(Path config) {}

    @Override
    Closed run(Job job) {
        Path file = profile.file();
        Desktop.open(file, host().environment(), job);
        return new Closed(file);
    }

    @Override
    void print(Closed result, PrintWriter out) {
        // The window has said it all.
    }
}
