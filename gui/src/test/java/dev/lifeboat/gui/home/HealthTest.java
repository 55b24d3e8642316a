package dev.lifeboat.gui.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.operations.Status;
import dev.lifeboat.gui.common.Tone;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HealthTest {
    private static final Instant NOW = Instant.parse("2026-03-10T12:00:00Z");

    @Test
    void aSeriesIsSafeOnlyIfItIsRecentWholeAndProven() {
        assertThat(Health.of(line("a", 1, true, List.of()), false, NOW).verdict())
                .isEqualTo("Safe");
        assertThat(Health.of(line("a", 1, false, List.of()), false, NOW).verdict())
                .isEqualTo("Not proven");
        assertThat(Health.of(line("a", 1, true, List.of("It is damaged.")), false, NOW))
                .isEqualTo(new Health(Tone.BAD, "At risk", "It is damaged."));
    }

    @Test
    void aWeeklySeriesIsOldUnlessItsProfileAllowsThat() {
        assertThat(Health.of(line("a", 6, true, List.of()), false, NOW).reason())
                .contains("no backup for 6 days");
        assertThat(Health.of(line("a", 6, true, List.of()), true, NOW).tone()).isEqualTo(Tone.GOOD);
    }

    @Test
    void nobodyIsToldThatTheyAreSafeWhileARepositoryIsUnread() {
        Health safe = new Health(Tone.GOOD, "", "");

        assertThat(Health.overall(List.of(safe), 0).tone()).isEqualTo(Tone.GOOD);
        assertThat(Health.overall(List.of(safe), 1).tone()).isEqualTo(Tone.INFO);
        assertThat(Health.overall(List.of(safe, new Health(Tone.BAD, "", "")), 0))
                .isEqualTo(new Health(Tone.BAD, "1 of 2 series needs attention", ""));
    }

    @Test
    void aProfilesVerdictTakesThePlaceOfThePlainOne() {
        Status.Line late = line("a", 1, true, List.of("It is late."));
        Status.Line other = line("b", 1, true, List.of());

        assertThat(Series.merge(List.of(late), List.of(line("a", 1, true, List.of()), other)))
                .containsExactly(late, other);
        assertThat(Series.merge(List.of(late), List.of(line("", 1, false, List.of("Empty.")))))
                .containsExactly(late);
    }

    private static Status.Line line(String series, int daysOld, boolean proven, List<String> problems) {
        Instant taken = NOW.minus(Duration.ofDays(daysOld));
        return new Status.Line(
                "/backups",
                series,
                null,
                problems.isEmpty(),
                "b",
                taken,
                proven ? taken : null,
                null,
                1,
                1,
                problems,
                List.of());
    }
}
