package dev.lifeboat.core.server.wire;

import dev.lifeboat.core.job.Units;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * Cuts an uncompressed answer into messages, which stay where they were read. The driver reads, allocates and looks at
 * the clock for each one, and a result has one for every row.
 */
final class PacketReader {
    static final int LONGEST_FRAME = 0xFF_FFFF;

    private static final int HEADER = 4;
    private static final int BUFFER_BYTES = 64 * Units.KIB;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final InputStream input;
    private byte[] buffer = new byte[BUFFER_BYTES];
    private int position;
    private int limit;

    PacketReader(InputStream input) {
        this.input = input;
    }

    /** Points {@code packet} at the next message, which is good until the next call. */
    Packet next(Packet packet) throws IOException {
        require(HEADER);
        int size = frameSize(position);
        position += HEADER;
        require(size);
        if (size == LONGEST_FRAME) {
            size = joinFrames();
        }
        position += size;
        return packet.wrap(buffer, position - size, position);
    }

    /** Whether the next message comes in several frames. */
    boolean isNextLong() throws IOException {
        require(HEADER);
        return frameSize(position) == LONGEST_FRAME;
    }

    /** The next message as it arrives. It must be read to its end before any other. */
    InputStream open() {
        return new InputStream() {
            private int leftOfFrame;
            private boolean lastFrame;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                while (leftOfFrame == 0) {
                    if (lastFrame) {
                        return -1;
                    }
                    require(HEADER);
                    leftOfFrame = frameSize(position);
                    lastFrame = leftOfFrame < LONGEST_FRAME;
                    position += HEADER;
                }
                require(1);
                int count = Math.min(Math.min(length, leftOfFrame), limit - position);
                System.arraycopy(buffer, position, into, offset, count);
                position += count;
                leftOfFrame -= count;
                return count;
            }
        };
    }

    /** Frees what a long message took. Call it between answers. */
    void shrink() {
        if (buffer.length > BUFFER_BYTES && position == limit) {
            buffer = new byte[BUFFER_BYTES];
            position = 0;
            limit = 0;
        }
    }

    /** A long message comes in several frames. This closes the gaps that their headers leave. */
    private int joinFrames() throws IOException {
        int size = LONGEST_FRAME;
        for (int frame = size; frame == LONGEST_FRAME; ) {
            require(size + HEADER);
            int header = position + size;
            frame = frameSize(header);
            limit -= HEADER;
            System.arraycopy(buffer, header + HEADER, buffer, header, limit - header);
            if (size > LARGEST_ARRAY - HEADER - frame) {
                throw new IOException("the server sent a row of more than 2 GiB");
            }
            size += frame;
            require(size);
        }
        return size;
    }

    private int frameSize(int at) {
        return (buffer[at] & 0xFF) | (buffer[at + 1] & 0xFF) << 8 | (buffer[at + 2] & 0xFF) << 16;
    }

    /** Makes {@code count} bytes available from {@code position}, which may move. */
    private void require(int count) throws IOException {
        if (limit - position < count) {
            fill(count);
        }
    }

    private void fill(int count) throws IOException {
        byte[] target = count > buffer.length ? new byte[(int) Math.min(count + count / 4L, LARGEST_ARRAY)] : buffer;
        System.arraycopy(buffer, position, target, 0, limit - position);
        buffer = target;
        limit -= position;
        position = 0;
        while (limit < count) {
            int read = input.read(buffer, limit, Math.min(buffer.length - limit, BUFFER_BYTES));
            if (read < 0) {
                throw new EOFException("the server closed it");
            }
            limit += read;
        }
    }
}
