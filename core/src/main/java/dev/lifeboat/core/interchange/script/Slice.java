package dev.lifeboat.core.interchange.script;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The rows of an INSERT from {@code from} up to, but not including, {@code to}. */
record Slice(Insert insert, int from, int to) {
    static Slice whole(Insert insert) {
        return new Slice(insert, 0, insert.rows());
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

    /** Its share of the statement's bytes. The shares of a statement's slices add up to all of it. */
    int share() {
        return (to == insert.rows() ? statement().sql().length : insert.rowStart(to)) - (from == 0 ? 0 : start());
    }

    /** In parts of at most {@code maxBytes}, except that a longer row is a part of its own. */
    List<Slice> cut(long maxBytes) {
        if (length() <= maxBytes) {
            return List.of(this);
        }
        List<Slice> parts = new ArrayList<>();
        int first = from;
        for (int row = from + 1; row < to; row++) {
            if (insert.rowEnd(row) - insert.rowStart(first) > maxBytes) {
                parts.add(new Slice(insert, first, row));
                first = row;
            }
        }
        parts.add(new Slice(insert, first, to));
        return parts;
    }

    /** Neighbours in lists of about {@code maxBytes} at most, which also end where {@code together} says no. */
    static List<List<Slice>> pack(List<Slice> slices, long maxBytes, BiPredicate<Slice, Slice> together) {
        List<List<Slice>> packs = new ArrayList<>();
        List<Slice> pack = new ArrayList<>();
        long bytes = 0;
        for (Slice slice : slices) {
            if (pack.isEmpty() || bytes + slice.share() > maxBytes || !together.test(pack.get(0), slice)) {
                pack = new ArrayList<>();
                packs.add(pack);
                bytes = 0;
            }
            pack.add(slice);
            bytes += slice.share();
        }
        return packs;
    }
}
