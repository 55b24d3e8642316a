package dev.lifeboat.gui.progress;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A job's rate over the last minutes. Chunks arrive in bursts, so each point is smoothed with those before it. */
final class Rate {
    record Point(Instant time, long bytesPerSecond) {}

    private static final int POINTS = 300;
    private static final double SMOOTHING_SECONDS = 4;

    private final Deque<Point> points = new ArrayDeque<>();
    private long lastBytes;

    Rate(Instant start) {
        points.add(new Point(start, 0));
    }

    /** Returns whether that made a new point, of which there is one a second. */
    boolean sample(Instant now, long bytes) {
        Point last = points.getLast();
        double seconds = Duration.between(last.time(), now).toMillis() / 1000.0;
        if (seconds < 1) {
            return false;
        }
        double weight = 1 - Math.exp(-seconds / SMOOTHING_SECONDS);
        double latest = Math.max(0, bytes - lastBytes) / seconds;
        points.add(new Point(now, Math.round(last.bytesPerSecond() + weight * (latest - last.bytesPerSecond()))));
        lastBytes = bytes;
        if (points.size() > POINTS) {
            points.removeFirst();
        }
        return true;
    }

    List<Point> points() {
        return List.copyOf(points);
    }
}
