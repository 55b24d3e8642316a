package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a backup is to be an increment.
 *
 * @param fullEvery how old the full backup of a chain may get before another is taken; null for no limit
 */
public record Increments(boolean wanted, @Nullable Duration fullEvery) {
    public static final Increments NEVER = new Increments(false, null);
    public static final Increments ALWAYS = new Increments(true, null);

    /** More than a change of daylight saving time. */
    private static final Duration MOST_SLACK = Duration.ofHours(2);

    public Increments {
        if (fullEvery != null && fullEvery.isZero()) {
            throw Failure.usage(
                    "%s leaves no time for increments.".formatted(Option.FULL_EVERY),
                    "Give a time such as 7d, or leave it out.");
        }
    }

    /** A little early, or a weekly job that starts a second sooner than last time would slip by a day. */
    boolean isFullDue(Instant lastFull, Instant now) {
        if (fullEvery == null) {
            return false;
        }
        Duration slack = Collections.min(List.of(fullEvery.dividedBy(20), MOST_SLACK));
        return lastFull.isAfter(now.plus(Manifest.CLOCK_SLACK))
                || Duration.between(lastFull, now).plus(slack).compareTo(fullEvery) >= 0;
    }
}
