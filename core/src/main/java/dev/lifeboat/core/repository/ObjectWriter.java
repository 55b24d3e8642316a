package dev.lifeboat.core.repository;

import dev.lifeboat.core.transfer.Buffer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/**
 * One data object on its way into a backup, compressed and encrypted on the thread that writes it. Only
 * {@link #finish()} stores it: closing without that drops it.
 */
public final class ObjectWriter extends OutputStream {
    private final BackupWriter backup;
    private final String path;
    private final Buffer stored;
    private final OutputStream sink;
    private long rawSize;
    private boolean ended;

    ObjectWriter(BackupWriter backup, String path, Buffer stored, OutputStream sink) {
        this.backup = backup;
        this.path = path;
        this.stored = stored;
        this.sink = sink;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value});
    }

    @Override
    public void write(byte[] bytes) {
        write(bytes, 0, bytes.length);
    }

    /** Each call goes to the compressor, so gather small writes first. */
    @Override
    public void write(byte[] bytes, int start, int length) {
        requireOpen();
        try {
            sink.write(bytes, start, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        rawSize += length;
    }

    public long rawSize() {
        return rawSize;
    }

    /** The stored size so far. It trails by what the compressor holds back, which is up to 128 KiB of input. */
    public long storedSize() {
        return stored.size();
    }

    /** Hands the object over to be uploaded in the background. The backup's commit waits for that. */
    public ObjectRef finish() {
        requireOpen();
        end();
        backup.submitSealed(path, stored, rawSize);
        return new ObjectRef(path, rawSize);
    }

    @Override
    public void close() {
        if (!ended) {
            try {
                end();
            } finally {
                backup.discard(stored);
            }
        }
    }

    private void end() {
        ended = true;
        try {
            sink.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void requireOpen() {
        if (ended) {
            throw new IllegalStateException(path + " has ended");
        }
    }
}
