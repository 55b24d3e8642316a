package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.storage.Location;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides which backup {@code latest} means, and refuses where that is in doubt. */
final class Latest {
    private Latest() {}

    static Manifest of(
            List<BackupEntry> listing, @Nullable String series, Predicate<Manifest.Kind> usable, Location place) {
        // An unreadable backup counts, so that an older one never stands in for it unnoticed.
        List<BackupEntry> candidates = listing.stream()
                .filter(entry -> entry.state() == State.COMPLETE || entry.state() == State.UNREADABLE)
                .filter(entry -> entry.series().isEmpty()
                        || (mayBe(entry, usable) && (series == null || series.equals(entry.series()))))
                .toList();
        if (candidates.isEmpty()) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "%s holds no complete backup that this command can use%s."
                            .formatted(place, series == null ? "" : " in the series " + series),
                    usable.test(Manifest.Kind.PHYSICAL)
                            ? "`lifeboat list` shows what it holds."
                            : "`lifeboat list` shows what it holds. A physical backup is restored with %s."
                                    .formatted(Option.DATADIR));
        }
        List<String> allSeries = candidates.stream()
                .map(BackupEntry::series)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        if (allSeries.size() > 1) {
            throw Failure.usage(
                    "'latest' could mean any of %d series: %s."
                            .formatted(allSeries.size(), String.join(", ", allSeries)),
                    "Choose one with %s, or give the backup's name.".formatted(Option.SERIES));
        }
        Manifest newest = candidates.get(candidates.size() - 1).requireComplete();
        // An unreadable backup has only its writer's clock to go by, which may be behind the storage's.
        candidates.stream()
                .filter(entry ->
                        entry.state() == State.UNREADABLE && entry.started().isAfter(newest.started()))
                .forEach(BackupEntry::requireComplete);
        new StandIns(listing).rivalAsLatest(newest).ifPresent(rival -> {
            throw Failure.usage(
                    "'latest' is in doubt. The newest backup, %s, %s.".formatted(newest.name(), rival),
                    "Give the name of the one that you mean.");
        });
        // Nor does it stand in for a physical backup, which this command merely cannot use.
        if (series == null
                && newest.isFiltered()
                && BackupEntry.manifests(listing).stream().anyMatch(other -> other.kind() == Manifest.Kind.PHYSICAL)) {
            throw Failure.usage(
                    "'latest' is in doubt. Backup %s is filtered, and the whole backups are physical."
                            .formatted(newest.name()),
                    "Give the name of the one that you mean, or its %s.".formatted(Option.SERIES));
        }
        return newest;
    }

    /** A piped backup begins as a stream, and only its manifest says that it turned out to be a physical one. */
    private static boolean mayBe(BackupEntry entry, Predicate<Manifest.Kind> usable) {
        boolean undecided = entry.manifest() == null && entry.kind() == Manifest.Kind.STREAM;
        return usable.test(entry.kind()) || (undecided && usable.test(Manifest.Kind.PHYSICAL));
    }
}
