package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Runs docs/tutorial.md in one shell, and compares what each step prints with what the page shows below it. */
class TutorialIT {
    /** A block of commands, and the block of output that may follow it directly. */
    private static final Pattern STEP = Pattern.compile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?");

    private static final String END_OF_STEP = "-- end of step --";

    /** A step that fails must not leave the page's server running. */
    private static final String STOP_SERVER = "trap 'for job in $(jobs -p); do kill -9 \"$job\"; done' EXIT\n";

    @Test
    void everyStepPrintsWhatThePageShows() throws IOException {
        List<MatchResult> steps = STEP.matcher(Files.readString(Tools.ROOT.resolve("docs/tutorial.md")))
                .results()
                .toList();
        assertThat(steps).anyMatch(step -> step.group(1).contains("--apply") && step.group(2) != null);
        Path home = Scratch.folder().toRealPath();

        String printed = Command.shell(steps.stream()
                        .map(step -> step.group(1) + "echo '" + END_OF_STEP + "'\n")
                        .collect(Collectors.joining("", STOP_SERVER, "")))
                .in(home)
                .env("HOME", home)
                .succeed()
                .stdout();

        String[] outputs = printed.replace(home.toString(), "/home/you").split(END_OF_STEP + "\n", -1);
        assertThat(outputs).hasSize(steps.size() + 1);
        for (int i = 0; i < steps.size(); i++) {
            String shown = Objects.requireNonNullElse(steps.get(i).group(2), "");
            assertThat(withoutTimes(outputs[i].stripTrailing()))
                    .as("step %d", i + 1)
                    .isEqualTo(withoutTimes(shown.stripTrailing()));
        }
        assertThat(home.resolve("tutorial")).doesNotExist();
    }

    /** A backup's name is its time, too. */
    private static String withoutTimes(String output) {
        return output.replaceAll("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\dZ|\\d{8}-\\d{6}", "TIME");
    }
}
