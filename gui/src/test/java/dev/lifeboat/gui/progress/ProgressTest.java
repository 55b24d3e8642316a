package dev.lifeboat.gui.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.state.JobEntry;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void burstsAreSmoothedToTheirAverage() {
        Rate rate = new Rate(Instant.EPOCH);
        for (int second = 1; second <= 400; second++) {
            rate.sample(Instant.ofEpochSecond(second), 2000L * (second / 2));
        }

        assertThat(rate.points())
                .hasSize(300)
                .allSatisfy(point -> assertThat(point.bytesPerSecond()).isBetween(850L, 1150L));
    }

    @Test
    void aJobWithAnOmissionIsNeverPlainlyDone() {
        JobEntry.Ending ending = Endings.of(new Outcome("Restored.", ""), 1, List.of("Left out: a trigger"));

        assertThat(ending)
                .isEqualTo(new JobEntry.Ending(
                        JobEntry.State.INEXACT,
                        "Restored. But 1 thing is left out or inexact.",
                        "Left out: a trigger"));
    }

    @Test
    void warningsDoNotCrowdOutAnOmission() {
        JobState state = new JobState();
        IntStream.range(0, 5).forEach(i -> state.accept(new Event.Warning("number " + i)));
        state.accept(new Event.Omission("trigger t", "it was not created"));

        assertThat(Endings.of(new Outcome("Restored.", ""), 1, state.cautions()).detail())
                .contains("trigger t");
    }

    @Test
    void aStopThatCouldNotCleanUpIsAFailure() {
        Failure stop = Failure.cancelled();
        assertThat(Endings.of(stop, new Activity.Remains(true, "A copy stays."), List.of()))
                .isEqualTo(new JobEntry.Ending(JobEntry.State.UNFINISHED, "Stopped before the end.", "A copy stays."));

        stop.addSuppressed(Failure.failed(Failure.Subject.SERVER, "Settings are still changed.", "Revert them."));
        JobEntry.Ending ending = Endings.of(stop, Activity.Remains.NONE, List.of());
        assertThat(ending.state()).isEqualTo(JobEntry.State.FAILED);
        assertThat(ending.detail()).contains("Settings are still changed.");
    }
}
