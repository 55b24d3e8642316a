package dev.lifeboat.core.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import java.time.Instant;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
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
        "2026-12-25,neither",
        UUID + ":1-5,neither"
    })
    void refusesWhatItWouldHaveToGuess(String text, String reason) {
        assertThatThrownBy(() -> RecoveryTarget.parse(text))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(reason);
    }

    @Test
    void knowsWhichGtidsAServerHasExecuted() {
        String executed = "aaaaaaaa-71ca-11e1-9e33-c80aa9429562:1-99,\n" + UUID + ":1-5:9:tag:7";
        assertThat(Stream.of(":5", ":6", ":7", ":9", ":tag:7", ":tag:1")
                        .filter(end -> RecoveryTarget.parse(UUID.toUpperCase(Locale.ROOT) + end)
                                .gtid()
                                .isIn(executed)))
                .containsExactly(":5", ":9", ":tag:7");
        assertThat(Stream.of("0-1-7", "0-2-8", "1-1-3", "11-1-3")
                        .filter(gtid -> RecoveryTarget.parse(gtid).gtid().isIn("0-2-7,11-1-3")))
                .containsExactly("0-1-7", "11-1-3");
    }

    @Test
    void joinsGtidsIntoRanges() {
        GtidRanges ranges = new GtidRanges();
        IntStream.of(1, 3, 2, 2, 7, 6).forEach(number -> ranges.add(new Gtid(UUID, number, false)));
        assertThat(ranges).hasToString(UUID + ":1-3:6-7");
    }
}
