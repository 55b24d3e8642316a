package dev.lifeboat.core.repository;

import dev.lifeboat.core.transfer.Buffer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.util.HexFormat;

/**
 * One data object on its way into a backup, compressed and encrypted on the thread that writes it. Only
 * {@link #finish()} stores it: closing without that drops it.
 */
public final class ObjectWriter extends OutputStream {
    private final BackupWriter backup;
    private final String path;
    private final Buffer stored;
    private final OutputStream sink;
    private final MessageDigest hash = Layout.newSha256();
    private long rawSize;
    private boolean ended;
    private boolean released;

    ObjectWriter(BackupWriter backup, String path, Buffer stored, Sealer sealer) throws IOException {
        this.backup = backup;
        this.path = path;
        this.stored = stored;
        this.sink = sealer.wrap(stored, hash);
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

    /** Ends the content, and returns the SHA-256 of it as compressed. The object can still be finished or dropped. */
    public String endAndHash() {
        requireOpen();
        end();
        return HexFormat.of().formatHex(hash.digest());
    }

    /** Hands the object over to be uploaded in the background. The backup's commit waits for that. */
    public ObjectRef finish() {
        end();
        released = true;
        backup.submitSealed(path, stored, rawSize);
        return new ObjectRef(path, rawSize);
    }

    @Override
    public void close() {
        if (!released) {
            released = true;
            try {
                end();
            } finally {
                backup.discard(stored);
            }
        }
    }

    private void end() {
        if (ended) {
            return;
        }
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
