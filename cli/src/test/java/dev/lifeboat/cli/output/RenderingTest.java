package dev.lifeboat.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Units;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class RenderingTest {
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private long second;

    @Test
    void barShowsRateAndTimeLeftAndMakesWayForMessages() {
        try (Reporter reporter = reporter(Reporter.Style.BAR)) {
            work(reporter, 25, 100);
            assertThat(err.toString(UTF_8))
                    .contains("Loading [####------------] 25%  25.0 MiB  1.0 MiB/s  1m 15s left");
            reporter.accept(new Event.Warning("Slow disk."));
        }
        assertThat(err.toString(UTF_8)).endsWith("\r\033[KWarning: Slow disk.\n");
    }

    @Test
    void logGetsPlainLinesThatThinOutToOneAMinute() {
        try (Reporter reporter = reporter(Reporter.Style.LINES)) {
            work(reporter, 600, 1000);
        }
        assertThat(err.toString(UTF_8)).doesNotContain("\r", "\033");
        assertThat(err.toString(UTF_8).lines())
                .hasSize(13)
                .startsWith("1970-01-01 00:00:00Z Loading")
                .endsWith("1970-01-01 00:00:00Z Loading: 55%, 555.0 MiB, 1.0 MiB/s, 7m 25s left");
    }

    @Test
    void stallShowsAsNoRateAndNoEstimate() {
        try (Reporter reporter = reporter(Reporter.Style.BAR)) {
            work(reporter, 10, 100);
            for (; second <= 40; second++) {
                err.reset();
                reporter.tick();
            }
            assertThat(err.toString(UTF_8)).contains("10%  10.0 MiB  0 B/s  40s so far");
        }
    }

    @Test
    void tableAlignsColumnsAndKeepsEachRowOnOneLine() {
        StringWriter text = new StringWriter();
        new TextTable("NAME", "ROWS", "NOTE")
                .alignRight(1)
                .row("two\nlines", 7, null)
                .row("a", 12345, "big")
                .print(new PrintWriter(text));
        assertThat(text.toString().lines())
                .containsExactly("NAME         ROWS  NOTE", "two\\nlines      7  -", "a           12345  big");
    }

    private Reporter reporter(Reporter.Style style) {
        Clock clock = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);
        return new Reporter(
                new PrintStream(err, true, UTF_8), style, false, clock, () -> TimeUnit.SECONDS.toNanos(second));
    }

    /** Moves one MiB a second. */
    private void work(Reporter reporter, long seconds, long totalMib) {
        reporter.accept(new Event.Phase("Loading"));
        while (second < seconds) {
            second++;
            reporter.accept(new Event.Progress(second * Units.MIB, second, totalMib));
            reporter.tick();
        }
    }
}
