package dev.lifeboat.core.repository;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The complete backups of one series that are of the same data.
 *
 * @param differsFrom the data set that the series was of when this one arrived in it
 * @param backups newest first, and never empty
 */
record DataSet(String id, @Nullable String differsFrom, List<Manifest> backups) {

    /** Sorts backups, given oldest first, into their data sets. The one with the newest backup comes first. */
    static List<DataSet> of(List<Manifest> series) {
        Successions found = new Successions();
        List<Succession> successions = new ArrayList<>();
        series.forEach(backup -> successions.add(found.next(backup)));
        Map<String, Succession> ofNewest = new HashMap<>();
        Map<String, String> replacedBy = new HashMap<>();
        Map<String, List<Manifest>> members = new LinkedHashMap<>();
        for (int i = series.size() - 1; i >= 0; i--) {
            Succession succession = successions.get(i);
            String id = replacedBy.getOrDefault(succession.dataSet(), succession.dataSet());
            succession.replaces().forEach(old -> replacedBy.putIfAbsent(old, id));
            ofNewest.putIfAbsent(id, succession);
            members.computeIfAbsent(id, absent -> new ArrayList<>()).add(series.get(i));
        }
        List<DataSet> sets = new ArrayList<>();
        members.forEach((id, backups) -> {
            String other = requireNonNull(ofNewest.get(id)).differsFrom();
            other = other == null ? null : replacedBy.getOrDefault(other, other);
            sets.add(new DataSet(id, members.containsKey(other) && !id.equals(other) ? other : null, backups));
        });
        return sets;
    }

    Manifest newest() {
        return backups.get(0);
    }

    /** Empty if a new backup belongs here; else why not, as the rest of a sentence about it. */
    Optional<String> breach(Manifest next, ToIntFunction<Manifest> tablesWithRows) {
        List<Manifest> ofItsKind =
                backups.stream().filter(backup -> backup.kind() == next.kind()).toList();
        Manifest previous = ofItsKind.isEmpty() ? newest() : ofItsKind.get(0);
        Coverage now = next.coverage();
        // Release 1.0.0 did not record its selection, so there the number of tables has to tell.
        boolean mayBeNarrower = now != null
                && !now.selection().isEmpty()
                && previous.coverage() == null
                && !now.isSelectionOf(next.series());
        return Continuity.breach(next, previous)
                .or(() -> Optional.of(Continuity.OTHER_SELECTION)
                        .filter(reason ->
                                mayBeNarrower && requireNonNull(now).tables() < tablesWithRows.applyAsInt(previous)))
                .or(() -> ofItsKind.stream()
                        .filter(backup -> !backup.holdsOnlyChanges())
                        .findFirst()
                        .flatMap(full -> Continuity.lostBytes(next, full)));
    }
}
