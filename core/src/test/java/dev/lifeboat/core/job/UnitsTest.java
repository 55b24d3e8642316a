package dev.lifeboat.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"512,512", "64k,65536", "10MB,10485760", "10 MiB,10485760", "1.5g,1610612736", "8M/s,8388608"})
    void readsSizes(String text, long bytes) {
        assertThat(Units.parseSize(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "ten", "1,5G", "10X", "9999999999999999999P"})
    void refusesWhatIsNoSize(String text) {
        assertThatThrownBy(() -> Units.parseSize(text)).hasMessageContaining("is not a size");
    }

    @ParameterizedTest
    @CsvSource({"90s,PT90S", "26H,PT26H", "1h30m,PT90M", "1h 30min,PT90M", "2w,P14D", "250ms,PT0.25S"})
    void readsDurations(String text, Duration duration) {
        assertThat(Units.parseDuration(text)).isEqualTo(duration);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "26", "-1h", "1.5h", "1month", "1h30"})
    void refusesWhatIsNoDuration(String text) {
        assertThatThrownBy(() -> Units.parseDuration(text)).hasMessageContaining("is not a duration");
    }

    @Test
    void writesForPeople() {
        assertThat(Units.size(1023)).isEqualTo("1023 B");
        assertThat(Units.size(10L * Units.MIB)).isEqualTo("10.0 MiB");
        assertThat(Units.duration(Duration.ofSeconds(200))).isEqualTo("3m 20s");
        assertThat(Units.duration(Duration.ofMillis(1300))).isEqualTo("1.3s");
        assertThat(Units.count(1200, "table")).isEqualTo("1,200 tables");
    }
}
