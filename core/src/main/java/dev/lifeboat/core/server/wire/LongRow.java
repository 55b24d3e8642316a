package dev.lifeboat.core.server.wire;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;

/** A row of 16 MiB or more, which is read value by value as it arrives and never held whole. */
public final class LongRow {
    private final DataInputStream message;
    private final Function<IOException, RuntimeException> lost;
    private final byte[] head = new byte[1 + Long.BYTES];

    LongRow(InputStream message, Function<IOException, RuntimeException> lost) {
        this.message = new DataInputStream(message);
        this.lost = lost;
    }

    /** The length of the next value, all of which must then be read; or -1 for NULL. */
    public long nextValue() {
        read(head, 0, 1);
        int first = head[0] & 0xFF;
        if (first == Packet.NULL_VALUE) {
            return -1;
        }
        read(head, 1, Packet.lengthBytesAfter(first));
        return new Packet().wrap(head, 0, head.length).lengthEncoded();
    }

    public void read(byte[] into, int offset, int length) {
        try {
            message.readFully(into, offset, length);
        } catch (IOException e) {
            throw lost.apply(e);
        }
    }

    /** Call it after the last value. A row that fills its last frame is followed by an empty one. */
    public void end() {
        try {
            if (message.read() >= 0) {
                throw new IOException("the server sent more values than the row has");
            }
        } catch (IOException e) {
            throw lost.apply(e);
        }
    }
}
