package dev.lifeboat.core.binlog;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A set of GTIDs, in memory that grows with its holes rather than with its size. */
final class GtidRanges {
    private final Map<String, NavigableMap<Long, Long>> lastByFirst = new TreeMap<>();

    void add(Gtid gtid) {
        NavigableMap<Long, Long> ranges = lastByFirst.computeIfAbsent(gtid.source(), source -> new TreeMap<>());
        Map.Entry<Long, Long> before = ranges.floorEntry(gtid.number());
        if (before == null || before.getValue() < gtid.number()) {
            Long after = ranges.remove(gtid.number() + 1);
            boolean joins = before != null && before.getValue() == gtid.number() - 1;
            ranges.put(
                    before != null && joins ? before.getKey() : gtid.number(), after == null ? gtid.number() : after);
        }
    }

    boolean isEmpty() {
        return lastByFirst.isEmpty();
    }

    /** Whether any comes from the MySQL server with this UUID. */
    boolean hasSource(String uuid) {
        return lastByFirst.keySet().stream().anyMatch(source -> source.startsWith(uuid));
    }

    /** The earliest of each MariaDB source. */
    List<Gtid> firsts() {
        return lastByFirst.entrySet().stream()
                .map(source -> new Gtid(source.getKey(), source.getValue().firstKey(), true))
                .toList();
    }

    /** As MySQL spells a set. */
    @Override
    public String toString() {
        return lastByFirst.entrySet().stream()
                .map(source -> source.getValue().entrySet().stream()
                        .map(range -> ":" + range.getKey() + "-" + range.getValue())
                        .collect(Collectors.joining("", source.getKey(), "")))
                .collect(Collectors.joining(","));
    }
}
