package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Lifeboat;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The desktop app. Its tests are one class because they share a server, and because two at once would share a mouse. */
class DesktopIT {
    @BeforeAll
    static void start() {
        ShopCase.startServer();
    }

    @AfterAll
    static void stop() {
        ShopCase.server.close();
    }

    @Nested
    class Accidents extends AccidentCases {}

    @Nested
    class Backups extends BackupCases {}

    @Nested
    class Restores extends RestoreCases {}

    @Nested
    class Imports extends ImportCases {}

    @Nested
    class SettingUp extends SetupCases {}

    @Test
    @EnabledOnOs(OS.LINUX)
    void withoutADisplayTheCommandSaysWhatIsMissing() {
        assertThat(Lifeboat.run("gui").expectExit(2).stderr()).contains("DISPLAY is not set", "lifeboat restore");
    }
}
