package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.time.Instant;

/** From {@code since} up to just before {@code until}, by the servers' clocks. */
public record TimeRange(Instant since, Instant until) {
    public static final TimeRange ALL = new TimeRange(Instant.MIN, Instant.MAX);

    public TimeRange {
        if (!since.isBefore(until)) {
            throw Failure.usage(
                    "Nothing lies between %s and %s.".formatted(since, until),
                    "Give %s a time before that of %s.".formatted(Option.SINCE, Option.UNTIL));
        }
    }

    public boolean contains(Instant time) {
        return !time.isBefore(since) && time.isBefore(until);
    }
}
