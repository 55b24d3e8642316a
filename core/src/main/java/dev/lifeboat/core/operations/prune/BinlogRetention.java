package dev.lifeboat.core.operations.prune;

import dev.lifeboat.core.binlog.archive.ArchiveUpkeep;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.StandIns;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Which archived binary logs no kept backup needs. */
final class BinlogRetention {

    private BinlogRetention() {}

    /** Oldest first. */
    static List<Segment> expired(
            ArchiveUpkeep upkeep,
            List<BackupEntry> kept,
            Predicate<BackupEntry> inUse,
            Prune.Options options,
            Instant now) {
        BinlogArchive archive = upkeep.archive();
        StandIns standIns = new StandIns(kept);
        List<Manifest> starts = BackupEntry.manifests(kept.stream()
                .filter(entry -> entry.manifest() != null
                        && (!isBeforeWindow(entry.manifest(), standIns, archive, options, now) || inUse.test(entry)))
                .toList());
        // A backup without a manifest has no known position, so it keeps every file that grew after it began.
        Instant unsure = kept.stream()
                .filter(entry -> entry.manifest() == null)
                .map(entry -> entry.started().minus(Manifest.CLOCK_SLACK))
                .min(Comparator.naturalOrder())
                .orElse(Instant.MAX);
        Set<String> spared = archive.histories().stream()
                .flatMap(history -> history.segments().stream())
                .filter(segment -> !segment.extent().seen().isBefore(unsure))
                .map(BinlogRetention::file)
                .collect(Collectors.toSet());
        return upkeep.unneededBy(starts).stream()
                .filter(segment -> !spared.contains(file(segment)))
                .toList();
    }

    /** Whether a later backup of the same data already reaches back to the start of the window that is to be kept. */
    private static boolean isBeforeWindow(
            Manifest backup, StandIns kept, BinlogArchive archive, Prune.Options options, Instant now) {
        Duration window = options.keepBinlogs();
        if (window == null || (options.series() != null && !options.series().equals(backup.series()))) {
            return false;
        }
        return kept.newestFirst().stream()
                .filter(later -> kept.follows(later, backup) && kept.isWhole(later))
                .filter(later ->
                        Duration.between(kept.finished(later, now), now).compareTo(window) >= 0)
                .anyMatch(later -> archive.window(later).isPresent());
    }

    private static String file(Segment segment) {
        Segment.Extent extent = segment.extent();
        return extent.server() + "-" + extent.generation() + "/" + extent.file();
    }
}
