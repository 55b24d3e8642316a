package dev.lifeboat.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "tuning",
        description = "Undo the tuning of an interrupted restore.",
        subcommands = TuningRevertCommand.class)
final class TuningCommand {
    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;
}
