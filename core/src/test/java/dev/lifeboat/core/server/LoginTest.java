package dev.lifeboat.core.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.vendor.ClientOptionFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a token goes, and whom a login has reached. */
class LoginTest {
    private static final Secret TOKEN = Secret.token(() -> new Secret("short-lived"));
    private static final Path NO_FILE = Path.of("unused");

    @Test
    void aTokenIsNotSentAsPlainTextWithoutTls() throws IOException {
        try (FileAskingServer server = new FileAskingServer(FileAskingServer.LOGIN, NO_FILE)) {
            assertThatThrownBy(() -> Server.connect(at(server), Job.silent()))
                    .hasMessageContaining("SSL connection required")
                    .hasMessageNotContaining("short-lived");
            assertThat(server.uploadsOnceIdle()).startsWith("asked;").doesNotContain("short-lived");
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, ssl-mode=REQUIRED", "MARIADB, ssl=1"})
    void aVendorsProgramIsToldToUseTlsForAToken(ServerVersion.Flavour program, String line) throws IOException {
        try (ClientOptionFile options =
                ClientOptionFile.write(ServerSettings.tcp("db.example", 3306, "user", TOKEN), program)) {
            String text = Files.readString(Path.of(options.argument().replace("--defaults-file=", "")));
            assertThat(text.replace("\"", "").lines()).contains(line);
        }
    }

    @Test
    void serversWithOneHostNameAreToldApart() throws IOException {
        try (FileAskingServer twins = new FileAskingServer("never", NO_FILE, List.of("one", "two"))) {
            assertThat(Server.allAt(at(twins), Job.silent())).containsOnlyKeys("A", "A #2");
        }
    }

    private static ServerSettings at(FileAskingServer server) {
        return ServerSettings.tcp("127.0.0.1", server.port(), "user", TOKEN);
    }
}
