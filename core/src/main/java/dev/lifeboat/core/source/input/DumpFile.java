package dev.lifeboat.core.source.input;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One file of a dump, wherever it lies. Its streams undo any compression, which is told from the content, and throw a
 * {@link Failure} where others would throw an {@link IOException}. Several threads may read a repeatable file at once.
 */
public final class DumpFile {
    public static final long UNKNOWN_SIZE = -1;
    /** How much {@link #head()} shows. */
    public static final int HEAD_BYTES = 64 * 1024;

    private static final Pattern COMPRESSED = Pattern.compile("(?i)\\.(gz|gzip|zst|zstd|xz|bz2|lz4)$");

    interface Opener {
        InputStream open() throws IOException;
    }

    interface Seeker {
        SeekableByteChannel open() throws IOException;
    }

    private final String name;
    private final long size;
    private final String version;
    private final Opener stored;
    private final @Nullable Seeker seeker;
    private final boolean repeatable;
    private @Nullable InputStream peeked;
    private boolean taken;

    private DumpFile(
            String name, long size, String version, Opener stored, @Nullable Seeker seeker, boolean repeatable) {
        this.name = name;
        this.size = size;
        this.version = version;
        this.stored = stored;
        this.seeker = seeker;
        this.repeatable = repeatable;
    }

    /** A file in memory. */
    public static DumpFile of(String name, byte[] bytes) {
        return repeatable(name, bytes.length, "", () -> new ByteArrayInputStream(bytes));
    }

    static DumpFile seekable(String name, long size, String version, Seeker seeker) {
        return new DumpFile(name, size, version, () -> Channels.newInputStream(seeker.open()), seeker, true);
    }

    static DumpFile repeatable(String name, long size, String version, Opener stored) {
        return new DumpFile(name, size, version, stored, null, true);
    }

    static DumpFile once(String name, long size, Opener stored) {
        return new DumpFile(name, size, "", stored, null, false);
    }

    DumpFile named(String other) {
        return new DumpFile(other, size, version, stored, seeker, repeatable);
    }

    /** Its path within the dump, with {@code /} between folders. */
    public String name() {
        return name;
    }

    /** The name without the suffix of a compressor: {@code a.sql} for {@code a.sql.gz}. */
    public String plainName() {
        return COMPRESSED.matcher(name).replaceFirst("");
    }

    /** Its size as stored, so perhaps compressed, or {@link #UNKNOWN_SIZE}. */
    public long size() {
        return size;
    }

    /** False for a pipe, which can be opened only once. */
    public boolean isRepeatable() {
        return repeatable;
    }

    /** Its content from the start. */
    public InputStream open() {
        return open(storedBytes -> {});
    }

    /** Also reports how many stored bytes each read has used. */
    public InputStream open(LongConsumer progress) {
        if (repeatable) {
            return expand(progress);
        }
        synchronized (this) {
            if (taken) {
                throw new IllegalStateException(name + " can be read only once");
            }
            taken = true;
            return peeked == null ? expand(progress) : peeked;
        }
    }

    /** Whether {@link #openAt} is cheap, and {@link #size()} is the size of the content. */
    public boolean isSeekable() {
        try {
            return seeker().isPresent();
        } catch (IOException e) {
            throw GuardedStream.unreadable(name, e);
        }
    }

    /** Its content from {@code offset} on. Unless the file {@link #isSeekable()}, all before that is read too. */
    public InputStream openAt(long offset) {
        try {
            Optional<Seeker> direct = seeker();
            if (direct.isPresent()) {
                InputStream rest = Channels.newInputStream(direct.get().open().position(offset));
                return GuardedStream.ofStorage(name, rest, storedBytes -> {});
            }
            InputStream content = open();
            content.skipNBytes(offset);
            return content;
        } catch (IOException e) {
            throw GuardedStream.unreadable(name, e);
        }
    }

    /** The first {@link #HEAD_BYTES} of its content. This does not use up a pipe. */
    public byte[] head() {
        return head(HEAD_BYTES);
    }

    /** The first {@code count} bytes of its content, or all if there are fewer. */
    public byte[] head(int count) {
        try {
            if (repeatable) {
                try (InputStream content = open()) {
                    return content.readNBytes(count);
                }
            }
            synchronized (this) {
                if (peeked == null) {
                    peeked = new BufferedInputStream(expand(storedBytes -> {}), HEAD_BYTES);
                }
                return Compressors.peek(peeked, count);
            }
        } catch (IOException e) {
            throw GuardedStream.unreadable(name, e);
        }
    }

    /** All of a file that is expected to be small, such as a definition. Refuses one past {@code limit}. */
    public byte[] read(int limit) {
        try (InputStream content = open()) {
            byte[] bytes = content.readNBytes(limit);
            if (content.read() >= 0) {
                throw Failure.damaged(
                        Subject.INPUT,
                        "%s is larger than the %,d bytes that such a file may have.".formatted(name, limit),
                        "Check that it belongs to the dump.");
            }
            return bytes;
        } catch (IOException e) {
            throw GuardedStream.unreadable(name, e);
        }
    }

    /** Changes when the file does, as far as that shows without reading it. */
    String version() {
        return size + ":" + version;
    }

    /** Random access to the content, where the file allows that and is not compressed. */
    Optional<Seeker> seeker() throws IOException {
        if (seeker == null) {
            return Optional.empty();
        }
        try (InputStream raw = stored.open()) {
            return Compressors.isCompressed(raw.readNBytes(Compressors.MAGIC_BYTES))
                    ? Optional.empty()
                    : Optional.of(seeker);
        }
    }

    private InputStream expand(LongConsumer progress) {
        try {
            return Compressors.expand(name, GuardedStream.ofStorage(name, stored.open(), progress));
        } catch (IOException e) {
            throw GuardedStream.unreadable(name, e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
