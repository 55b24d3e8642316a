package dev.lifeboat.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "xbcloud",
        description = "Stand in for Percona's xbcloud, with its flags and object layout.",
        exitCodeOnInvalidInput = 1)
final class XbcloudCommand implements Callable<Integer> {
    @ParentCommand
    RootCommand root;

    @Override
    public Integer call() {
        root.host().err().println("This command is not built yet.");
        return ExitCode.FAILED;
    }
}
