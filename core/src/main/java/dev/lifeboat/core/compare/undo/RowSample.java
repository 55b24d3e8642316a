package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The first rows of each table, in shares as equal as the tables allow. It never holds more than its limit. */
final class RowSample<T> {

    private final long limit;
    private final Map<ObjectName, List<T>> shares = new LinkedHashMap<>();
    private List<T> largest = List.of();
    private long size;

    RowSample(long limit) {
        this.limit = limit;
    }

    /** Asks for the row only if it is kept. */
    void offer(ObjectName table, Supplier<T> row) {
        List<T> share = shares.computeIfAbsent(table, name -> new ArrayList<>());
        if (size < limit) {
            share.add(row.get());
            size++;
            largest = share.size() > largest.size() ? share : largest;
        } else if (share.size() + 1 < largest.size()) {
            largest.remove(largest.size() - 1);
            share.add(row.get());
            largest = shares.values().stream()
                    .max(Comparator.comparingInt(List::size))
                    .orElseThrow();
        }
    }

    /** Table by table. */
    List<T> rows() {
        return shares.values().stream().flatMap(List::stream).toList();
    }
}
