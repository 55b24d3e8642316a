package dev.lifeboat.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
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
