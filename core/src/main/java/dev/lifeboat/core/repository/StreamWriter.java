package dev.lifeboat.core.repository;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.transfer.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into the chunks of a backup. One thread uses it. */
public final class StreamWriter {
    /** Sees each chunk before it is stored, and throws to stop the backup. */
    public interface Watcher {
        void see(Payload chunk) throws IOException;
    }

    static final String FOLDER = "stream/";

    private final BackupWriter backup;
    private Sealer sealer;
    private long chunks;

    public StreamWriter(BackupWriter backup) {
        this.backup = backup;
        this.sealer = backup.sealer();
    }

    /** For input that is compressed already. It must come before the first chunk is stored. */
    public void skipCompression() {
        if (chunks > 0) {
            throw new IllegalStateException("All the chunks of a stream are sealed alike");
        }
        sealer = new Sealer(Compression.NONE, sealer.recipients());
    }

    /** Stores everything up to the end of {@code source}. */
    public void copy(InputStream source, Watcher watcher) throws IOException {
        long size;
        do {
            Buffer chunk = backup.buffer();
            size = chunk.readFrom(source, backup.chunkSize());
            if (size == 0) {
                backup.discard(chunk);
            } else {
                watcher.see(chunk);
                backup.submitPlain(path(++chunks) + sealer.suffix(), chunk, sealer);
            }
        } while (size == backup.chunkSize());
    }

    public Manifest commit(
            Manifest.Check check,
            Manifest.@Nullable Source source,
            @Nullable Coverage coverage,
            Manifest.@Nullable Physical physical) {
        return backup.commit(
                source, coverage, physical, new Manifest.Chunks(backup.chunkSize(), check), sealer.compression());
    }

    /** The chunks of a stream in order. Chunk {@code i} starts at {@code i} times the chunk size. */
    public static List<ObjectRef> chunksOf(BackupReader backup) {
        Manifest manifest = backup.manifest();
        long chunkSize = requireNonNull(manifest.stream()).chunkSize();
        List<ObjectRef> chunks = new ArrayList<>();
        long left = manifest.rawBytes();
        for (String path : backup.paths().stream()
                .filter(path -> path.startsWith(FOLDER))
                .sorted()
                .toList()) {
            if (left <= 0 || !path.startsWith(path(chunks.size() + 1L))) {
                throw backup.damage(path, "has no place in the stream that the manifest describes");
            }
            chunks.add(new ObjectRef(path, Math.min(left, chunkSize)));
            left -= chunkSize;
        }
        if (left > 0) {
            throw backup.damage(path(chunks.size() + 1L), "is not in the sidecar");
        }
        return chunks;
    }

    private static String path(long number) {
        return String.format(Locale.ROOT, "%s%08d", FOLDER, number);
    }
}
