package dev.lifeboat.gui.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.io.ShellWords;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A name stays the same text from the tick, through the options, to the shell. */
class NamesTest {
    @Test
    void aTickedNameIsNoPattern() {
        Selection selection = new Choice(List.of("a*"), List.of(new ObjectName("b.c", "t*")), List.of()).selection();

        assertThat(selection.includesSchema("a*")).isTrue();
        assertThat(selection.includesSchema("ab")).isFalse();
        assertThat(selection.includes(new ObjectName("b.c", "t*"))).isTrue();
        assertThat(selection.includes(new ObjectName("b.c", "tt"))).isFalse();
    }

    @Test
    void aCopyStartsWithNamesThatFitAndDiffer() {
        String longest = "x".repeat(64);
        NewNames names = new NewNames(new Choice(List.of(longest), List.of(new ObjectName("shop", "a=b")), List.of()));

        assertThat(names.renames())
                .containsExactly(longest + "=" + "x".repeat(55) + "_restored", "shop.`a=b`=shop.`a=b_restored`");
        names.entries().get(1).newName().set(" a=b ");
        assertThatThrownBy(names::renames).hasMessageContaining("has no new name");
    }

    @Test
    void aShellReadsTheCommandBackAsTheSameWords() throws IOException {
        List<String> words = List.of("it's", "$(false)", "a b", "*", "`t`", "~", "=x", "", "shop=copy", "größe");
        Process shell = new ProcessBuilder("sh").start();
        try (var script = shell.getOutputStream()) {
            script.write(("printf '%s\\n' " + ShellWords.join(words)).getBytes(UTF_8));
        }

        assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8).lines())
                .containsExactlyElementsOf(words);
    }
}
