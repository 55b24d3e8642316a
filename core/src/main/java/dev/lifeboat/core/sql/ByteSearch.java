package dev.lifeboat.core.sql;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks for bytes eight at a time. Most of a dump is text in which nothing matters but a quote or a line's end. */
public final class ByteSearch {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private ByteSearch() {}

    /** The first position from {@code from} on that holds either ASCII character, or else {@code to}. */
    public static int find(byte[] bytes, int from, int to, char one, char other) {
        int i = from;
        for (; i <= to - Long.BYTES; i += Long.BYTES) {
            long word = (long) LONGS.get(bytes, i);
            long found = zeroBytes(word ^ (ONES * one)) | zeroBytes(word ^ (ONES * other));
            if (found != 0) {
                return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        while (i < to && bytes[i] != one && bytes[i] != other) {
            i++;
        }
        return Math.min(i, to);
    }

    public static int find(byte[] bytes, int from, int to, char wanted) {
        return find(bytes, from, to, wanted, wanted);
    }

    /** Sets the high bit of the lowest byte that is zero. Bytes above that one may be marked wrongly. */
    private static long zeroBytes(long word) {
        return (word - ONES) & ~word & HIGH_BITS;
    }
}
