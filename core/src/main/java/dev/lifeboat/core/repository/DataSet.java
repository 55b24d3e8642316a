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
    private static final String SHRUNK = "/shrunk";

    /** Sorts backups, given oldest first, into their data sets. The one with the newest backup comes first. */
    static List<DataSet> of(List<Manifest> series) {
        Map<Manifest, Succession> successions = successions(series);
        Map<String, String> replacedBy = new HashMap<>();
        Map<String, List<Manifest>> members = new LinkedHashMap<>();
        for (int i = series.size() - 1; i >= 0; i--) {
            Succession succession = requireNonNull(successions.get(series.get(i)));
            String id = replacedBy.getOrDefault(succession.dataSet(), succession.dataSet());
            succession.replaces().forEach(old -> replacedBy.putIfAbsent(old, id));
            members.computeIfAbsent(id, absent -> new ArrayList<>()).add(series.get(i));
        }
        List<DataSet> sets = new ArrayList<>();
        members.forEach((id, backups) -> {
            String other = requireNonNull(successions.get(backups.get(0))).differsFrom();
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

    /** Release 1.0.0 recorded none, so its backups are sorted by their server and their size. */
    private static Map<Manifest, Succession> successions(List<Manifest> series) {
        Map<Manifest, Succession> successions = new HashMap<>();
        Map<List<Object>, Manifest> lastFull = new HashMap<>();
        Map<String, String> lastDataSet = new HashMap<>();
        Map<String, Manifest> lastMember = new HashMap<>();
        String previous = null;
        for (Manifest backup : series) {
            String server = backup.server();
            Succession succession = backup.succession();
            if (succession == null) {
                String own = lastDataSet.getOrDefault(server, server);
                Manifest full = lastFull.get(List.of(own, backup.kind()));
                boolean shrunk =
                        full != null && Continuity.lostBytes(backup, full).isPresent();
                String id = shrunk ? own + SHRUNK : own;
                // A second backup of the new kind of data shows that the series has moved on.
                succession = new Succession(
                        id, lastMember.containsKey(id) ? null : previous, List.of(), backup.finished(), null);
            } else {
                Manifest last = lastMember.get(succession.dataSet());
                // Two backups that end at the same time are each compared only with what came before both.
                if (last != null
                        && succession.missed(requireNonNull(successions.get(last)))
                        && Continuity.breach(backup, last).isPresent()) {
                    succession = new Succession(
                            succession.dataSet() + SHRUNK, succession.dataSet(), List.of(), succession.order(), null);
                }
                if (succession.differsFrom() == null) {
                    lastDataSet.put(server, succession.dataSet());
                }
            }
            lastMember.put(succession.dataSet(), backup);
            if (!backup.holdsOnlyChanges()) {
                lastFull.put(List.of(succession.dataSet(), backup.kind()), backup);
            }

            previous = succession.dataSet();
            successions.put(backup, succession);
        }
        return successions;
    }
}
