package dev.lifeboat.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "binlog",
        description = "Archive binary logs, search them and fetch them.",
        subcommands = {BinlogArchiveCommand.class, BinlogSearchCommand.class, BinlogFetchCommand.class})
final class BinlogCommand {
    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;
}
