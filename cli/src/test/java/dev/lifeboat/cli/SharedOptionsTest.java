package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

class SharedOptionsTest {
    private static final String FILE = """
            [servers.main]
            host = "db1"
            user = "backup"
            password-command = "echo from-profile"

            [servers.spare]
            socket = "/spare.sock"

            [repositories.primary]
            location = "s3://bucket/db1"
            s3-endpoint = "http://primary.invalid"
            storage-class = "STANDARD_IA"

            [repositories.offsite]
            location = "s3://other/db1"
            s3-endpoint = "http://offsite.invalid"
            s3-access-key = "offsite"
            s3-secret-key-env = "OFFSITE_KEY"

            [profiles.nightly]
            server = "main"
            repository = "primary"
            databases = ["shop"]
            memory = "64M"
            parallel = 3
            identity = "only-on-the-recovery-host"
            """;

    /** Keeps what its options come to, and connects to nothing. */
    @Command(name = "probe")
    static final class Probe extends Subcommand<String> {
        @Mixin
        RepositoryMixin repository;

        @Mixin
        ServerMixin server;

        @Mixin
        SelectionMixin selection;

        @Mixin
        SeriesMixin series;

        @Mixin
        WritingMixin writing;

        @Parameters(arity = "0..1")
        String name;

        ServerSettings serverSettings;
        RepositorySettings repositorySettings;

        @Override
        String run(Job job) {
            serverSettings = server.server(job);
            repositorySettings = repository.settings(job);
            return "";
        }

        @Override
        void print(String result, PrintWriter out) {}
    }

    private final TestHost host = new TestHost();

    @BeforeEach
    void writeConfiguration(@TempDir Path home) throws IOException {
        Files.writeString(
                Files.createDirectories(home.resolve(".config/lifeboat")).resolve("lifeboat.toml"), FILE);
        Files.writeString(home.resolve(".my.cnf"), "[client]\nuser=me\nport=3310\npassword=from-my-cnf\n");
        host.environment.put("HOME", home.toString());
    }

    @ParameterizedTest
    @CsvSource({"-psecret,secret", "-p=x,=x", "-p--json,--json", "--password=a=b,a=b", "--password=,''", "-p@file,@file"
    })
    void passwordIsSpelledAsForTheMysqlClient(String word, String password) {
        Probe probe = probe("-r", "s3://b", "-hdb2", "-P", "3307", "-uroot", word, "monday");
        assertThat(probe.serverSettings)
                .usingRecursiveComparison()
                .ignoringFields("pin")
                .isEqualTo(ServerSettings.tcp("db2", 3307, "root", new Secret(password)));
        assertThat(probe.name).isEqualTo("monday");
    }

    @Test
    void profileFillsWhatIsUnsetAndBeatsOptionFiles() {
        Probe probe = probe("--profile", "nightly", "--parallel", "5");
        assertThat(probe.serverSettings)
                .usingRecursiveComparison()
                .ignoringFields("pin")
                .isEqualTo(ServerSettings.tcp("db1", 3310, "backup", new Secret("from-profile")));
        assertThat(probe.repositorySettings.storage().endpoint()).hasHost("primary.invalid");
        assertThat(probe.repositorySettings.transfer().parallel()).isEqualTo(5);
        assertThat(probe.repositorySettings.transfer().memory()).isEqualTo(64L * Units.MIB);
        assertThat(probe.series.seriesFor(probe.selection.selection())).contains("nightly");
    }

    @ParameterizedTest
    @CsvSource({"--profile=nightly,-uroot", "--profile=nightly,-hdb2", "--server=main,-uroot", "--server=main,-P1"})
    void aSavedPasswordStaysWithItsUserAndServer(String saved, String override) {
        assertThat(probe("-r", "s3://b", saved, override)
                        .serverSettings
                        .password()
                        .reveal())
                .isEmpty();
        assertThat(host.err()).contains("is not sent");
    }

    @Test
    void flagsBeatTheEnvironmentWhichBeatsTheFile() {
        host.environment.putAll(Map.of(
                "LIFEBOAT_PROFILE",
                "nightly",
                "LIFEBOAT_REPO",
                "s3://from-env",
                "MYSQL_PWD",
                "from-env",
                "AWS_ENDPOINT_URL",
                "http://env.invalid"));
        Probe byEnvironment = probe();
        assertThat(byEnvironment.repositorySettings.storage().location()).hasToString("s3://from-env");
        assertThat(byEnvironment.repositorySettings.storage().endpoint())
                .as("left to the client")
                .isNull();
        assertThat(byEnvironment.serverSettings.password().reveal()).isEqualTo("from-env");

        Probe byFlags = probe("-r", "s3://from-flag", "-pfrom-flag", "--s3-endpoint", "http://flag.invalid");
        assertThat(byFlags.repositorySettings.storage().location()).hasToString("s3://from-flag");
        assertThat(byFlags.repositorySettings.storage().endpoint()).hasHost("flag.invalid");
        assertThat(byFlags.serverSettings.password().reveal()).isEqualTo("from-flag");
    }

    @Test
    void namedEntriesInheritNothingFromTheProfileOrTheEnvironment() {
        host.environment.putAll(
                Map.of("OFFSITE_KEY", "key", "AWS_ACCESS_KEY_ID", "primary", "MYSQL_HOST", "elsewhere"));
        Probe probe = probe("--profile", "nightly", "-r", "@offsite", "--server", "spare");
        assertThat(probe.repositorySettings.storage().credentials().accessKey()).isEqualTo("offsite");
        assertThat(probe.repositorySettings.storage().storageClass()).isNull();
        assertThat(probe.serverSettings.address()).isEqualTo("/spare.sock");
        assertThat(probe.serverSettings.password().reveal()).isEqualTo("from-my-cnf");
    }

    @Test
    void backupOfOneTableLeavesTheProfilesSeries() {
        Probe probe = probe("--profile", "nightly", "--table", "crm.leads");
        assertThat(probe.selection.selection()).hasToString("--table crm.leads");
        assertThat(probe.series.seriesFor(probe.selection.selection())).isEmpty();
    }

    @Test
    void secondRepositorySharesSettingsOnlyWithinOneKindOfService() {
        RepositoryMixin repository = probe("--profile", "nightly").repository;
        assertThat(repository.beside("s3://second").get(Setting.textOf(S3Provider.ENDPOINT)))
                .contains("http://primary.invalid");
        assertThat(repository.beside("gs://second").get(Setting.STORAGE_CLASS)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --json                    | No repository was given
            --profile nihgtly         | The nearest is 'nightly'
            --config /absent.toml     | Cannot read /absent.toml
            --config /absent.toml     | --config FILE, or in LIFEBOAT_CONFIG
            -r s3://b --memory lots   | --memory
            -r s3://b --parallel 0    | --parallel 1 or more
            -r s3://b --compress gzip | gzip
            -r @nowhere               | no repository named 'nowhere'
            """)
    void badOptionIsExplained(String words, String message) {
        assertThat(host.runOnly(new Probe(), ("probe " + words).split(" "))).isEqualTo(2);
        assertThat(host.err()).contains(message);
    }

    private Probe probe(String... words) {
        Probe probe = new Probe();
        int exitCode = host.runOnly(
                probe, Stream.concat(Stream.of("probe"), Stream.of(words)).toArray(String[]::new));
        assertThat(exitCode).as(host.err()).isZero();
        return probe;
    }
}
