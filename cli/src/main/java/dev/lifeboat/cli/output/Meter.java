package dev.lifeboat.cli.output;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Units;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The progress of one phase, with its recent rate and the time left at that rate. */
final class Meter {
    private static final long WINDOW_NANOS = Duration.ofSeconds(20).toNanos();
    private static final int BAR_WIDTH = 16;

    private record Sample(long nanos, Event.Progress progress) {}

    private final String title;
    private final long startNanos;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private Event.Progress progress = new Event.Progress(0, 0, 0);

    Meter(String title, long nanos) {
        this.title = title;
        this.startNanos = nanos;
        samples.add(new Sample(nanos, progress));
    }

    void update(Event.Progress latest) {
        progress = latest;
    }

    /** Called at a steady pace, so that a stall shows as a falling rate. */
    void sample(long nanos) {
        samples.add(new Sample(nanos, progress));
        while (samples.size() > 2 && nanos - samples.getFirst().nanos() > WINDOW_NANOS) {
            samples.removeFirst();
        }
    }

    /** For a terminal. */
    String bar() {
        int filled = percent() * BAR_WIDTH / 100;
        String bar = progress.total() > 0 ? " [" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " : "  ";
        return title + bar + String.join("  ", figures());
    }

    /** For a log. */
    String line() {
        return title + ": " + String.join(", ", figures());
    }

    private List<String> figures() {
        Sample first = samples.getFirst();
        Sample last = samples.getLast();
        double seconds = Math.max(last.nanos() - first.nanos(), 1) / 1e9;
        List<String> figures = new ArrayList<>();
        if (progress.total() > 0) {
            figures.add(percent() + "%");
        }
        if (progress.bytes() > 0) {
            figures.add(Units.size(progress.bytes()));
            figures.add(Units.size(
                            (long) ((last.progress().bytes() - first.progress().bytes()) / seconds)) + "/s");
        }
        long recentWork = last.progress().done() - first.progress().done();
        long workLeft = progress.total() - progress.done();
        if (recentWork > 0 && workLeft > 0) {
            figures.add(Units.duration(Duration.ofMillis((long) (1000 * seconds * workLeft / recentWork))) + " left");
        } else {
            figures.add(Units.duration(Duration.ofNanos(last.nanos() - startNanos)) + " so far");
        }
        return figures;
    }

    private int percent() {
        // The total is often an estimate, which the work may overtake.
        return progress.total() > 0 ? (int) Math.max(0, Math.min(100, 100.0 * progress.done() / progress.total())) : 0;
    }
}
