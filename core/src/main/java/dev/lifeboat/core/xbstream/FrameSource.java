package dev.lifeboat.core.xbstream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.zip.CRC32;

/** An xbstream that is made as it is read. A subclass adds frames whenever those before have been read. */
public abstract class FrameSource extends InputStream {
    private final Deque<ByteBuffer> unread = new ArrayDeque<>();
    private final CRC32 crc = new CRC32();

    /** Adds the next frames, perhaps none. False once the stream has ended. */
    protected abstract boolean addFrames();

    /** The payload is not copied, so it must stay as it is until the next call of {@link #addFrames()}. */
    protected final void data(String path, long offset, ByteBuffer payload) {
        crc.reset();
        crc.update(payload.duplicate());
        unread.add(header('P', path, 20)
                .putLong(payload.remaining())
                .putLong(offset)
                .putInt((int) crc.getValue())
                .flip());
        unread.add(payload.duplicate());
    }

    /** MariaDB's frame, which must come before data that does not follow on from the file's last. */
    protected final void seek(String path, long offset) {
        unread.add(header('S', path, 8).putLong(offset).flip());
    }

    protected final void end(String path) {
        unread.add(header('E', path, 0).flip());
    }

    protected final void file(String path, String text) {
        if (!text.isEmpty()) {
            data(path, 0, ByteBuffer.wrap(text.getBytes(UTF_8)));
        }
        end(path);
    }

    @Override
    public final int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public final int read(byte[] target, int start, int length) {
        while (unread.isEmpty()) {
            if (!addFrames()) {
                return -1;
            }
        }
        ByteBuffer next = unread.getFirst();
        int count = Math.min(length, next.remaining());
        next.get(target, start, count);
        if (!next.hasRemaining()) {
            unread.removeFirst();
        }
        return count;
    }

    private static ByteBuffer header(char type, String path, int fieldBytes) {
        byte[] name = path.getBytes(UTF_8);
        return ByteBuffer.allocate(FrameReader.PREFIX_BYTES + name.length + fieldBytes)
                .order(LITTLE_ENDIAN)
                .putLong(FrameReader.MAGIC)
                .put((byte) 0)
                .put((byte) type)
                .putInt(name.length)
                .put(name);
    }
}
