package dev.lifeboat.core.operations.monitoring;

import java.time.Duration;
import java.time.Instant;

/**
 * How one run of a command ended.
 *
 * @param profile empty if there was none
 * @param series empty if it is unknown
 */
public record CommandRun(
        String command, String profile, String series, Instant started, Instant finished, int exitCode, int omissions) {
    public Duration took() {
        return Duration.between(started, finished);
    }
}
