package dev.lifeboat.core.logical;

import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.ChunkSink;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.ObjectRef;
import dev.lifeboat.core.repository.ObjectWriter;
import dev.lifeboat.core.rows.RowDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stores the batches of one range as chunks.  */
final class ChunkWriter implements ChunkSink.Writer {
    /** Rows that compress well are cut by their text instead: at 32 MiB for chunks of 10 MiB. */
    private static final double TEXT_PER_STORED = 3.2;

    private final BackupWriter backup;
    private final Supplier<String> paths;
    private final List<Chunk> chunks = new ArrayList<>();
    private @Nullable ObjectWriter object;
    private RowDigest digest = RowDigest.EMPTY;

    private ChunkWriter(BackupWriter backup, Supplier<String> paths) {
        this.backup = backup;
        this.paths = paths;
    }

    static ChunkSink into(BackupWriter backup) {
        return new ChunkSink() {
            @Override
            public int chunkSize() {
                return backup.chunkSize();
            }

            @Override
            public Writer open(Supplier<String> paths) {
                return new ChunkWriter(backup, paths);
            }
        };
    }

    @Override
    public void accept(byte[] text, int length, RowDigest batch) {
        if (object == null) {
            object = backup.open(paths.get());
        }
        object.write(text, 0, length);
        digest = digest.plus(batch);
        if (object.storedSize() >= backup.chunkSize() || object.rawSize() >= backup.chunkSize() * TEXT_PER_STORED) {
            endChunk();
        }
    }

    @Override
    public List<Chunk> finish() {
        endChunk();
        return chunks;
    }

    @Override
    public void close() {
        if (object != null) {
            object.close();
        }
    }

    private void endChunk() {
        if (object != null) {
            ObjectRef stored = object.finish();
            chunks.add(new Chunk(stored.path(), stored.rawBytes(), digest));
            object = null;
            digest = RowDigest.EMPTY;
        }
    }
}
