package dev.lifeboat.gui.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.io.ShellWords;
import dev.lifeboat.core.operations.ListTables;
import java.io.IOException;
import java.util.List;
import java.util.Set;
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
    void aCopyGetsANameThatFitsAndIsFree() {
        String longest = "x".repeat(64);
        ObjectName table = new ObjectName("shop", "a=b");
        NewNames names = new NewNames(new Choice(List.of(longest), List.of(table), List.of()));

        names.suggest(new ListTables.Result(
                Set.of("shop", longest),
                Set.of(table, new ObjectName("shop", "a=b_restored"), new ObjectName(longest, "t"))));
        assertThat(names.renames())
                .containsExactly(longest + "=" + "x".repeat(55) + "_restored", "shop.`a=b`=shop.`a=b_restored_2`");
        names.entries().get(1).newName().set(" ");
        assertThatThrownBy(names::renames).hasMessageContaining("has no name");
    }

    @Test
    void whatWasDroppedKeepsItsOwnName() {
        ObjectName kept = new ObjectName("shop", "kept");
        NewNames names = new NewNames(
                new Choice(List.of("emptied"), List.of(new ObjectName("shop", "dropped"), kept), List.of()));

        names.suggest(new ListTables.Result(Set.of("shop", "emptied"), Set.of(kept)));
        assertThat(names.renames()).containsExactly("shop.kept=shop.kept_restored");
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
