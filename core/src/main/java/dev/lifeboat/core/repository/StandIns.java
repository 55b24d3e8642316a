package dev.lifeboat.core.repository;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/**
 * Which backups of a listing stand in for which. {@code latest}, {@code prune}, {@code check}, {@code copy} and
 * increments all ask here. It reads nothing but manifests, so it needs no key.
 */
public final class StandIns {
    /** How many replaced data sets a manifest goes on naming, for copies elsewhere, after their last backup has gone. */
    private static final int REMEMBERED = 50;

    /** A profile can put a plain stream into the series of a server, where it is no backup of that server. */
    private record Series(String name, boolean plainStreams) {
        static Series of(Manifest backup) {
            return new Series(backup.series(), backup.kind() == Manifest.Kind.STREAM);
        }
    }

    private final Lineage lineage;
    private final Map<String, BackupEntry> entries = new HashMap<>();
    private final Map<Series, List<DataSet>> dataSets = new HashMap<>();
    private final Map<String, DataSet> dataSetByBackup = new HashMap<>();

    public StandIns(List<BackupEntry> listing) {
        lineage = new Lineage(listing.stream().sorted(BackupEntry.OLDEST_FIRST).toList());
        listing.forEach(entry -> entries.put(entry.name(), entry));
        lineage.backups().stream()
                .collect(Collectors.groupingBy(Series::of))
                .forEach((series, backups) -> dataSets.put(series, DataSet.of(backups)));
        dataSets.values().stream()
                .flatMap(List::stream)
                .forEach(set -> set.backups().forEach(backup -> dataSetByBackup.put(backup.name(), set)));
    }

    /** Entries for backups whose writer recorded no succession. Each is placed as a writer would have placed it. */
    public static List<BackupEntry> placed(Collection<Manifest> backups) {
        List<BackupEntry> placed = new ArrayList<>();
        for (Manifest backup : backups.stream()
                .sorted(Comparator.comparing(Manifest::finished).thenComparing(Manifest::name))
                .toList()) {
            Succession found = new StandIns(placed).succession(backup, backup.finished(), false, unread -> 0);
            // The nameless data set may be that of other backups in the series, which these were not compared with.
            String id = found.dataSet().isEmpty() ? backup.id() : found.dataSet();
            Succession succession =
                    new Succession(id, found.differsFrom(), found.replaces(), found.order(), found.after());
            placed.add(BackupEntry.complete(backup.with(backup.name(), succession), backup.finished()));
        }
        return placed;
    }

    public Lineage lineage() {
        return lineage;
    }

    public List<Manifest> newestFirst() {
        List<Manifest> backups = new ArrayList<>(lineage.backups());
        Collections.reverse(backups);
        return backups;
    }

    /** Whether whoever has {@code newer} has no need of {@code older}, other than to go back in time. */
    public boolean standsIn(Manifest newer, Manifest older) {
        return newer.kind() == older.kind()
                && follows(newer, older)
                && isAsWhole(newer, older)
                && lineage.isIntact(newer);
    }

    /** Whether it is a later backup of the same data, of whatever kind. */
    public boolean follows(Manifest newer, Manifest older) {
        return areOfSameData(newer, older) && BackupEntry.OLDEST_FIRST.compare(entry(newer), entry(older)) > 0;
    }

    /** Streams that were given no series have nothing in common that anyone knows of. */
    private boolean areOfSameData(Manifest one, Manifest other) {
        return !one.series().equals(Layout.NO_SERIES)
                && Series.of(one).equals(Series.of(other))
                && dataSet(one).id().equals(dataSet(other).id());
    }

    /** The backups that retention counts together: of one series, data set and kind. Each list is newest first. */
    public List<List<Manifest>> peers() {
        return dataSets.values().stream()
                .flatMap(List::stream)
                .flatMap(set -> set.backups().stream().collect(Collectors.groupingBy(Manifest::kind)).values().stream())
                .toList();
    }

    /** Whether nothing is known to be missing from it. */
    public boolean isWhole(Manifest backup) {
        return backup.skipped() == 0 && !backup.isUnchecked() && lineage.isIntact(backup);
    }

    /** When it finished. For a date in the future, which is from a wrong clock, the storage's time has to do. */
    public Instant finished(Manifest backup, Instant now) {
        return backup.finished().isAfter(now.plus(Manifest.CLOCK_SLACK))
                ? entry(backup).order()
                : backup.finished();
    }

    /** A backup of its series that this one must not be taken for, and why not, as the rest of a sentence. */
    public record Rival(Manifest backup, String difference) {
        @Override
        public String toString() {
            return "does not stand in for %s: it %s".formatted(backup.name(), difference);
        }
    }

    /** Empty if the backup is of the data that its series is of. */
    public Optional<Rival> rival(Manifest backup) {
        if (backup.series().equals(Layout.NO_SERIES)) {
            return Optional.empty();
        }
        DataSet own = dataSet(backup);
        // Two data sets that never met in one repository come together by copying, and neither has precedence.
        Predicate<DataSet> rivals = own.differsFrom() != null
                ? other -> other.id().equals(own.differsFrom())
                : other -> !other.id().equals(own.id())
                        && other.differsFrom() == null
                        && other.newest().succession() != null;
        return dataSetsBeside(backup).stream()
                .filter(rivals)
                .findFirst()
                .map(other -> new Rival(
                        other.newest(), other.breach(backup, unread -> 0).orElse("is of other data, or of less")));
    }

    /** Empty if the backup may be taken as the latest of its series. */
    public Optional<Rival> rivalAsLatest(Manifest backup) {
        return rival(backup)
                .or(() -> dataSet(backup).backups().stream()
                        .filter(other -> backup.isUnchecked() && !other.isUnchecked() && areOfSameData(backup, other))
                        .findFirst()
                        .map(checked -> new Rival(checked, "came through a pipe, and may be cut short")));
    }

    /**
     * Places a backup that is about to be committed.
     *
     * @param stored the storage's time
     * @param supersede whether the user has said that it is to stand in for all earlier backups of the series
     * @param tablesWithRows counts those of a logical backup that has no coverage
     */
    Succession succession(Manifest next, Instant stored, boolean supersede, ToIntFunction<Manifest> tablesWithRows) {
        List<DataSet> all = next.series().equals(Layout.NO_SERIES) ? List.of() : dataSetsBeside(next);
        Instant after = lineage.backups().stream()
                .filter(backup -> backup.series().equals(next.series()))
                .map(backup -> entry(backup).order())
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        Instant order = stored.isAfter(after) ? stored : after.plusMillis(1);
        List<DataSet> continued = all.stream()
                .filter(set -> supersede || set.breach(next, tablesWithRows).isEmpty())
                .sorted(Comparator.comparing(set -> set.differsFrom() != null))
                .toList();
        boolean established = supersede || continued.stream().anyMatch(set -> set.differsFrom() == null);
        String differsFrom = established
                ? null
                : all.stream()
                        .filter(set -> set.differsFrom() == null)
                        .map(DataSet::id)
                        .findFirst()
                        .orElse(null);
        String id;
        if (!continued.isEmpty() && !supersede) {
            id = continued.get(0).id();
        } else {
            // The first two streams of a series may be stored at once, and must not become rivals.
            id = all.isEmpty() && next.server().isEmpty() ? "" : next.id();
        }
        // A data set that fell short stays apart, or its backups would come to stand in for better ones.
        List<DataSet> joined = continued.stream()
                .filter(set -> supersede || set.id().equals(id) || (set.differsFrom() == null && isAbsorbed(set, next)))
                .toList();
        return new Succession(id, differsFrom, replaced(joined, id), order, after);
    }

    private static boolean isAbsorbed(DataSet set, Manifest next) {
        return next.skipped() == 0
                && !next.isUnchecked()
                && set.backups().stream().allMatch(backup -> backup.kind() == next.kind());
    }

    private static List<String> replaced(List<DataSet> continued, String own) {
        Set<String> ids = new LinkedHashSet<>();
        List<Succession> recorded = continued.stream()
                .flatMap(set -> set.backups().stream())
                .map(Manifest::succession)
                .filter(Objects::nonNull)
                .toList();
        recorded.forEach(succession -> ids.add(succession.dataSet()));
        // A backup that readers have set apart still names the data set that it fell short of.
        continued.forEach(set -> ids.remove(set.differsFrom()));
        continued.forEach(set -> ids.add(set.id()));
        recorded.stream()
                .flatMap(succession -> succession.replaces().stream())
                .distinct()
                .limit(REMEMBERED)
                .forEach(ids::add);
        ids.remove(own);
        return List.copyOf(ids);
    }

    private static boolean isAsWhole(Manifest newer, Manifest older) {
        Coverage now = newer.coverage();
        Coverage before = older.coverage();
        boolean lacksAccounts = now != null && before != null && before.accounts() && !now.accounts();
        boolean fewerTables = now != null && before != null && now.tables() < before.tables();
        // Of two backups of release 1.0.0, only the size can show that one selected less.
        boolean smaller = newer.succession() == null
                && older.succession() == null
                && newer.kind() == Manifest.Kind.LOGICAL
                && newer.objects() < older.objects()
                && newer.rawBytes() < 0.9 * older.rawBytes();
        if (lacksAccounts
                || smaller
                || (newer.isFiltered() && !older.isFiltered())
                || (newer.isUnchecked() && !older.isUnchecked())) {
            return false;
        }
        return newer.skipped() == 0 || (newer.skipped() <= older.skipped() && !fewerTables);
    }

    private List<DataSet> dataSetsBeside(Manifest backup) {
        return dataSets.getOrDefault(Series.of(backup), List.of());
    }

    private DataSet dataSet(Manifest backup) {
        return requireNonNull(dataSetByBackup.get(backup.name()));
    }

    private BackupEntry entry(Manifest backup) {
        return requireNonNull(entries.get(backup.name()));
    }
}
