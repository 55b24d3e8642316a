package dev.lifeboat.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "binlog",
        description = "Archive binary logs, for recovery to a point in time.",
        subcommands = BinlogArchiveCommand.class)
final class BinlogCommand {
    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;
}
