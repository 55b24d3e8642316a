package dev.lifeboat.gui.timeline;

import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.search.LogSearch;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.ListBackups;
import dev.lifeboat.core.operations.SearchBinlogs;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the page shows of a repository under one filter.
 *
 * @param transactions the newest matches, newest first
 * @param matched all the matches
 * @param tables those that the matches name
 * @param backups the complete ones, oldest first
 */
record Findings(
        TimeRange range,
        LogSearch.Summary summary,
        List<LoggedTransaction> transactions,
        long matched,
        List<String> tables,
        List<History.Gap> gaps,
        List<BackupSummary> backups) {
    private static final Duration SHORTEST_SPAN = Duration.ofSeconds(30);

    /** Empty if the repository holds no binary logs. */
    static Optional<Findings> search(RepositorySettings repository, Filter filter, Job job) {
        return SearchBinlogs.gaps(repository, job).map(gaps -> {
            Shortlist list = new Shortlist();
            LogSearch.Summary summary = SearchBinlogs.run(
                    new SearchBinlogs.Options(repository, filter.criteria()),
                    transaction -> {
                        if (filter.admits(transaction)) {
                            list.accept(transaction);
                        }
                    },
                    job);
            List<BackupSummary> backups =
                    ListBackups.run(new ListBackups.Options(repository, Optional.empty()), job).stream()
                            .filter(backup -> backup.state() == BackupEntry.State.COMPLETE
                                    && backup.kind() != Manifest.Kind.STREAM)
                            .toList();
            TimeRange range = filter.range();
            List<History.Gap> inRange = gaps.stream()
                    .filter(gap ->
                            gap.from().isBefore(range.until()) && !gap.until().isBefore(range.since()))
                    .toList();
            return new Findings(range, summary, list.newestFirst(), list.count(), list.tables(), inRange, backups);
        });
    }

    /** The part of the range in which there is something to see. */
    TimeRange span() {
        Instant end = range.until().isBefore(Instant.MAX)
                ? range.until()
                : summary.archivedUntil().plusSeconds(1);
        List<Instant> times = Stream.of(
                        summary.activity().stream()
                                .flatMap(each ->
                                        Stream.of(each.start(), each.start().plus(summary.interval()))),
                        gaps.stream().map(gap -> Collections.max(List.of(gap.from(), range.since()))),
                        backups.stream().map(BackupSummary::started).filter(range::contains),
                        Stream.of(end, end.minus(SHORTEST_SPAN)))
                .flatMap(each -> each)
                .toList();
        return range.until().isBefore(Instant.MAX)
                ? range
                : new TimeRange(Collections.min(times), Collections.max(times));
    }

    /** The series with a backup from before that time. The one with the most of them, as a nightly job has, comes first. */
    List<String> seriesBefore(Instant time) {
        // The log's times are whole seconds.
        List<BackupSummary> earlier = backups.stream()
                .filter(backup -> !backup.filtered() && backup.started().isBefore(time.plusSeconds(1)))
                .toList();
        Map<String, Long> reaching = earlier.stream()
                .filter(backup -> backup.recoverableUntil() != null
                        && !backup.recoverableUntil().isBefore(time))
                .collect(Collectors.groupingBy(BackupSummary::series, Collectors.counting()));
        return earlier.stream()
                .map(BackupSummary::series)
                .distinct()
                .sorted(Comparator.comparing((String series) -> reaching.getOrDefault(series, 0L))
                        .reversed())
                .toList();
    }

    String describe() {
        String listed = matched > transactions.size()
                ? "The newest %s of %s"
                        .formatted(Words.number(transactions.size()), Units.count(matched, "transaction"))
                : Units.count(matched, "transaction");
        return "%s. Archived up to %s.".formatted(listed, Times.second(summary.archivedUntil()));
    }
}
