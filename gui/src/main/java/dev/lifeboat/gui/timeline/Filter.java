package dev.lifeboat.gui.timeline;

import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.search.LogSearch;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.Selection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Which transactions are looked for. */
record Filter(TimeRange range, Optional<String> table, Size size) {
    enum Period {
        HOUR("Last hour", Duration.ofHours(1)),
        DAY("Last 24 hours", Duration.ofDays(1)),
        WEEK("Last 7 days", Duration.ofDays(7)),
        MONTH("Last 30 days", Duration.ofDays(30)),
        ALL("All the archive", Duration.ZERO);

        private final String title;
        private final Duration length;

        Period(String title, Duration length) {
            this.title = title;
            this.length = length;
        }

        TimeRange before(Instant now) {
            return this == ALL ? TimeRange.ALL : new TimeRange(now.minus(length), Instant.MAX);
        }

        @Override
        public String toString() {
            return title;
        }
    }

    enum Size {
        ANY("Any size", 0),
        TENS("10 rows or more", 10),
        THOUSANDS("1,000 rows or more", 1000),
        HUGE("100,000 rows or more", 100_000),
        DESTRUCTIVE("Drops and wipes", 0);

        private final String title;
        private final long rows;

        Size(String title, long rows) {
            this.title = title;
            this.rows = rows;
        }

        @Override
        public String toString() {
            return title;
        }
    }

    LogSearch.Criteria criteria() {
        Selection selection = table.map(name -> Selection.of(List.of(), List.of(name), List.of()))
                .orElse(Selection.all());
        return new LogSearch.Criteria(range, selection, false, size.rows);
    }

    /** The part that the core's criteria cannot say. */
    boolean admits(LoggedTransaction transaction) {
        return size != Size.DESTRUCTIVE || !transaction.marks().isEmpty();
    }
}
