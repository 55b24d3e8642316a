package dev.lifeboat.gui.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.gui.connections.Connection;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ModeTest {
    @Test
    void theJournalGoesWhereTheCommandLineLooksForIt() {
        Connection server = new Connection(
                Group.SERVERS, "main", Settings.NONE, Path.of("lifeboat.toml"), Map.of("XDG_STATE_HOME", "/state"));

        assertThat(Request.Mode.planning(false).options(server).build().stateFolder())
                .isEqualTo(Path.of("/state/lifeboat"));
    }
}
