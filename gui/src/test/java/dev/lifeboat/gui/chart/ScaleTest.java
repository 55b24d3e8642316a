package dev.lifeboat.gui.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Units;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScaleTest {
    @Test
    void valuesEndAtARoundNumber() {
        assertThat(labels(Scale.ofCount(0))).containsExactly("0", "1");
        assertThat(labels(Scale.ofCount(48_210))).containsExactly("0", "20,000", "40,000", "60,000");
        assertThat(labels(Scale.ofBytes(7 * Units.MIB, "/s"))).containsExactly("0", "5 MiB/s", "10 MiB/s");
        assertThat(labels(Scale.ofBytes(1100, ""))).containsExactly("0", "0.5 KiB", "1.0 KiB", "1.5 KiB");
    }

    @Test
    void timesTickAtRoundLocalTimes() {
        Scale scale = Scale.ofTime(
                Instant.parse("2026-03-01T13:10:00Z"),
                Instant.parse("2026-03-02T01:10:00Z"),
                5,
                ZoneId.of("Asia/Kolkata"));

        assertThat(labels(scale)).containsExactly("21:00", "2 Mar", "03:00", "06:00");
        assertThat(scale.ticks().get(1).value())
                .isEqualTo((double) Instant.parse("2026-03-01T18:30:00Z").getEpochSecond());
    }

    @Test
    void daysStayAtMidnightWhenTheClocksChange() {
        Scale scale = Scale.ofTime(
                Instant.parse("2026-03-27T12:00:00Z"),
                Instant.parse("2026-03-31T12:00:00Z"),
                5,
                ZoneId.of("Europe/Berlin"));

        assertThat(labels(scale)).containsExactly("28 Mar", "29 Mar", "30 Mar", "31 Mar");
    }

    private static List<String> labels(Scale scale) {
        return scale.ticks().stream().map(Scale.Tick::label).toList();
    }
}
