package dev.lifeboat.core.binlog.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTargetTest {
    private static final String UUID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-01T14:30:00Z",
                "2026-03-01 14:30:00Z",
                "2026-03-01 14:30 UTC",
                "2026-03-01T15:30:00+01:00",
                "2026-03-01 09:30:00.000 -0500",
                "2026-03-01 15:30:00 Europe/Berlin",
                "2026-03-01T15:30+01:00[Europe/Berlin]"
            })
    void readsATimeWithItsZone(String text) {
        assertThat(RecoveryTarget.parse(text).time()).isEqualTo(Instant.parse("2026-03-01T14:30:00Z"));
    }

    @ParameterizedTest
    @CsvSource({
        "2026-03-01 14:30:00,no time zone",
        "2026-10-25 02:30:00 Europe/Berlin,happens twice",
        "2026-03-29 02:30:00 Europe/Berlin,does not exist",
        "2026-02-30T00:00:00Z,not a time",
        "2026-12-25,no time zone",
        UUID + ":1-5,neither"
    })
    void refusesWhatItWouldHaveToGuess(String text, String reason) {
        assertThatThrownBy(() -> RecoveryTarget.parse(text))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(reason);
    }
}
