package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one table into ranges of its key, one after another. Each starts where the last ended, and the first and the last
 * have no outer bound, so every row is in exactly one whatever the estimates said.
 */
final class Ranges {
    /** Several ranges for each reader, so that all of them finish at about the same time. */
    private static final int RANGES_PER_READER = 4;

    private static final int MOST_CHUNKS_PER_RANGE = 16;
    private static final long SMALLEST_RANGE_BYTES = 2L * Units.MIB;

    /** An integer key with at most this many values for each row is cut by arithmetic, which costs no reading. */
    private static final int DENSE = 4;

    /** @param from what follows FROM in the query for the range's rows */
    record Range(int number, String from, boolean last) {}

    private final TableToDump source;
    private final long bytesPerRange;
    private final @Nullable SplitKey key;
    private long rowsPerRange;
    private @Nullable List<String> start;
    private @Nullable Steps steps;
    private int count;

    /** The boundaries of a dense key. */
    private record Steps(BigInteger lowest, BigInteger highest, BigInteger width) {}

    Ranges(TableToDump source, int readers, long chunkSize) {
        this.bytesPerRange = Math.max(
                Math.min(chunkSize, SMALLEST_RANGE_BYTES),
                Math.min(source.estimatedBytes() / readers / RANGES_PER_READER, chunkSize * MOST_CHUNKS_PER_RANGE));
        this.source = source;
        this.rowsPerRange = Math.max(
                1, (long) ((double) source.estimatedRows() * bytesPerRange / Math.max(source.estimatedBytes(), 1)));
        // The smallest InnoDB table takes a page of 16 KiB, whatever it holds.
        boolean large = source.estimatedBytes() > Math.max(bytesPerRange, 16 * Units.KIB) && source.estimatedRows() > 1;
        this.key = large && readers > 1 ? source.splitKey() : null;
    }

    /** What follows FROM to read all of a table in the order of its key. */
    static String whole(TableToDump source) {
        String table = RowFormat.of(source.table()).source(source.name());
        SplitKey key = source.splitKey();
        return key == null ? table : table + " FORCE INDEX (" + Sql.name(key.index()) + ")";
    }

    /** The next range. Call it for one range at a time, and not after the last. */
    Range next(Session session) {
        if (key == null) {
            return new Range(count++, whole(source), true);
        }
        List<String> end = nextBoundary(session, key).orElse(null);
        String where = key.where(start, end);
        start = end;
        return new Range(count++, whole(source) + where, end == null);
    }

    /** Widens the ranges to come if a finished one shows the statistics to be far out, as after a bulk load. */
    synchronized void learnFrom(List<Chunk> finished) {
        long rows = finished.stream().mapToLong(Chunk::rows).sum();
        long bytes = finished.stream().mapToLong(Chunk::bytes).sum();
        // Half, because rows take more room in the table than as text.
        rowsPerRange = Math.max(rowsPerRange, (long) ((double) rows * bytesPerRange / Math.max(bytes, 1) / 2));
    }

    private synchronized long rowsPerRange() {
        return rowsPerRange;
    }

    /** Whether the ranges rest on the server comparing values just as it sorts them, which is worth checking. */
    boolean dependsOnCollation() {
        return count > 1 && key != null && !key.isAllIntegers();
    }

    private Optional<List<String>> nextBoundary(Session session, SplitKey key) {
        if (count == 0) {
            steps = denseSteps(session, key);
        }
        if (steps == null) {
            return walk(session, key);
        }
        BigInteger boundary = steps.lowest().add(steps.width().multiply(BigInteger.valueOf(count + 1L)));
        return boundary.compareTo(steps.highest()) > 0 ? Optional.empty() : Optional.of(List.of(boundary.toString()));
    }

    private @Nullable Steps denseSteps(Session session, SplitKey key) {
        if (!key.whole() || key.parts().size() > 1 || !key.isAllIntegers()) {
            return null;
        }
        Row ends = session.row("SELECT MIN(%1$s), MAX(%1$s) FROM %2$s"
                .formatted(key.parts().get(0).name(), whole(source)));
        if (ends.isNull(0)) {
            return null;
        }
        BigInteger lowest = new BigInteger(ends.text(0));
        BigInteger highest = new BigInteger(ends.text(1));
        BigInteger span = highest.subtract(lowest).add(BigInteger.ONE);
        BigInteger rows = BigInteger.valueOf(source.estimatedRows());
        if (span.compareTo(rows.multiply(BigInteger.valueOf(DENSE))) > 0) {
            return null;
        }
        BigInteger ranges =
                BigInteger.valueOf(Math.max(1, Math.round((double) source.estimatedRows() / rowsPerRange())));
        return new Steps(lowest, highest, span.divide(ranges).add(BigInteger.ONE));
    }

    /** Has the server count along the index to a real row, which works for any key and any gaps. */
    private Optional<List<String>> walk(Session session, SplitKey key) {
        Optional<Row> row = session.first("SELECT %s FROM %s%s ORDER BY %s LIMIT %d, 1"
                .formatted(
                        key.parts().stream().map(KeyPart::select).collect(joining(", ")),
                        whole(source),
                        start == null ? "" : " WHERE " + key.above(start),
                        key.parts().stream().map(KeyPart::name).collect(joining(", ")),
                        rowsPerRange() - (start == null ? 0 : 1)));
        if (row.isEmpty()) {
            return Optional.empty();
        }
        List<String> literals = new ArrayList<>();
        for (int i = 0; i < key.parts().size(); i++) {
            key.parts().get(i).literal(row.get().bytes(i)).ifPresent(literals::add);
        }
        // Should the server's comparison ever fail to pass the last boundary, the rest is one range.
        return literals.size() < key.parts().size() || literals.equals(start)
                ? Optional.empty()
                : Optional.of(literals);
    }
}
