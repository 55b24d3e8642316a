package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.rows.RowDigest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One table on its way into the backup. Several readers may each be copying a range of it. */
final class TableCopy {
    private final TableToDump source;
    private final String folder;
    private final Ranges ranges;
    private final Map<Integer, List<Chunk>> chunks = new TreeMap<>();
    private @Nullable Table table;
    private int chunksOpened;
    private int rangesEnded;
    private int lastToEnd = -1;
    private int rangeCount = Integer.MAX_VALUE;
    private long rows;
    private long inexactRows;
    private RowDigest computed = RowDigest.EMPTY;
    private boolean abandoned;
    private boolean outsideSnapshot;

    /** @param number names the table's folder, since its own name may be anything */
    TableCopy(TableToDump source, int number, Ranges ranges) {
        this.source = source;
        this.folder = String.format(Locale.ROOT, "tables/%06d/", number);
        this.ranges = ranges;
    }

    TableToDump source() {
        return source;
    }

    Ranges ranges() {
        return ranges;
    }

    synchronized boolean isDefined() {
        return table != null;
    }

    synchronized void define(RawSql create) {
        table = source.table().withCreate(create);
    }

    synchronized String nextPath() {
        return folder + String.format(Locale.ROOT, "%06d.tsv", ++chunksOpened);
    }

    /** Returns the rows so far. */
    synchronized long count(long moreRows) {
        rows += moreRows;
        return rows;
    }

    synchronized void endRange(Ranges.Range range, List<Chunk> stored, long inexact, RowDigest computedInRange) {
        chunks.put(range.number(), stored);
        ranges.learnFrom(stored);
        inexactRows += inexact;
        computed = computed.plus(computedInRange);
        if (range.last()) {
            rangeCount = range.number() + 1;
        }
        rangesEnded++;
        lastToEnd = range.number();
    }

    synchronized boolean hasEnded(Ranges.Range range) {
        return chunks.containsKey(range.number());
    }

    synchronized boolean wasCompletedBy(Ranges.Range range) {
        return rangesEnded == rangeCount && lastToEnd == range.number() && !abandoned;
    }

    synchronized Optional<KeyCuts> cuts() {
        return ranges.cuts(chunks.values().stream()
                .map(range -> range.stream().mapToLong(Chunk::rows).sum())
                .toList());
    }

    synchronized long inexactRows() {
        return inexactRows;
    }

    /** Its rows may have changed between two readings, so the digest of its computed columns says nothing. */
    synchronized void markOutsideSnapshot() {
        outsideSnapshot = true;
    }

    /** Leaves the table out of the backup. Returns false if that had happened already. */
    synchronized boolean abandon() {
        boolean first = !abandoned;
        abandoned = true;
        return first;
    }

    /** Empty if the table was left out. Call it when all readers have ended. */
    synchronized Optional<StoredTable> stored() {
        if (abandoned) {
            return Optional.empty();
        }
        if (table == null || rangesEnded != rangeCount) {
            throw new IllegalStateException(source.name() + " was not read to its end");
        }
        // A condition of the user need not choose the same rows in the second reading.
        boolean otherRows = !source.conditions().isEmpty() && computed.rows() != rows;
        return Optional.of(new StoredTable(
                table,
                chunks.values().stream().flatMap(List::stream).toList(),
                inexactRows > 0,
                source.computed().isEmpty() || outsideSnapshot || otherRows
                        ? null
                        : new Computed(source.computed(), computed)));
    }
}
