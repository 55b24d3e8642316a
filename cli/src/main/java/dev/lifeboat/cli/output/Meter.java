package dev.lifeboat.cli.output;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Pace;
import dev.lifeboat.core.job.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The progress of one phase, with its recent rate and the time left at that rate. */
final class Meter {
    private static final int BAR_WIDTH = 16;

    private final String title;
    private final long startNanos;
    private final Pace pace;
    private long lastNanos;
    private Event.Progress progress = new Event.Progress(0, 0, 0);

    Meter(String title, long nanos) {
        this.title = title;
        this.startNanos = nanos;
        this.lastNanos = nanos;
        this.pace = new Pace(nanos);
    }

    void update(Event.Progress latest) {
        progress = latest;
    }

    void sample(long nanos) {
        lastNanos = nanos;
        pace.sample(nanos, progress);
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
        List<String> figures = new ArrayList<>();
        if (progress.total() > 0) {
            figures.add(percent() + "%");
        }
        if (progress.bytes() > 0) {
            figures.add(Units.size(progress.bytes()));
            figures.add(Units.size(pace.bytesPerSecond()) + "/s");
        }
        figures.add(pace.timeLeft()
                .map(left -> Units.duration(left) + " left")
                .orElse(Units.duration(Duration.ofNanos(lastNanos - startNanos)) + " so far"));
        return figures;
    }

    private int percent() {
        // The total is often an estimate, which the work may overtake.
        return progress.total() > 0 ? (int) Math.max(0, Math.min(100, 100.0 * progress.done() / progress.total())) : 0;
    }
}
