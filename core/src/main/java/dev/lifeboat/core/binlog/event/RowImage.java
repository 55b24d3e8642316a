package dev.lifeboat.core.binlog.event;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Where the cells of one row lie in a rows event. Its contents are replaced by the next row's. */
public final class RowImage {
    private static final int NULL = -1;
    private static final int NOT_LOGGED = -2;

    private final byte[] bytes;
    private final int[] starts;
    private final int[] lengths;

    RowImage(byte[] bytes, int columns) {
        this.bytes = bytes;
        this.starts = new int[columns];
        this.lengths = new int[columns];
        Arrays.fill(lengths, NOT_LOGGED);
    }

    public int columns() {
        return lengths.length;
    }

    /** Minimal images leave columns out. */
    public boolean has(int column) {
        return column < lengths.length && lengths[column] != NOT_LOGGED;
    }

    /** As the server stores it, without its length. Null for NULL. */
    public byte @Nullable [] cell(int column) {
        return lengths[column] < 0 ? null : Arrays.copyOfRange(bytes, starts[column], starts[column] + lengths[column]);
    }

    /** The columns that an update is seen to write: those that it changes, and those that only this later image has. */
    public BitSet writtenSince(RowImage before) {
        BitSet written = new BitSet();
        for (int i = 0; i < lengths.length; i++) {
            if (has(i) && !(lengths[i] == before.lengths[i] && (lengths[i] == NULL || hasSameBytes(i, before)))) {
                written.set(i);
            }
        }
        return written;
    }

    void set(int column, int start, int length) {
        starts[column] = start;
        lengths[column] = length;
    }

    void setNull(int column) {
        lengths[column] = NULL;
    }

    private boolean hasSameBytes(int column, RowImage other) {
        int start = starts[column];
        int otherStart = other.starts[column];
        return Arrays.equals(
                bytes, start, start + lengths[column], other.bytes, otherStart, otherStart + lengths[column]);
    }
}
