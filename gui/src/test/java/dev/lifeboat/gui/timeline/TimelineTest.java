package dev.lifeboat.gui.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.event.Destruction;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.gui.restore.Choice;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

    @Test
    void aDropStaysListedHoweverMuchCameAfterIt() {
        Shortlist list = new Shortlist();
        LoggedTransaction drop = transaction(0, Set.of(Destruction.DROP), "shop.orders");
        list.accept(drop);
        IntStream.rangeClosed(1, 3 * Shortlist.KEPT).forEach(i -> list.accept(transaction(i, Set.of(), "shop.log")));

        assertThat(list.count()).isEqualTo(3L * Shortlist.KEPT + 1);
        assertThat(list.newestFirst())
                .hasSize(Shortlist.KEPT + 1)
                .endsWith(drop)
                .startsWith(transaction(3 * Shortlist.KEPT, Set.of(), "shop.log"));
        assertThat(list.tables()).containsExactly("shop.log", "shop.orders");
    }

    @Test
    void whatATransactionNamesBecomesAChoice() {
        Choice choice = TransactionText.choice(List.of(transaction(0, Set.of(), "`a.b`.*", "`a.b`.t", "shop.`x*`")));

        assertThat(choice).isEqualTo(new Choice(List.of("a.b"), List.of(new ObjectName("shop", "x*")), List.of()));
    }

    @Test
    void flagsThatWouldHideOneAnotherAreThinned() {
        List<Instant> times =
                IntStream.range(-50, 4000).mapToObj(START::plusSeconds).toList();

        assertThat(ActivityPlot.spread(times, time -> time, new TimeRange(START, START.plusSeconds(4000))))
                .hasSize(40)
                .startsWith(START, START.plusSeconds(100));
    }

    @Test
    void theFilterForDropsAdmitsNothingElse() {
        Filter filter = new Filter(TimeRange.ALL, Optional.of("shop.*"), Filter.Size.DESTRUCTIVE);

        assertThat(filter.admits(transaction(0, Set.of(Destruction.NO_WHERE)))).isTrue();
        assertThat(filter.admits(transaction(0, Set.of()))).isFalse();
        assertThat(filter.criteria().selection().includes(new ObjectName("other", "t")))
                .isFalse();
    }

    private static LoggedTransaction transaction(int number, Set<Destruction> marks, String... tables) {
        return new LoggedTransaction(
                "0-1-" + number,
                START.plusSeconds(number),
                "s",
                List.of(tables),
                0,
                1,
                0,
                true,
                false,
                marks,
                List.of(),
                1);
    }
}
