package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The first rows of each table and set of columns, in shares as equal as they allow, so that many rows of one kind hide
 * no other. It never holds more than its limit.
 */
final class RowSample<T> {

    private record Kind(ObjectName table, List<Integer> columns) {}

    private record Kept<T>(int table, long number, T row) {}

    private final long limit;
    private final Map<ObjectName, Integer> tables = new HashMap<>();
    private final Map<Kind, List<Kept<T>>> shares = new LinkedHashMap<>();
    private List<Kept<T>> largest = List.of();
    private long offered;

    RowSample(long limit) {
        this.limit = limit;
    }

    /** Asks for the row only if it is kept. */
    void offer(ObjectName table, List<Integer> columns, Supplier<T> row) {
        Kind kind = new Kind(table, columns);
        boolean full = offered++ >= limit;
        if (full && shares.getOrDefault(kind, List.of()).size() + 1 >= largest.size()) {
            return;
        }
        tables.putIfAbsent(table, tables.size());
        List<Kept<T>> share = shares.computeIfAbsent(kind, absent -> new ArrayList<>());
        share.add(new Kept<>(tables.getOrDefault(table, 0), offered, row.get()));
        if (full) {
            largest.remove(largest.size() - 1);
            largest = shares.values().stream()
                    .max(Comparator.comparingInt(List::size))
                    .orElseThrow();
        } else if (share.size() > largest.size()) {
            largest = share;
        }
    }

    /** Table by table, in the order in which they came. */
    List<T> rows() {
        return shares.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.<Kept<T>>comparingInt(Kept::table).thenComparingLong(Kept::number))
                .map(Kept::row)
                .toList();
    }
}
