package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.operations.Xbcloud;
import dev.lifeboat.core.storage.StorageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XbcloudSettingsTest {
    @Test
    void flagsBeatTheOptionGroupWhichBeatsTheEnvironment(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("my.cnf"), """
                [client]
                password=other
                [xbcloud]
                storage=S3
                s3-bucket=from-file
                s3_region=from-file
                md5
                insecure
                header=A: 1
                """);
        Xbcloud.Options options = options(
                Map.of(
                        "S3_DEFAULT_REGION",
                        "from-env",
                        "AWS_ENDPOINT",
                        "second",
                        "ENDPOINT",
                        "third",
                        "S3_ACCESS_KEY_ID",
                        "first",
                        "AWS_ACCESS_KEY_ID",
                        "second",
                        "SECRET_ACCESS_KEY",
                        "secret",
                        "SESSION_TOKEN",
                        "googles"),
                "-c",
                file.toString(),
                "get",
                "--s3-bucket",
                "from-flag",
                "--loose-what=1",
                "--header=B:2",
                "--max-backoff=1500",
                "--timeout=7",
                "a/b/",
                "db/t.ibd");

        assertThat(options.storage().location()).hasToString("s3://from-flag");
        assertThat(options.storage().region()).isEqualTo("from-file");
        assertThat(options.storage().endpoint()).hasToString("https://second");
        assertThat(options.storage().credentials())
                .isEqualTo(new StorageSettings.Credentials("first", new Secret("secret"), null));
        assertThat(options.storage().headers()).isEqualTo(Map.of("A", new Secret("1"), "B", new Secret("2")));
        assertThat(options.storage().stallTimeout()).hasSeconds(7);
        assertThat(options.transfer().maxBackoff()).hasMillis(1500);
        assertThat(options.name()).isEqualTo("a/b");
        assertThat(options.files()).containsExactly("db/t.ibd");
        assertThat(options.storage().insecure()).isTrue();
        assertThat(options(Map.of(), "-c" + file, "put", "--skip-insecure", "b")
                        .storage()
                        .insecure())
                .isFalse();
    }

    @Test
    void aUrlChoosesStorageAndBucket() {
        Xbcloud.Options options = options(
                Map.of(),
                "--no-defaults",
                "put",
                "--storage=swift",
                "--google-access-key=k",
                "--google-secret-key=s",
                "google://bucket/name");
        assertThat(options.storage().endpoint()).hasToString("https://storage.googleapis.com");
        assertThat(options.storage().location()).hasToString("s3://bucket");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            put b                                      | Swift, the default without --storage, is not supported
            put --storage=azure b                      | No container is given
            put --swift-key=hunter2 s3://a/b           | Swift (--swift-key) is not supported
            put --fifo-streams=4 s3://a/b              | FIFO streaming
            put --s3-api-version=2 s3://a/b            | version 4
            put --s3-secretkey=hunter2 s3://a/b        | Unknown option --s3-secretkey.
            put --s3-secret-key=hunter2 s3://a/b       | both needed
            put --header=hunter2 s3://a/b              | not a name and a value
            put --parallel=many s3://a/b               | whole number
            put s3://a/b --s3-region                   | needs a value
            put --storage=s3 b                         | No bucket
            put s3://a/b c                             | one name
            delete s3://a/                             | not a backup name
            get                                        | name is missing
            """)
    void refusesClearlyAndRepeatsNoSecret(String line, String message) {
        assertThatThrownBy(() -> options(Map.of(), ("--no-defaults " + line).split(" ")))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    private static Xbcloud.Options options(Map<String, String> environment, String... words) {
        XbcloudArguments arguments = XbcloudArguments.parse(List.of(words));
        Job job = Job.silent();
        return new XbcloudSettings(arguments.over(arguments.optionFiles(environment), job), environment).options(job);
    }
}
