package dev.lifeboat.core.dump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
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

    /** A last range with less than this fraction of the usual rows takes in those that are appended. */
    private static final int SHORT = 4;

    /** An integer key with at most this many values for each row is cut by arithmetic, which costs no reading. */
    private static final int DENSE = 4;

    /** @param from what follows FROM in the query for the range's rows */
    record Range(int number, String from, boolean last) {}

    private final TableToDump source;
    private final long bytesPerRange;
    private final @Nullable SplitKey key;
    private final @Nullable KeyCuts earlier;
    private final List<List<String>> boundaries = new ArrayList<>();
    private long rowsPerRange;
    private @Nullable List<String> start;
    private @Nullable Steps steps;
    private int count;

    /** The boundaries of a dense key. */
    private record Steps(BigInteger lowest, BigInteger highest, BigInteger width) {}

    Ranges(TableToDump source, int readers, long chunkSize, Optional<KeyCuts> earlierCuts) {
        this.bytesPerRange = Math.max(
                Math.min(chunkSize, SMALLEST_RANGE_BYTES),
                Math.min(source.estimatedBytes() / readers / RANGES_PER_READER, chunkSize * MOST_CHUNKS_PER_RANGE));
        this.source = source;
        this.rowsPerRange = Math.max(
                1, (long) ((double) source.estimatedRows() * bytesPerRange / Math.max(source.estimatedBytes(), 1)));
        // The smallest InnoDB table takes a page of 16 KiB, whatever it holds.
        boolean large = source.estimatedBytes() > Math.max(bytesPerRange, 16 * Units.KIB) && source.estimatedRows() > 1;
        SplitKey splitKey = source.splitKey();
        // Any other key's ranges are checked by a count, which a condition such as RAND() < 0.1 would not meet twice.
        boolean splittable = splitKey != null
                && source.hasRowsToRead()
                && (source.conditions().isEmpty() || splitKey.isAllIntegers());
        this.earlier = earlierCuts
                .filter(cuts -> splitKey != null && cuts.key().equals(splitKey.definition()))
                .orElse(null);
        boolean wasCut = earlier != null && !earlier.boundaries().isEmpty();
        this.key = splittable && (wasCut || (large && readers > 1)) ? splitKey : null;
    }

    /** What follows FROM to read all the wanted rows of a table in the order of its key. */
    static String whole(TableToDump source) {
        return within(source, List.of());
    }

    private static String within(TableToDump source, List<String> bounds) {
        StringJoiner conditions = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        bounds.forEach(conditions::add);
        source.conditions().forEach(conditions::add);
        return byKey(source) + conditions;
    }

    private static String byKey(TableToDump source) {
        String table = RowFormat.of(source.table()).source(source.name());
        SplitKey key = source.splitKey();
        return key == null ? table : table + " FORCE INDEX (" + Sql.name(key.index()) + ")";
    }

    /** The next range. Call it for one range at a time, and not after the last. If it throws, it may be called again. */
    Range next(Session session) {
        if (key == null) {
            return new Range(count++, whole(source), true);
        }
        Optional<List<byte[]>> values = nextBoundary(session, key);
        // Should the server's comparison ever fail to pass the last boundary, the rest is one range.
        List<String> end = values.flatMap(key::position)
                .filter(position -> !position.equals(start))
                .orElse(null);
        if (end != null) {
            boundaries.add(
                    values.orElseThrow().stream().map(HexFormat.of()::formatHex).toList());
        }
        String from = within(source, key.between(start, end));
        start = end;
        return new Range(count++, from, end == null);
    }

    /** Once every range has been read. An empty range is joined to its neighbour, so that none pile up over the nights. */
    Optional<KeyCuts> cuts(List<Long> rowsByRange) {
        List<Integer> filled = IntStream.range(0, rowsByRange.size())
                .filter(range -> rowsByRange.get(range) > 0)
                .boxed()
                .toList();
        return Optional.ofNullable(source.splitKey())
                .filter(splitKey -> !filled.isEmpty())
                .map(splitKey -> new KeyCuts(
                        source.name(),
                        splitKey.definition(),
                        filled.stream()
                                .skip(1)
                                .map(range -> boundaries.get(range - 1))
                                .toList(),
                        rowsByRange.get(filled.get(filled.size() - 1))));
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

    private Optional<List<byte[]>> nextBoundary(Session session, SplitKey key) {
        if (earlier != null && count < earlier.boundaries().size()) {
            return Optional.of(earlier.boundaries().get(count).stream()
                    .map(HexFormat.of()::parseHex)
                    .toList());
        }
        if (earlier != null) {
            // Appended rows get a range of their own, so that the earlier last one is reused, unless that was short.
            boolean keepsLast = count == earlier.boundaries().size() && earlier.lastRows() >= rowsPerRange() / SHORT;
            return keepsLast
                    ? keyAt(session, key, within(source, key.between(start, null)), earlier.lastRows())
                    : walk(session, key);
        }
        if (count == 0) {
            steps = denseSteps(session, key);
        }
        if (steps == null) {
            return walk(session, key);
        }
        BigInteger boundary = steps.lowest().add(steps.width().multiply(BigInteger.valueOf(count + 1L)));
        return boundary.compareTo(steps.highest()) > 0
                ? Optional.empty()
                : Optional.of(List.of(boundary.toString().getBytes(UTF_8)));
    }

    private @Nullable Steps denseSteps(Session session, SplitKey key) {
        if (!key.whole() || key.parts().size() > 1 || !key.isAllIntegers()) {
            return null;
        }
        Row ends = session.row("SELECT MIN(%1$s), MAX(%1$s) FROM %2$s"
                .formatted(key.parts().get(0).name(), byKey(source)));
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
    private Optional<List<byte[]>> walk(Session session, SplitKey key) {
        return start == null
                ? keyAt(session, key, byKey(source), rowsPerRange())
                : keyAt(session, key, byKey(source) + " WHERE " + key.above(start), rowsPerRange() - 1);
    }

    private static Optional<List<byte[]>> keyAt(Session session, SplitKey key, String from, long rowsBefore) {
        return session.first("SELECT %s FROM %s ORDER BY %s LIMIT %d, 1"
                        .formatted(
                                key.parts().stream().map(KeyPart::select).collect(joining(", ")),
                                from,
                                key.parts().stream().map(KeyPart::name).collect(joining(", ")),
                                rowsBefore))
                .map(row -> IntStream.range(0, key.parts().size())
                        .mapToObj(row::bytes)
                        .toList());
    }
}
