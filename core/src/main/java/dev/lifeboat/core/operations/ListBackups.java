package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.BinlogArchive;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Every backup in a repository, oldest first. It needs no key. */
public final class ListBackups {
    private static final int REQUESTS_AT_ONCE = 8;

    /** With a series, only its backups are listed. */
    public record Options(RepositorySettings repository, Optional<String> series) {}

    private ListBackups() {}

    public static List<BackupSummary> run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job);
                Workers workers = new Workers("list", job)) {
            List<BackupEntry> entries = repository.list();
            BinlogArchive binlogs = BinlogArchive.read(repository);

            Queue<BackupSummary> summaries = new ConcurrentLinkedQueue<>();
            workers.startEach(entries, REQUESTS_AT_ONCE, entry -> summaries.add(summarise(entry, repository, binlogs)));
            new XbcloudBackups(repository, job)
                    .list(entries)
                    .forEach(backup -> summaries.add(BackupSummary.of(backup)));
            workers.join();
            return summaries.stream()
                    .filter(backup ->
                            options.series().map(backup.series()::equals).orElse(true))
                    .sorted(Comparator.comparing(BackupSummary::started).thenComparing(BackupSummary::name))
                    .toList();
        }
    }

    static BackupSummary summarise(BackupEntry entry, Repository repository, BinlogArchive binlogs) {
        Manifest backup = entry.manifest();
        if (backup == null) {
            return BackupSummary.unfinished(entry);
        }
        Instant proven = Proofs.of(repository, backup).passed();
        return BackupSummary.of(backup, proven, binlogs.window(backup).orElse(null));
    }
}
