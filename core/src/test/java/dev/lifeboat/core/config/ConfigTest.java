package dev.lifeboat.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static final String FILE = """
            # Tonight's backup.
            [servers.main]
            host = "db1"
            port = 3307
            password-file = "secrets/db"

            [repositories.offsite]
            location = "s3://bucket/db1/"
            s3-endpoint = "https://storage.example"

            [repositories.nearby]
            location = "backups"

            [profiles.nightly]
            server = "main"
            repository = "offsite"
            databases = [
              "shop",
              "café",
            ]
            exclude = "shop.tmp_*"
            chunk-size = "1M"
            keep-daily = 7
            max-age = "26h"
            """;

    @TempDir
    Path folder;

    @Test
    void profileIncludesItsServerAndRepository() throws IOException {
        Settings nightly = load(FILE).entry(Group.PROFILES, "nightly");
        assertThat(nightly.get(Setting.HOST)).contains("db1");
        assertThat(nightly.get(Setting.PORT)).contains(3307);
        assertThat(nightly.get(Setting.SERIES)).contains("nightly");
        assertThat(nightly.get(Setting.MAX_AGE)).contains(Duration.ofHours(26));
        assertThat(nightly.selection())
                .isEqualTo(Selection.of(List.of("shop", "café"), List.of(), List.of("shop.tmp_*")));
        assertThat(nightly.retention()).isEqualTo(new Retention(0, 7, 0, 0, 0));
        assertThat(nightly.transfer().chunkSize()).isEqualTo(Units.MIB);
        assertThat(nightly.storage(Map.of(), Job.silent()).location()).hasToString("s3://bucket/db1");
    }

    @Test
    void quotedNumberReadsTheSame() throws IOException {
        assertThat(load(FILE.replace("3307", "\"3307\""))
                        .entry(Group.SERVERS, "main")
                        .get(Setting.PORT))
                .contains(3307);
    }

    @Test
    void pathsAreRelativeToTheFile() throws IOException {
        Config config = load(FILE);
        assertThat(config.entry(Group.SERVERS, "main").get(Setting.PASSWORD))
                .contains(new SecretSource.File(folder.resolve("secrets/db")));
        assertThat(config.entry(Group.REPOSITORIES, "nearby").get(Setting.LOCATION))
                .contains(new Location.Folder(folder.resolve("backups")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void fileSavedOnWindowsReadsTheSame(String encoding) throws IOException {
        Map<String, Settings> expected = load(FILE).entries(Group.PROFILES);
        Path file =
                Files.write(folder.resolve("windows.toml"), ("\uFEFF" + FILE.replace("\n", "\r\n")).getBytes(encoding));
        assertThat(Config.load(file, Map.of()).entries(Group.PROFILES)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            keep-daily = 7      | keep_dayly = 7       | line 23: Unknown key 'keep_dayly' in [profiles.nightly] | nearest known key is 'keep-daily'
            [servers.main]      | [server.main]        | line 2: Unknown key 'server' at the top level | nearest known key is 'servers'
            location = "backups"| locaton = "backups"  | line 12: Unknown key 'locaton' | 'location'
            location = "backups"| # none               | line 11: [repositories.nearby] has no location | Add one
            port = 3307         | port = "many"        | line 4: port has the wrong type | whole number
            port = 3307         | port\u00A0= 3307     | line 4, column 5 | NO-BREAK SPACE
            host = "db1"        | host = “db1”         | line 3, column 8 | LEFT DOUBLE QUOTATION MARK
            port = 3307         | port = 70000         | line 4: port cannot be 70000 | 65535
            keep-daily = 7      | keep-daily = -1      | line 23: keep-daily cannot be -1 | Use 0
            max-age = "26h"     | max-age = 26         | line 24: max-age: '26' is not a duration | 26h
            server = "main"     | server = "mian"      | line 15: server: The configuration has no server named 'mian' | nearest is 'main'
            keep-daily = 7      | recipients = ["age1"]| line 23: recipients: | age1
            keep-daily = 7      | series = ""          | line 23: series: The name is empty | remove the line
            keep-daily = 7      | host = "db2"         | line 23: Unknown key 'host' | [servers.NAME]
            port = 3307         | password-env = "PW"  | more than one source | Keep one
            port = 3307         | password = "hunter2" | line 4: A password cannot stand in this file | password-env
            port = 3307         | password = hunter2   | line 4, column 12 | quotes
            """)
    void mistakeIsNamedWithItsLine(String right, String wrong, String problem, String remedy) {
        Failure failure = catchThrowableOfType(Failure.class, () -> load(FILE.replace(right, wrong)));
        assertThat(failure.kind()).isEqualTo(Failure.Kind.USAGE);
        assertThat(failure.problem()).contains("lifeboat.toml", problem).doesNotContain("hunter2");
        assertThat(failure.remedy()).contains(remedy);
    }

    @Test
    void secretsComeFromTheEnvironmentAFileOrACommand() throws IOException {
        Path file = Files.writeString(folder.resolve("secret"), "\uFEFF s3cret \r\n");
        assertThat(fetch(new SecretSource.Variable("PW"))).isEqualTo("from the environment");
        assertThat(fetch(new SecretSource.File(file))).isEqualTo(" s3cret ");
        assertThat(fetch(SecretSource.Command.shell("echo a | tr a b"))).isEqualTo("b");
        assertThat(fetch(new SecretSource.Command(List.of("echo", "$HOME; x")))).isEqualTo("$HOME; x");
    }

    @Test
    void secretThatCannotBeHadIsAnErrorThatDoesNotShowIt() {
        for (SecretSource source : List.of(
                new SecretSource.Variable("UNSET"),
                new SecretSource.File(folder.resolve("absent")),
                SecretSource.Command.shell("echo hunter2; exit 3"),
                SecretSource.Command.shell("echo hunter2; echo more"),
                SecretSource.Command.shell("true"),
                new SecretSource.Command(List.of(folder.resolve("absent").toString(), "hunter2")))) {
            assertThatThrownBy(() -> fetch(source)).isInstanceOf(Failure.class).hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void cancellingStopsTheWaitForASecret() {
        Job job = Job.silent();
        job.cancel();
        Failure failure = catchThrowableOfType(
                Failure.class,
                () -> SecretSource.Command.shell("exec sleep 600").fetch(Map.of(), job));
        assertThat(failure.kind()).isEqualTo(Failure.Kind.CANCELLED);
    }

    private static String fetch(SecretSource source) {
        return source.fetch(Map.of("PW", "from the environment"), Job.silent()).reveal();
    }

    private Config load(String text) throws IOException {
        return Config.load(Files.writeString(folder.resolve("lifeboat.toml"), text), Map.of());
    }
}
