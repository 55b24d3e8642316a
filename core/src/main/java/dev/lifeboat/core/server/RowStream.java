package dev.lifeboat.core.server;

import dev.lifeboat.core.server.wire.LongRow;
import dev.lifeboat.core.server.wire.Packet;
import dev.lifeboat.core.server.wire.Wire;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A result that is read as it arrives, with no copy and no allocation for each value. A value is a range of {@link
 * #buffer()}, good until the next call of {@link #next()}. Columns count from 0.
 *
 * <p>The protocol cannot skip the rest of a result, so closing before the end drops the session's connection.
 */
public final class RowStream implements AutoCloseable {

    private final Wire wire;
    private final List<String> columns;
    private final int[] offsets;
    private final int[] lengths;
    private byte[] buffer = new byte[0];
    private boolean ended;

    RowStream(Wire wire, List<String> columns) {
        this.wire = wire;
        this.columns = columns;
        this.offsets = new int[columns.size()];
        this.lengths = new int[columns.size()];
        this.ended = columns.isEmpty();
    }

    public List<String> columns() {
        return columns;
    }

    /** Moves to the next row. False means that the server confirmed the end; a result cut short throws. */
    public boolean next() {
        if (ended) {
            return false;
        }
        ended = true; // Stays so if the read throws: after an error the server sends no more.
        Packet row = wire.readRow();
        if (row == null) {
            wire.skipFurtherResults();
            return false;
        }
        ended = false;
        buffer = row.bytes();
        for (int column = 0; column < offsets.length; column++) {
            if (row.peek() == Packet.NULL_VALUE) {
                row.skip(1);
                lengths[column] = -1;
            } else {
                lengths[column] = (int) row.lengthEncoded();
                offsets[column] = row.position();
                row.skip(lengths[column]);
            }
        }
        return true;
    }

    /** Moves to the next row only if that is a long one, which the caller must then read to its end. */
    public @Nullable LongRow nextIfLong() {
        return ended ? null : wire.readRowIfLong();
    }

    public byte[] buffer() {
        return buffer;
    }

    public int offset(int column) {
        return offsets[column];
    }

    /** -1 for NULL. */
    public int length(int column) {
        return lengths[column];
    }

    public boolean isNull(int column) {
        return lengths[column] < 0;
    }

    /** A copy of one value. */
    public byte @Nullable [] bytes(int column) {
        return isNull(column) ? null : Arrays.copyOfRange(buffer, offsets[column], offsets[column] + lengths[column]);
    }

    /** A copy of the current row. */
    public Row row() {
        byte[][] values = new byte[offsets.length][];
        for (int column = 0; column < values.length; column++) {
            values[column] = bytes(column);
        }
        return new Row(columns, values);
    }

    /** How many warnings the query raised, once {@link #next()} has returned false. */
    public int warnings() {
        return wire.outcome().warnings();
    }

    @Override
    public void close() {
        if (!ended) {
            ended = true;
            wire.abort();
        }
    }
}
