package dev.lifeboat.core.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;

/** A cursor over one message from the server. One instance serves a whole connection. */
public final class Packet {
    /** Stands in a row where a value's length would. */
    public static final int NULL_VALUE = 0xFB;

    private byte[] bytes = new byte[0];
    private int length;
    private int position;

    Packet wrap(byte[] message, int from, int to) {
        bytes = message;
        length = to;
        position = from;
        return this;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return length - position;
    }

    public int peek() {
        return bytes[Objects.checkIndex(position, length)] & 0xFF;
    }

    public void skip(int count) {
        position = Objects.checkFromIndexSize(position, count, length) + count;
    }

    public long integer(int width) {
        int start = position;
        skip(width);
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes[start + i] & 0xFFL) << (8 * i);
        }
        return value;
    }

    public long lengthEncoded() {
        int first = peek();
        position++;
        return first < 0xFC ? first : integer(lengthBytesAfter(first));
    }

    static int lengthBytesAfter(int first) {
        return first < 0xFC ? 0 : first == 0xFC ? 2 : first == 0xFD ? 3 : 8;
    }

    String text() {
        int size = (int) lengthEncoded();
        skip(size);
        return new String(bytes, position - size, size, UTF_8);
    }
}
