package dev.lifeboat.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.Tls;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigEditorTest {
    private static final String FILE = """
            # Written by hand.
            [servers.main]   # production
              host = 'db#1'  # the primary
              ssl-ca = "ca.pem"
              password-command = [
                "pass",  # the team's store
                "db",
              ]

            # Tonight.
            [profiles.nightly]
            server = "main"
            """;

    private Path file;
    private ConfigEditor editor;

    @BeforeEach
    void createEditor(@TempDir Path folder) {
        file = folder.resolve("lifeboat.toml");
        editor = new ConfigEditor(file, Map.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void changingAnEntryTouchesOnlyTheLinesThatChange(String lineEnding) throws IOException {
        Files.writeString(file, FILE.replace("\n", lineEnding));
        Settings main = Config.load(file, Map.of()).entry(Group.SERVERS, "main");
        editor.saveServer(
                "main", main.with(Setting.HOST, "db2").with(Setting.PASSWORD, new SecretSource.Variable("PW")));
        assertThat(Files.readString(file)).isEqualTo("""
                # Written by hand.
                [servers.main]   # production
                  host = "db2"  # the primary
                  ssl-ca = "ca.pem"
                password-env = "PW"

                # Tonight.
                [profiles.nightly]
                server = "main"
                """.replace("\n", lineEnding));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "a.b c", "\"]\n[x", "it's \\ café 🛟"})
    void anyNameAndValueReadBack(String text) throws IOException {
        Files.writeString(file, FILE);
        Settings server = Settings.NONE
                .with(Setting.USER, text)
                .with(Setting.PORT, 3307)
                .with(Setting.SSL_MODE, Tls.Mode.VERIFY_CA);
        editor.saveServer(text, server);
        assertThat(Config.load(file, Map.of()).entry(Group.SERVERS, text)).isEqualTo(server);
        editor.remove(Group.SERVERS, text);
        assertThat(Files.readString(file).strip()).isEqualTo(FILE.strip());
    }

    @Test
    void newFileIsPrivateAndHoldsNoTypedSecret() throws IOException {
        Path nested = file.resolveSibling("new/lifeboat.toml");
        new ConfigEditor(nested, Map.of())
                .saveRepository(
                        "offsite",
                        Settings.NONE
                                .with(Setting.LOCATION, Location.parse("s3://bucket/db"))
                                .with(
                                        Setting.secretOf(S3Provider.SECRET_KEY),
                                        new SecretSource.Given(new Secret("hunter2"))));
        assertThat(nested).hasContent("[repositories.offsite]\nlocation = \"s3://bucket/db\"");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(nested)))
                .isEqualTo("rw-------");
    }

    @Test
    void refusalsLeaveTheFileAlone() throws IOException {
        String text = "servers = { main = { host = \"db1\" } }\n[profiles.nightly]\nserver = \"main\"\n";
        Files.writeString(file, text);
        assertThatThrownBy(() -> editor.remove(Group.SERVERS, "main")).hasMessageContaining("'nightly' uses");
        assertThatThrownBy(() -> editor.saveServer("main", Settings.NONE))
                .hasMessageContaining("cannot be edited safely");
        assertThatThrownBy(() -> editor.saveRepository("empty", Settings.NONE)).hasMessageContaining("no location");
        assertThat(file).hasContent(text);
    }
}
