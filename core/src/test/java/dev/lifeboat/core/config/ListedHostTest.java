package dev.lifeboat.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListedHostTest {
    @Test
    void eachHostGetsItsAddressAndAFolderOfItsOwn() {
        Config config = parse("['db{08..10}.internal', '[::1]:3307']");
        assertThat(config.eachHostOf("shards"))
                .containsOnlyKeys(
                        "shards/db08.internal", "shards/db09.internal", "shards/db10.internal", "shards/[::1]:3307");
        assertThat(config.profile("shards/1")).isEqualTo(config.profile("shards/db09.internal"));
        assertThat(config.profile("shards/1").location()).hasToString("s3://bucket/fleet/db09.internal");
        assertThat(config.profile("shards/3").get(Setting.HOST)).contains("::1");
        assertThat(config.profile("shards/3").get(Setting.PORT)).contains(3307);
        assertThatThrownBy(() -> config.profile("shards/4")).hasMessageContaining("has no host '4'");
        assertThatThrownBy(() -> config.profile("shards").location()).hasMessageContaining("serves 4 hosts");
    }

    @Test
    void neitherAVariableNorAnOptionFileLeadsTheHostsToOneServer(@TempDir Path folder) throws IOException {
        Settings shard = parse("['db1:3307', 'db2:3308']").profile("shards/1");
        Path file = Files.writeString(folder.resolve("my.cnf"), "[client]\nprotocol=socket\nsocket=/local.sock\n");
        Settings flags = Settings.NONE.with(Setting.DEFAULTS_FILE, file);

        assertThat(server(flags, shard, Map.of("MYSQL_HOST", "db2")))
                .extracting(ServerSettings::host, ServerSettings::port, ServerSettings::socket)
                .containsExactly("db2", 3308, null);
        assertThatThrownBy(() -> server(flags, shard, Map.of("MYSQL_HOST", "db1")))
                .hasMessage("MYSQL_HOST is db1, but the chosen host of the profile has db2.");
        assertThatThrownBy(() -> server(flags, shard, Map.of("MYSQL_TCP_PORT", "3307")))
                .hasMessageContaining("MYSQL_TCP_PORT is 3307");
        assertThat(server(flags.with(Setting.HOST, "spare"), shard, Map.of("MYSQL_HOST", "db1"))
                        .host())
                .isEqualTo("spare");
    }

    private static ServerSettings server(Settings flags, Settings profile, Map<String, String> environment) {
        return Connections.resolve(flags, profile, environment, () -> new Secret(""), Job.silent());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            []                    | names 0 hosts
            ['db1', 'DB{1..2}']   | names DB1 twice
            'db1, db2'            | is not a host
            '../db1'              | is not a host
            'db1:70000'           | is not a host
            'db{9..1}'            | empty or too long
            'db{0..999999}'       | empty or too long
            """)
    void aBadListIsRefusedWithItsLine(String hosts, String words) {
        assertThatThrownBy(() -> parse(hosts)).hasMessageContainingAll("line 5", words);
    }

    private static Config parse(String hosts) {
        return Config.parse(
                "[repositories.r]\nlocation = 's3://bucket/fleet'\n[profiles.shards]\nrepository = 'r'\nhosts = "
                        + hosts,
                Path.of("/lifeboat.toml"),
                Map.of());
    }
}
