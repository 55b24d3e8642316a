package dev.lifeboat.cli;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.gui.Desktop;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "gui", description = "Open the desktop app.")
final class GuiCommand extends Subcommand<GuiCommand.Closed> {
    /** {@code config} is the file in which the app kept its connections. */
    record Closed(Path config) {}

    @Option(names = "--config", paramLabel = "FILE", description = "The TOML file of connections (or LIFEBOAT_CONFIG).")
    @Nullable
    Path config;

    @Override
    Closed run(Job job) {
        Path file = config != null ? config : Config.defaultFile(host().environment());
        Desktop.open(file, host().environment(), job);
        return new Closed(file);
    }

    @Override
    void print(Closed result, PrintWriter out) {
        // The window has said it all.
    }
}
