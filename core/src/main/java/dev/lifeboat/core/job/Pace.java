package dev.lifeboat.core.job;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** The recent rate of one phase, and the time left at that rate. Times are {@link System#nanoTime()} readings. */
public final class Pace {
    private static final long WINDOW_NANOS = Duration.ofSeconds(20).toNanos();

    private record Sample(long nanos, Event.Progress progress) {}

    private final Deque<Sample> samples = new ArrayDeque<>();

    public Pace(long startNanos) {
        samples.add(new Sample(startNanos, new Event.Progress(0, 0, 0)));
    }

    /** Call this at a steady beat, so that a stall shows as a falling rate. */
    public void sample(long nanos, Event.Progress progress) {
        samples.add(new Sample(nanos, progress));
        while (samples.size() > 2 && nanos - samples.getFirst().nanos() > WINDOW_NANOS) {
            samples.removeFirst();
        }
    }

    public long bytesPerSecond() {
        return (long) ((last().bytes() - first().bytes()) / seconds());
    }

    /** Empty while the total is unknown or nothing moves. */
    public Optional<Duration> timeLeft() {
        long recentWork = last().done() - first().done();
        long workLeft = last().total() - last().done();
        return recentWork > 0 && workLeft > 0
                ? Optional.of(Duration.ofMillis((long) (1000 * seconds() * workLeft / recentWork)))
                : Optional.empty();
    }

    private double seconds() {
        return Math.max(samples.getLast().nanos() - samples.getFirst().nanos(), 1) / 1e9;
    }

    private Event.Progress first() {
        return samples.getFirst().progress();
    }

    private Event.Progress last() {
        return samples.getLast().progress();
    }
}
