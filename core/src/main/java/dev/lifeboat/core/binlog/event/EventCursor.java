package dev.lifeboat.core.binlog.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.zip.InflaterInputStream;

/** Reads the fields of an event one after another. Reading past its end throws {@link IndexOutOfBoundsException}. */
final class EventCursor {
    private final byte[] bytes;
    private final int end;
    private int position;

    EventCursor(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    boolean hasMore() {
        return position < end;
    }

    /** Moves on, and returns where it stood. */
    int skip(long length) {
        int start = position;
        Objects.checkFromIndexSize(start, length, end);
        position += (int) length;
        return start;
    }

    long unsigned(int width) {
        int start = skip(width);
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes[start + i] & 0xFFL) << (8 * i);
        }
        return value;
    }

    int nextByte() {
        return bytes[skip(1)] & 0xFF;
    }

    /** A first byte from 252 on announces two, three or eight more. */
    long packedInteger() {
        int first = nextByte();
        return first < 252 ? first : unsigned(first == 254 ? 8 : first - 250);
    }

    /** A name between its length and a NUL. */
    String name() {
        int length = nextByte();
        return new String(bytes, skip(length + 1L), length, UTF_8);
    }

    /** Moves past a bitmap, and returns its place for {@link #isSet}. */
    int bitmap(int bits) {
        return skip((bits + 7) / 8);
    }

    boolean isSet(int bitmap, int bit) {
        return (bytes[bitmap + (bit >> 3)] & (1 << (bit & 7))) != 0;
    }

    /** What is left, which MariaDB has compressed. Its first byte says how many bytes of length come before the zlib stream. */
    byte[] inflateRest() {
        skip(nextByte() & 7);
        try (InputStream in = new InflaterInputStream(rest())) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw Failure.damaged(
                            Subject.STORAGE,
                            "A compressed event in the binary log cannot be expanded.",
                            "Recover to an earlier time.")
                    .because(e);
        }
    }

    /** Moves past some bytes, and returns a cursor over them. */
    EventCursor take(long length) {
        int start = skip(length);
        return new EventCursor(bytes, start, position);
    }

    /** For rows whose cells lie at the places that {@link #skip} gives. */
    RowImage image(int columns) {
        return new RowImage(bytes, columns);
    }

    InputStream rest() {
        return new ByteArrayInputStream(bytes, position, end - position);
    }
}
