package dev.lifeboat.core.load.journal;

import dev.lifeboat.core.job.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a journal says about one item, by step. */
public record JournalEntries(Map<Integer, List<JournalEntry>> steps) {
    public static final JournalEntries NONE = new JournalEntries(Map.of());

    static Map<Integer, JournalEntries> byItem(List<JournalEntry> marks) {
        return marks.stream()
                .collect(Collectors.groupingBy(
                        JournalEntry::item,
                        Collectors.collectingAndThen(Collectors.groupingBy(JournalEntry::step), JournalEntries::new)));
    }

    public boolean has(int step) {
        return steps.containsKey(step);
    }

    public Optional<JournalEntry> get(int step) {
        return parts(step).stream().findFirst();
    }

    public List<JournalEntry> parts(int step) {
        return steps.getOrDefault(step, List.of());
    }

    public boolean isDone(int step) {
        return parts(step).stream().anyMatch(JournalEntry::isDone);
    }

    /** Whether a table must be loaded again, to see if others have written to it. */
    public boolean awaitsComparison() {
        return parts(JournalEntry.UNDATED).size() > parts(JournalEntry.COMPARED).size();
    }

    /** The rows of a table that are committed. */
    public long rows() {
        return get(JournalEntry.LOADED)
                .map(JournalEntry::value)
                .orElseGet(() -> steps.values().stream()
                        .flatMap(List::stream)
                        .filter(mark -> mark.step() >= 0)
                        .mapToLong(JournalEntry::value)
                        .sum());
    }

    public List<Event.Omission> omissions() {
        return parts(JournalEntry.OMITTED).stream()
                .map(entry -> entry.note().split("\0", 2))
                .map(note -> new Event.Omission(note[0], note[1]))
                .toList();
    }

    JournalEntries with(JournalEntry mark) {
        Map<Integer, List<JournalEntry>> all = new HashMap<>(steps);
        all.put(
                mark.step(),
                Stream.concat(parts(mark.step()).stream(), Stream.of(mark)).toList());
        return new JournalEntries(all);
    }

    public JournalEntries claimOnly() {
        return has(JournalEntry.CLAIMED)
                ? new JournalEntries(Map.of(JournalEntry.CLAIMED, parts(JournalEntry.CLAIMED)))
                : NONE;
    }
}
