package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ReferenceTest {
    @Test
    void theManualHasTodaysCommands() {
        assertThat(Path.of("../docs/commands.md"))
                .as("The reference is stale. Run ./dev docs")
                .hasContent(Reference.markdown());
    }
}
