package dev.lifeboat.core.binlog.search;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Counts transactions by time, in intervals that grow so that there are never more than a chart can show. */
public final class ActivityChart {
    private static final int MOST_INTERVALS = 240;
    private static final long DAY = 86_400;

    /** In seconds. Each divides the next. */
    private static final long[] WIDTHS = {1, 5, 15, 60, 300, 900, 3600, 10_800, 21_600, DAY};

    /**
     * An interval that has transactions.
     *
     * @param marked those with a DROP, a TRUNCATE or a statement without WHERE
     */
    public record Interval(Instant start, long transactions, long rows, long marked) {
        private Interval plus(Interval other) {
            return new Interval(start, transactions + other.transactions, rows + other.rows, marked + other.marked);
        }
    }

    private NavigableMap<Instant, Interval> intervals = new TreeMap<>();
    private long seconds = 1;

    void add(LoggedTransaction transaction) {
        add(new Interval(
                transaction.time(), 1, transaction.rows(), transaction.marks().isEmpty() ? 0 : 1));
        while (intervals.lastKey().getEpochSecond() - intervals.firstKey().getEpochSecond()
                >= seconds * MOST_INTERVALS) {
            seconds = seconds >= DAY ? 2 * seconds : WIDTHS[Arrays.binarySearch(WIDTHS, seconds) + 1];
            Collection<Interval> finer = intervals.values();
            intervals = new TreeMap<>();
            finer.forEach(this::add);
        }
    }

    Duration width() {
        return Duration.ofSeconds(seconds);
    }

    List<Interval> intervals() {
        return List.copyOf(intervals.values());
    }

    private void add(Interval some) {
        Instant start = Instant.ofEpochSecond(some.start().getEpochSecond() / seconds * seconds);
        intervals.merge(start, new Interval(start, some.transactions(), some.rows(), some.marked()), Interval::plus);
    }
}
