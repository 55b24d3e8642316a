package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.StandIns;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Every backup in a repository, oldest first. It needs no key. */
public final class ListBackups {
    private static final int REQUESTS_AT_ONCE = 8;

    /** With a series, only its backups are listed. */
    public record Options(RepositorySettings repository, Optional<String> series) {}

    private ListBackups() {}

    public static List<BackupSummary> run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job);
                Workers workers = new Workers("list", job)) {
            XbcloudBackups xbcloud = new XbcloudBackups(repository, job);
            List<BackupEntry> ours = repository.list();
            Set<BackupEntry> own = Set.copyOf(ours);
            List<BackupEntry> entries = xbcloud.addTo(ours, options.series().orElse(null));
            StandIns standIns = new StandIns(entries);
            BinlogArchive binlogs = binlogs(repository, standIns, options.series());
            EventLog events = repository.events().snapshot();
            Map<BackupSummary, Instant> order = new ConcurrentHashMap<>();
            workers.startEach(
                    entries,
                    REQUESTS_AT_ONCE,
                    entry -> order.put(
                            entry.manifest() != null || own.contains(entry)
                                    ? summarise(entry, standIns, repository, events, binlogs)
                                    : withoutManifest(entry, xbcloud),
                            entry.order()));
            workers.join();
            return order.entrySet().stream()
                    .sorted(Map.Entry.<BackupSummary, Instant>comparingByValue()
                            .thenComparing(backup -> backup.getKey().started())
                            .thenComparing(backup -> backup.getKey().name()))
                    .map(Map.Entry::getKey)
                    .filter(backup ->
                            options.series().map(backup.series()::equals).orElse(true))
                    .toList();
        }
    }

    /** The repositories in the folders below a location. */
    public static List<String> repositoriesBelow(RepositorySettings settings, Job job) {
        try (Transfer storage = Transfer.open(settings.storage(), settings.transfer(), job)) {
            return RepositorySearch.run(storage, job).stream()
                    .filter(found -> found.problem() == null)
                    .map(found -> found.storage().location())
                    .filter(location -> !location.equals(storage.location()))
                    .map(Location::toString)
                    .toList();
        }
    }

    /** Examined from the newest backup on. Doing so for older ones would take as long as the archive is old. */
    static BinlogArchive binlogs(Repository repository, StandIns standIns, Optional<String> series) {
        BinlogArchive overview = BinlogArchive.overview(repository);
        return standIns.newestFirst().stream()
                .filter(backup -> !backup.server().isEmpty() && !backup.isFiltered())
                .filter(backup -> series.map(backup.series()::equals).orElse(true))
                .findFirst()
                .map(overview::examinedFor)
                .orElse(overview);
    }

    /** One in an archive tier cannot be read, but its listing shows whether it is complete. */
    private static BackupSummary withoutManifest(BackupEntry entry, XbcloudBackups xbcloud) {
        boolean archived = entry.problem() != null && entry.problem().kind() == Failure.Kind.REFUSED;
        return (archived ? xbcloud.named(entry.name()).map(BackupSummary::of) : Optional.<BackupSummary>empty())
                .orElseGet(() -> BackupSummary.unfinished(entry, BackupSummary.XBCLOUD_LAYOUT));
    }

    static BackupSummary summarise(
            BackupEntry entry, StandIns standIns, Repository repository, EventLog events, BinlogArchive binlogs) {
        Manifest backup = entry.manifest();
        if (backup == null) {
            return BackupSummary.unfinished(entry, BackupSummary.OWN_LAYOUT);
        }
        Instant proven = Proofs.of(events, backup).passed();
        return BackupSummary.of(
                backup,
                proven,
                proven != null && Proofs.includeReplay(repository, backup, proven),
                backup.inXbcloudLayout() ? null : binlogs.window(backup).orElse(null),
                standIns.lineage().missingLink(backup).orElse(null),
                Proofs.objection(events, standIns.lineage(), backup).orElse(null),
                standIns.rival(backup).map(rival -> rival.backup().name()).orElse(null),
                repository.holds(events).inForce(backup));
    }
}
