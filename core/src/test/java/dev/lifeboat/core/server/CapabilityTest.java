package dev.lifeboat.core.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.server.ServerVersion.Flavour;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapabilityTest {
    @ParameterizedTest
    @CsvSource({
        "REPLICA_KEYWORDS, 8.0.21, false",
        "REPLICA_KEYWORDS, 8.0.22, true",
        "REPLICA_KEYWORDS, 11.4.2-MariaDB, false",
        "BACKUP_STAGES, 10.4.0-MariaDB, false",
        "BACKUP_STAGES, 5.5.5-10.4.1-MariaDB-log, true",
        "BACKUP_STAGES, 26.7.0, false",
        "SEQUENCES, 10.5.0-MariaDB, true"
    })
    void aCapabilityStartsAtAVersionOfOneMake(Capability capability, String version, boolean has) {
        assertThat(ServerVersion.parse(version).has(capability)).isEqualTo(has);
    }

    @Test
    void aNumberThatTheMakesUseDifferentlyIsReadByMake() {
        assertThat(ErrorCode.of(4031, Flavour.MYSQL).kind()).isEqualTo(ErrorCode.Kind.LOST);
        assertThat(ErrorCode.of(4031, Flavour.MARIADB).kind()).isEqualTo(ErrorCode.Kind.FINAL);
        assertThat(ErrorCode.of(1213, Flavour.MARIADB)).isEqualTo(ErrorCode.DEADLOCK);
    }
}
