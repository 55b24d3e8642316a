package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Job;
import java.util.Optional;
import java.util.function.Function;

/**
 * Work that is long enough to watch.
 *
 * @param resumption what carries on from wherever an interrupted run stopped, if anything can
 */
public record Activity(String title, Function<Job, Outcome> work, Optional<Function<Job, Outcome>> resumption) {
    public static Activity of(String title, Function<Job, Outcome> work) {
        return new Activity(title, work, Optional.empty());
    }
}
