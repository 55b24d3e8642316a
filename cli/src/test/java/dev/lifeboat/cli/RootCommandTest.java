package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
}
