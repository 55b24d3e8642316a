package dev.lifeboat.core.binlog.search;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterators;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.archive.LogSpan;
import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Goes through the archived transactions of every server, oldest first. */
public final class LogSearch {
    /** A replica's log has its source's transactions in the same order, so the two copies are never far apart. */
    private static final int REMEMBERED = 100_000;

    /**
     * What a transaction must be to match.
     *
     * @param ddl only those that change a definition
     * @param minRows only those that changed so many rows, or whose rows the log does not count
     */
    public record Criteria(TimeRange range, Selection selection, boolean ddl, long minRows) {
        public Criteria {
            if (minRows < 0) {
                throw Failure.usage("No transaction changes %d rows.".formatted(minRows), "Give 0 or more.");
            }
        }

        private boolean admits(LoggedTransaction transaction) {
            return (!ddl || transaction.ddl()) && (transaction.rows() >= minRows || !transaction.counted());
        }
    }

    /**
     * What a search went through.
     *
     * @param searched the transactions in the time range
     * @param archivedUntil every commit before this is in the archive, by the server that was archived last
     * @param activity of the selected tables in the time range, whether or not it matched
     */
    public record Summary(
            long matched,
            long searched,
            Instant archivedUntil,
            Duration interval,
            List<ActivityChart.Interval> activity) {}

    private LogSearch() {}

    /** Hands each match to {@code matches} as soon as it is read. */
    public static Summary run(Repository repository, Criteria criteria, Consumer<LoggedTransaction> matches, Job job) {
        List<History> histories = BinlogArchive.read(repository).requireHistories();
        List<LogSpan> spans = histories.stream()
                .flatMap(history -> LogSpan.of(history, criteria.range(), job).stream())
                .toList();
        job.phase(
                "Searching the binary logs",
                spans.stream().mapToLong(LogSpan::bytes).sum());
        Map<String, List<SpanTransactions>> byServer = new TreeMap<>();
        spans.forEach(span -> byServer.computeIfAbsent(span.history().server(), server -> new ArrayList<>())
                .add(new SpanTransactions(repository, span, criteria.range(), job)));
        ActivityChart chart = new ActivityChart();
        long searched = 0;
        long matched = 0;
        try {
            for (Iterator<TransactionTally> all = merge(byServer.values()); all.hasNext(); searched++) {
                TransactionTally tally = all.next();
                if (tally.concerns(criteria.selection())) {
                    LoggedTransaction transaction = tally.result();
                    chart.add(transaction);
                    if (criteria.admits(transaction)) {
                        matches.accept(transaction);
                        matched++;
                    }
                }
            }
        } finally {
            byServer.values().forEach(each -> each.forEach(SpanTransactions::close));
        }
        Instant until = histories.stream()
                .map(history -> history.tail().until())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return new Summary(matched, searched, until, chart.width(), chart.intervals());
    }

    /** A transaction that several servers logged comes once. */
    private static Iterator<TransactionTally> merge(Collection<List<SpanTransactions>> servers) {
        List<Iterator<TransactionTally>> logs = servers.stream()
                .map(spans -> Iterators.<TransactionTally>concat(spans.iterator()))
                .toList();
        if (logs.size() == 1) {
            return logs.get(0);
        }
        Set<Opening> recent = Collections.newSetFromMap(CacheBuilder.newBuilder()
                .maximumSize(REMEMBERED)
                .<Opening, Boolean>build()
                .asMap());
        return Iterators.filter(
                Iterators.mergeSorted(
                        logs, Comparator.comparing(tally -> tally.opening().time())),
                tally -> tally.opening().gtid() == null || recent.add(tally.opening()));
    }
}
