package dev.lifeboat.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.codegen.docgen.manpage.ManPageGenerator;

/** Writes what is generated from the commands' definitions into a folder: man pages, completion and the reference. */
public final class Reference {
    /** picocli's script for bash. zsh loads it at the first Tab, which it must answer too, and without its aliases. */
    private static final String ZSH = """
            #compdef lifeboat
            %s
            function compopt { :; }
            _bash_complete -o default -F _complete_lifeboat
            """;

    private Reference() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        CommandLine model = RootCommand.wholeModel(Host.system());
        ManPageGenerator.generateManPage(folder.toFile(), null, new boolean[0], true, model.getCommandSpec());
        String completion = AutoComplete.bash("lifeboat", model);
        Files.writeString(folder.resolve("lifeboat.bash"), completion);
        Files.writeString(folder.resolve("lifeboat.zsh"), ZSH.formatted(completion));
        Files.writeString(folder.resolve("commands.md"), markdown());
    }

    static String markdown() {
        return "# Command reference\n\nThis page is each command's `--help`. `./dev docs` writes it.\n"
                + withSubcommands(RootCommand.wholeModel(Host.system()))
                        .map(command -> "\n## %s\n\n```text\n%s\n```\n"
                                .formatted(
                                        command.getCommandSpec().qualifiedName(),
                                        command.getUsageMessage().stripTrailing()))
                        .collect(Collectors.joining());
    }

    private static Stream<CommandLine> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command),
                command.getSubcommands().values().stream()
                        .distinct()
                        .filter(subcommand -> !subcommand.getCommandName().equals("help"))
                        .flatMap(Reference::withSubcommands));
    }
}
