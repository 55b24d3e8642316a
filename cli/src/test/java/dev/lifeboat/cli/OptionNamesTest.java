package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** The core names an option by its {@link Option}, so that each front end can put it in its own words. */
class OptionNamesTest {
    private static final Pattern COMMENT_OR_LITERAL = Pattern.compile(
            "(?s)//[^\n]*|/\\*.*?\\*/|\"\"\".*?\"\"\"|'(?:\\\\.|[^'\\\\])++'|\"(?:\\\\.|[^\"\\\\])*+\"");
    private static final Pattern FLAG = Pattern.compile("(?<![\\w=-])--[a-z][a-z0-9-]*");

    /** Where a message speaks of another program's flag that has the name of one of ours. */
    private static final Pattern OF_ANOTHER_PROGRAM =
            Pattern.compile("--version|no --incremental option|(that|its) --default-character-set");

    private final Set<String> flags = flagsOf(RootCommand.wholeModel(Host.system()));

    @Test
    void everyOptionIsAFlagOfTheCommandLine() {
        assertThat(Stream.of(Option.values()).map(Option::toString)).isSubsetOf(flags);
    }

    @Test
    void noMessageOfTheCoreSpellsAFlagOfOurs() throws IOException {
        List<String> messages = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of("../core/src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                // A literal without a space is an argument of another program.
                matches(COMMENT_OR_LITERAL, Files.readString(file))
                        .filter(text -> text.startsWith("\"") && text.contains(" "))
                        .forEach(text -> messages.add(file.getFileName() + ": " + text));
            }
        }

        assertThat(messages)
                .isNotEmpty()
                .filteredOn(
                        text -> matches(FLAG, OF_ANOTHER_PROGRAM.matcher(text).replaceAll(""))
                                .anyMatch(flags::contains))
                .isEmpty();
    }

    private static Stream<String> matches(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(MatchResult::group);
    }

    private static Set<String> flagsOf(CommandLine command) {
        Set<String> flags = new HashSet<>(command.getCommandSpec().optionsMap().keySet());
        flags.addAll(command.getCommandSpec().negatedOptionsMap().keySet());
        command.getSubcommands().forEach((name, subcommand) -> {
            // Its flags are Percona's.
            if (!name.equals("xbcloud")) {
                flags.addAll(flagsOf(subcommand));
            }
        });
        return flags;
    }
}
