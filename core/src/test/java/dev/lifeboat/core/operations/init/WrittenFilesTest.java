package dev.lifeboat.core.operations.init;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jobs and the recovery sheet work away from the shell and the host in which they were written. */
class WrittenFilesTest {
    @TempDir
    Path folder;

    @Test
    void aRelativePathOfTheShellBecomesAbsolute() {
        cronJobs(Map.of("GOOGLE_APPLICATION_CREDENTIALS", "key.json")).write();

        assertThat(TextFiles.read(folder.resolve("lifeboat-nightly.cron")).lines())
                .contains("GOOGLE_APPLICATION_CREDENTIALS=\"%s\""
                        .formatted(Path.of("key.json").toAbsolutePath()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Xmx1g\n-Xss1m", "-Dname=\"a b\"", "-Dname=a\\%", "-Dhttps.proxyPassword=hush"})
    void aVariableThatCronWouldMisreadOrShowIsRefused(String value) {
        assertThatThrownBy(() -> cronJobs(Map.of("LIFEBOAT_JAVA_OPTS", value)))
                .isInstanceOfSatisfying(
                        Failure.class,
                        failure -> assertThat(failure.problem())
                                .contains("LIFEBOAT_JAVA_OPTS")
                                .doesNotContain("hush"));
    }

    @Test
    void theSheetGivesOnlyKeyOptionsThatTheServerKnows() {
        assertThat(sheet("8.4.2", "keyring_file_data", List.of()))
                .contains("has a keyring")
                .doesNotContain("file-key-management");
        assertThat(sheet("10.11.6-MariaDB", "file_key_management_filename", List.of("file_key_management_filekey")))
                .contains("-filename=\"$TABLE_KEYS\"", "-filekey=\"FILE:$TABLE_KEYS_PASSWORD\"")
                .contains("\nTABLE_KEYS=", "\nTABLE_KEYS_PASSWORD=");
    }

    private String sheet(String version, String keySetting, List<String> secrets) {
        Path file = new NewFiles(folder).writeSecret(version + ".toml", """
                [repositories.primary]
                location = "backups"

                [profiles.nightly]
                repository = "primary"
                """);
        ServerEnvironment source = new ServerEnvironment(
                version,
                List.of(new ServerEnvironment.ChangedSetting(keySetting, "/srv/keys", false)),
                Map.of(),
                secrets,
                Map.of(),
                List.of(),
                true,
                null,
                null,
                List.of());
        return RecoverySheet.of(Config.load(file, Map.of()), source, List.of(), false, Instant.EPOCH);
    }

    private ScheduledJobs cronJobs(Map<String, String> environment) {
        Init.Options options = new Init.Options(
                folder,
                ServerSettings.socket(folder.resolve("socket"), "root", new Secret("")),
                Settings.NONE,
                Optional.empty(),
                () -> false,
                Init.Scheduler.CRON,
                folder.resolve("lifeboat"),
                environment);
        return new ScheduledJobs(options, false, new NewFiles(folder));
    }
}
