package dev.lifeboat.core.rows;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.wire.LongRow;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import net.jpountz.xxhash.StreamingXXHash64;

/** Turns rows as the server sends them into stored rows, a batch at a time, and keeps their digest. */
public final class RowEncoder {
    private static final int BATCH_BYTES = 128 * Units.KIB;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    /** The letter that follows a backslash for each byte that needs one, and otherwise 0. */
    private static final byte[] ESCAPES = new byte[256];

    static {
        ESCAPES[0] = '0';
        ESCAPES['\t'] = 't';
        ESCAPES['\n'] = 'n';
        ESCAPES['\\'] = '\\';
    }

    private byte[] text = new byte[2 * BATCH_BYTES];
    private int length;
    private long rows;
    private long sum;
    private long lastHash;
    private int lastLength;

    /** Adds the first {@code fields} fields of the current row. */
    public void add(RowStream row, int fields) {
        byte[] packet = row.buffer();
        int start = length;
        for (int i = 0; i < fields; i++) {
            int size = row.length(i);
            if (size < 0) {
                addNull();
            } else {
                int from = row.offset(i);
                reserve(size + 1L + (size > BATCH_BYTES ? countEscapes(packet, from, size) : size));
                length = escape(packet, from, from + size, text, length);
            }
            text[length++] = '\t';
        }
        endRow(length - start, RowDigest.hash(text, start, length - start - 1));
    }

    /**
     * The same for a long row, which must begin its batch. All but its last part goes to {@code parts}, and that stays
     * as the batch.
     */
    public void add(LongRow row, int fields, ObjIntConsumer<byte[]> parts) {
        StreamingXXHash64 hash = RowDigest.hashInParts();
        byte[] piece = new byte[BATCH_BYTES];
        long passedOn = 0;
        for (int i = 0; i < fields; i++) {
            long left = row.nextValue();
            if (left < 0) {
                addNull();
            }
            while (left > 0) {
                int size = (int) Math.min(left, piece.length);
                row.read(piece, 0, size);
                left -= size;
                reserve(2L * size);
                length = escape(piece, 0, size, text, length);
                requireFit(passedOn + length);
                if (isFull()) {
                    hash.update(text, 0, length);
                    parts.accept(text, length);
                    passedOn += length;
                    length = 0;
                }
            }
            reserve(1);
            text[length++] = '\t';
        }
        requireFit(passedOn + length);
        hash.update(text, 0, length - 1);
        endRow((int) (passedOn + length), hash.getValue());
    }

    /** True after about one row in every {@code spacing} bytes. It depends on the last row alone, wherever that stands. */
    public boolean isAtCutPoint(int spacing) {
        return (((lastHash >>> 32) * spacing) >>> 32) < lastLength;
    }

    /** Whether enough has gathered to be worth passing on. */
    public boolean isFull() {
        return length >= BATCH_BYTES;
    }

    /** The batch is the first {@link #length()} bytes. */
    public byte[] text() {
        return text;
    }

    public int length() {
        return length;
    }

    /** Starts the next batch, and returns the digest of the one that ends. */
    public RowDigest reset() {
        RowDigest digest = new RowDigest(rows, sum);
        length = 0;
        rows = 0;
        sum = 0;
        if (text.length > 32 * BATCH_BYTES) {
            text = new byte[2 * BATCH_BYTES];
        }
        return digest;
    }

    private void addNull() {
        reserve(3);
        text[length++] = '\\';
        text[length++] = 'N';
    }

    private void endRow(int rowLength, long hash) {
        text[length - 1] = '\n';
        lastLength = rowLength;
        lastHash = hash;
        sum += hash;
        rows++;
    }

    private static int escape(byte[] source, int from, int to, byte[] target, int at) {
        int in = from;
        int out = at;
        // Most text needs no escape, which eight bytes at a time can tell: none is below 11, and none a backslash.
        while (to - in >= Long.BYTES) {
            long word = (long) LONGS.get(source, in);
            long slashes = word ^ (ONES * '\\');
            if (((((word - ONES * 11) & ~word) | ((slashes - ONES) & ~slashes)) & HIGH_BITS) == 0) {
                LONGS.set(target, out, word);
                out += Long.BYTES;
            } else {
                out = escapeEach(source, in, in + Long.BYTES, target, out);
            }
            in += Long.BYTES;
        }
        return escapeEach(source, in, to, target, out);
    }

    private static int escapeEach(byte[] source, int from, int to, byte[] target, int at) {
        int out = at;
        for (int in = from; in < to; in++) {
            byte b = source[in];
            byte letter = ESCAPES[b & 0xFF];
            if (letter != 0) {
                target[out++] = '\\';
                b = letter;
            }
            target[out++] = b;
        }
        return out;
    }

    private static int countEscapes(byte[] source, int from, int size) {
        int count = 0;
        for (int in = from; in < from + size; in++) {
            count += ESCAPES[source[in] & 0xFF] == 0 ? 0 : 1;
        }
        return count;
    }

    private void reserve(long more) {
        if (length + more > text.length) {
            requireFit(length + more);
            text = Arrays.copyOf(text, (int) Math.min(length + more + BATCH_BYTES, LARGEST_ARRAY));
        }
    }

    /** Whoever compares or exports a row holds it in one array. */
    private static void requireFit(long bytes) {
        if (bytes > LARGEST_ARRAY) {
            throw Failure.failed(
                    Subject.SERVER,
                    "A row takes more than 2 GiB, which is the most that a logical backup can hold.",
                    "Leave its table out with %s, or take a backup with %s."
                            .formatted(Option.EXCLUDE, Option.PHYSICAL));
        }
    }
}
