package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

class RootCommandTest {
    private final TestHost host = new TestHost();

    @Test
    void everyCommandIsListedAndHasHelp() {
        assertThat(host.run("--help")).isZero();
        String overview = host.out();
        for (String name :
                RootCommand.wholeModel(Host.system()).getSubcommands().keySet()) {
            assertThat(overview).contains("\n  " + name + " ");
            assertThat(host.run(name, "--help")).as(name).isZero();
            assertThat(host.out()).contains("Usage: ", name);
        }
    }

    @Test
    void noArgumentsIsBadUsage() {
        assertThat(host.run()).isEqualTo(2);
        assertThat(host.err()).contains("Commands:");
    }

    @Test
    void misspelledCommandGetsASuggestion() throws IOException {
        assertThat(host.run("restor", "--json")).isEqualTo(2);
        assertThat(host.err()).contains("Unknown command 'restor'.", "Did you mean restore");
        assertThat(host.json().at("/error/kind").asText()).isEqualTo("usage");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"gui -phunter2", "backup --pasword=hunter2", "backup --pasword hunter2", "backup -p hunter2"})
    void mistypedPasswordIsNotRepeated(String line) {
        assertThat(host.run(line.split(" "))).isEqualTo(2);
        assertThat(host.err()).startsWith("Error: ").doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "backup --backup-option",
                "restore latest --prepare-option",
                "drill --prepare-option",
                "drill --server-option"
            })
    void anotherProgramsOptionMayBeSpelledLikeOurs(String line) {
        ParseResult parsed = RootCommand.wholeModel(Host.system())
                .parseArgs((line + "=--parallel=2").split(" "))
                .subcommand();
        List<String> passedOn = parsed.commandSpec()
                .findOption(line.substring(line.indexOf("--")))
                .getValue();
        assertThat(passedOn).containsExactly("--parallel=2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    restore                     | A backup's name, or latest.
                    restore latest --dryrun     | Did you mean --dry-run?
                    list s3://bucket/db1        | A repository goes after -r.
                    restore ./backups latest    | A repository goes after -r.
                    backup -r ./backups shop    | A schema goes after --database
                    restore latest --datadir=   | The path is empty.
                    """)
    void aSlipIsAnsweredWithWhatToType(String line, String answer) {
        assertThat(host.run(line.split(" "))).isEqualTo(2);
        assertThat(host.err()).contains(answer);
    }

    @Test
    void anEmptyListSaysWhereItLooked(@TempDir Path folder) {
        assertThat(host.run("list", "-r", folder.toString())).isZero();
        assertThat(host.out()).contains("No backups in " + folder);
    }

    @Test
    void helpDoesNotShuffleGroupsOfOptionsTogether() {
        RootCommand.wholeModel(Host.system())
                .getSubcommands()
                .forEach((name, command) -> assertThat(command.getCommandSpec().options().stream()
                                .map(OptionSpec::order)
                                .filter(order -> order >= 0))
                        .as(name)
                        .doesNotHaveDuplicates());
    }

    @Test
    void sharedOptionsMayComeBeforeTheCommand() {
        Arguments arguments = new Arguments(List.of("--profile", "list", "--json", "binlog", "archive", "--follow"));
        assertThat(arguments.command()).contains("binlog");
        assertThat(arguments.withCommandFirst(2))
                .containsExactly("binlog", "archive", "--profile", "list", "--json", "--follow");
    }

    @Test
    void flagsOfAProducerAreNotOurs() {
        assertThat(new Arguments(List.of("put", "a", "--", "tar", "--verbose")).has("--verbose"))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    bakup -r R -h db1           | Unknown command 'bakup'
                    bakup -h                    | Did you mean backup
                    bakup -V                    | Unknown command 'bakup'
                    --json bakup -hdb1          | Unknown command 'bakup'
                    -h db1 backup -r R          | Unknown command 'db1'
                    -r R -h db1                 | Unknown
                    binlog archiv -r R -h db1   | Unknown command 'archiv'
                    tuning revrt -h db1         | Unknown command 'revrt'
                    list -r R -h db1            | Unknown option '-h'
                    list -r -                   | standard input or output
                    backup -r - --no-defaults   | standard input or output
                    """)
    void aMistakeIsNeverAnsweredWithHelpAndExitZero(String line, String answer) {
        assertThat(host.run(line.split(" "))).isEqualTo(2);
        assertThat(host.err()).contains(answer);
    }
}
