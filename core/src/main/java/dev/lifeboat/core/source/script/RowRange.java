package dev.lifeboat.core.source.script;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The rows of an INSERT from {@code from} up to, but not including, {@code to}. */
record RowRange(Insert insert, int from, int to) {
    static RowRange whole(Insert insert) {
        return new RowRange(insert, 0, insert.rows());
    }

    Statement statement() {
        return insert.statement();
    }

    int rows() {
        return to - from;
    }

    int start() {
        return insert.rowStart(from);
    }

    int end() {
        return insert.rowEnd(to - 1);
    }

    int length() {
        return end() - start();
    }

    /** Its share of the statement's bytes. The shares of a statement's ranges add up to all of it. */
    int share() {
        return (to == insert.rows() ? statement().sql().length : insert.rowStart(to)) - (from == 0 ? 0 : start());
    }

    /** In parts of at most {@code maxBytes}, except that a longer row is a part of its own. */
    List<RowRange> cut(long maxBytes) {
        if (length() <= maxBytes) {
            return List.of(this);
        }
        List<RowRange> parts = new ArrayList<>();
        int first = from;
        for (int row = from + 1; row < to; row++) {
            if (insert.rowEnd(row) - insert.rowStart(first) > maxBytes) {
                parts.add(new RowRange(insert, first, row));
                first = row;
            }
        }
        parts.add(new RowRange(insert, first, to));
        return parts;
    }

    /** Neighbours in lists of about {@code maxBytes} at most, which also end where {@code together} says no. */
    static List<List<RowRange>> pack(List<RowRange> ranges, long maxBytes, BiPredicate<RowRange, RowRange> together) {
        List<List<RowRange>> packs = new ArrayList<>();
        List<RowRange> pack = new ArrayList<>();
        long bytes = 0;
        for (RowRange range : ranges) {
            if (pack.isEmpty() || bytes + range.share() > maxBytes || !together.test(pack.get(0), range)) {
                pack = new ArrayList<>();
                packs.add(pack);
                bytes = 0;
            }
            pack.add(range);
            bytes += range.share();
        }
        return packs;
    }
}
