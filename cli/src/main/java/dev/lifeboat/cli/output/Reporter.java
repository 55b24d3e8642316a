package dev.lifeboat.cli.output;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Units;
import java.io.PrintStream;
import java.time.Clock;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Draws a job's events on standard error. */
public final class Reporter implements Consumer<Event>, AutoCloseable {
    public enum Style {
        /** One line, redrawn in place. */
        BAR,
        /** A plain line every so often, for a log. */
        LINES,
        /** Only warnings and omissions. */
        QUIET
    }

    private static final long TICK_MILLIS = 250;
    private static final long FIRST_LINE_NANOS = Duration.ofSeconds(5).toNanos();
    private static final long LONGEST_GAP_NANOS = Duration.ofMinutes(1).toNanos();
    private static final String ERASE_LINE = "\r\033[K";
    // With wrapping off, a narrow terminal cuts the bar short instead of scrolling on every redraw.
    private static final String WRAP_OFF = "\033[?7l";
    private static final String WRAP_ON = "\033[?7h";

    private final PrintStream err;
    private final Style style;
    private final boolean verbose;
    private final Clock clock;
    private final LongSupplier nanos;
    private final Timer timer = new Timer("progress", true);
    private @Nullable Meter meter;
    private boolean barIsShown;
    private long lineGapNanos = FIRST_LINE_NANOS;
    private long lastLineNanos;

    Reporter(PrintStream err, Style style, boolean verbose, Clock clock, LongSupplier nanos) {
        this.err = err;
        this.style = style;
        this.verbose = verbose;
        this.clock = clock;
        this.nanos = nanos;
    }

    public static Reporter start(PrintStream err, Style style, boolean verbose, Clock clock) {
        Reporter reporter = new Reporter(err, style, verbose, clock, System::nanoTime);
        TimerTask tick = new TimerTask() {
            @Override
            public void run() {
                reporter.tick();
            }
        };
        reporter.timer.schedule(tick, TICK_MILLIS, TICK_MILLIS);
        return reporter;
    }

    @Override
    public synchronized void accept(Event event) {
        if (event instanceof Event.Progress progress) {
            if (meter != null) {
                meter.update(progress);
            }
        } else if (event instanceof Event.Warning warning) {
            say("Warning: " + warning.text());
        } else if (event instanceof Event.Omission omission) {
            say("Skipped or inexact: " + omission.object() + ": " + omission.reason());
        } else if (style != Style.QUIET) {
            narrate(event);
        }
    }

    @Override
    public synchronized void close() {
        timer.cancel();
        meter = null;
        eraseBar();
    }

    synchronized void tick() {
        if (meter == null) {
            return;
        }
        long now = nanos.getAsLong();
        meter.sample(now);
        if (style == Style.BAR) {
            err.print(ERASE_LINE + WRAP_OFF + Text.oneLine(meter.bar()) + WRAP_ON);
            barIsShown = true;
        } else if (now - lastLineNanos >= lineGapNanos) {
            log(meter.line());
            lineGapNanos = Math.min(2 * lineGapNanos, LONGEST_GAP_NANOS);
        }
    }

    private void narrate(Event event) {
        if (event instanceof Event.Phase phase) {
            meter = new Meter(phase.title(), nanos.getAsLong());
            if (style == Style.LINES) {
                log(phase.title());
            }
        } else if (event instanceof Event.Note note) {
            say(note.text());
        } else if (event instanceof Event.Retry retry) {
            say("Retrying in %s after attempt %d (%s): %s"
                    .formatted(Units.duration(retry.delay()), retry.attempt(), retry.action(), retry.reason()));
        } else if (event instanceof Event.Setting setting) {
            say(
                    setting.restored()
                            ? "Set %s back to %s.".formatted(setting.name(), setting.original())
                            : "Set %s to %s for now (was %s)."
                                    .formatted(setting.name(), setting.tuned(), setting.original()));
        } else if (verbose
                && event instanceof Event.TableProgress table
                && table.step() == Event.TableProgress.Step.DONE) {
            say(table.table() + ": " + Units.count(table.rows(), "row"));
        }
    }

    private void log(String text) {
        lastLineNanos = nanos.getAsLong();
        say(Text.time(clock.instant()) + " " + text);
    }

    private void say(String text) {
        eraseBar();
        err.println(Text.printable(text));
    }

    private void eraseBar() {
        if (barIsShown) {
            err.print(ERASE_LINE);
            barIsShown = false;
        }
    }
}
