package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.search.LogSearch;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Lists archived transactions, to find an accident. */
public final class SearchBinlogs {
    public record Options(RepositorySettings repository, LogSearch.Criteria criteria) {}

    private SearchBinlogs() {}

    /** There may be millions of matches, so they go to {@code matches} one by one, oldest first. */
    public static LogSearch.Summary run(Options options, Consumer<LoggedTransaction> matches, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            return LogSearch.run(repository, options.criteria(), matches, job);
        }
    }

    /** The archive's gaps, from its listing alone. Empty if the repository holds no binary logs. */
    public static Optional<List<History.Gap>> gaps(RepositorySettings settings, Job job) {
        try (Repository repository = Repository.open(settings, job)) {
            List<History> histories = BinlogArchive.overview(repository).histories();
            return histories.isEmpty()
                    ? Optional.empty()
                    : Optional.of(histories.stream()
                            .flatMap(history -> history.missing().stream())
                            .toList());
        }
    }
}
