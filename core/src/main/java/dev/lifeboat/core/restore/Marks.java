package dev.lifeboat.core.restore;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a journal says about one item, by step. */
record Marks(Map<Integer, List<Mark>> steps) {
    static final Marks NONE = new Marks(Map.of());

    static Map<Integer, Marks> byItem(List<Mark> marks) {
        return marks.stream()
                .collect(Collectors.groupingBy(
                        Mark::item, Collectors.collectingAndThen(Collectors.groupingBy(Mark::step), Marks::new)));
    }

    boolean has(int step) {
        return steps.containsKey(step);
    }

    Optional<Mark> get(int step) {
        return parts(step).stream().findFirst();
    }

    List<Mark> parts(int step) {
        return steps.getOrDefault(step, List.of());
    }

    boolean isDone(int step) {
        return parts(step).stream().anyMatch(Mark::isDone);
    }

    /** The rows of a table that are committed. */
    long rows() {
        return get(Mark.LOADED)
                .map(Mark::value)
                .orElseGet(() -> steps.values().stream()
                        .flatMap(List::stream)
                        .filter(mark -> mark.step() >= 0)
                        .mapToLong(Mark::value)
                        .sum());
    }

    Marks claimOnly() {
        return has(Mark.CLAIMED) ? new Marks(Map.of(Mark.CLAIMED, parts(Mark.CLAIMED))) : NONE;
    }
}
