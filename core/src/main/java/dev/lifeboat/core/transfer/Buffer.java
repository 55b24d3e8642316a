package dev.lifeboat.core.transfer;

import static com.google.common.base.Preconditions.checkState;

import dev.lifeboat.core.storage.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Bytes in pooled pages. It grows without copying or waiting, and occupies only what was written. One thread uses it
 * at a time. Closing it does nothing, so a compressor that wraps it can be closed.
 */
public final class Buffer extends OutputStream implements Payload {
    private static final int PAGE_SIZE = PagePool.PAGE_SIZE;

    private final PagePool pool;
    private final List<byte[]> pages = new ArrayList<>();
    private long size;

    Buffer(PagePool pool) {
        this.pool = pool;
    }

    /** A new, empty buffer from the same pool, for a {@link Codec}'s output. */
    public Buffer sibling() {
        return new Buffer(pool);
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void write(int value) {
        tail()[offset(size)] = (byte) value;
        size++;
    }

    @Override
    public void write(byte[] bytes) {
        write(bytes, 0, bytes.length);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        Objects.checkFromIndexSize(start, length, bytes.length);
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, PAGE_SIZE - offset(size));
            System.arraycopy(bytes, start + done, tail(), offset(size), count);
            size += count;
            done += count;
        }
    }

    /** Appends {@code limit} bytes from {@code source}, or fewer if it ends, and says how many. */
    public long readFrom(InputStream source, long limit) throws IOException {
        long start = size;
        while (size - start < limit) {
            int room = (int) Math.min(limit - (size - start), PAGE_SIZE - offset(size));
            int count = source.read(tail(), offset(size), room);
            if (count < 0) {
                break;
            }
            size += count;
        }
        return size - start;
    }

    /** Hands the pages to {@code sink} without copying them. */
    @Override
    public void writeTo(OutputStream sink) throws IOException {
        for (long position = 0; position < size; position += PAGE_SIZE) {
            sink.write(page(position), 0, (int) Math.min(PAGE_SIZE, size - position));
        }
    }

    @Override
    public InputStream open() {
        return new Reader();
    }

    public byte[] toByteArray() {
        byte[] bytes = new byte[Math.toIntExact(size)];
        new Reader().read(bytes, 0, bytes.length);
        return bytes;
    }

    /** Empties the buffer and returns its pages to the pool. The pipelines do this for the buffers that they hold. */
    public void release() {
        pool.give(pages);
        pages.clear();
        size = 0;
    }

    @Override
    public void close() {}

    /** Moves the other buffer's bytes to the end of this one, whose last page must be full. */
    void takeOver(Buffer other) {
        checkState(size == (long) pages.size() * PAGE_SIZE);
        pages.addAll(other.pages);
        size += other.size;
        other.pages.clear();
        other.size = 0;
    }

    private byte[] tail() {
        if (size == (long) pages.size() * PAGE_SIZE) {
            pages.add(pool.take());
        }
        return page(size);
    }

    private byte[] page(long position) {
        return pages.get((int) (position / PAGE_SIZE));
    }

    private static int offset(long position) {
        return (int) (position & (PAGE_SIZE - 1));
    }

    /** Keeps its own end, so that reading a released buffer fails instead of seeming to have reached the end. */
    private final class Reader extends InputStream {
        private final long end = size;
        private long position;

        @Override
        public int read() {
            if (position == end) {
                return -1;
            }
            int value = page(position)[offset(position)] & 0xff;
            position++;
            return value;
        }

        @Override
        public int read(byte[] bytes, int start, int length) {
            Objects.checkFromIndexSize(start, length, bytes.length);
            if (position == end && length > 0) {
                return -1;
            }
            int total = (int) Math.min(length, end - position);
            for (int done = 0; done < total; ) {
                int count = Math.min(total - done, PAGE_SIZE - offset(position));
                System.arraycopy(page(position), offset(position), bytes, start + done, count);
                position += count;
                done += count;
            }
            return total;
        }

        @Override
        public long skip(long count) {
            long skipped = Math.max(0, Math.min(count, end - position));
            position += skipped;
            return skipped;
        }

        @Override
        public int available() {
            return (int) Math.min(Integer.MAX_VALUE, end - position);
        }
    }
}
