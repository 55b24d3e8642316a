package dev.lifeboat.core.logical;

import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.ChunkSink;
import dev.lifeboat.core.repository.ObjectWriter;
import dev.lifeboat.core.rows.RowDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the batches of one range into chunks. A chunk that is half full ends at the next row that its content marks out,
 * so rows that are added or removed move no later cut.
 */
final class ChunkWriter implements ChunkSink.Writer {
    /** Rows that compress well are cut by their text instead: at 32 MiB for chunks of 10 MiB. */
    private static final double TEXT_PER_STORED = 3.2;

    private final ChunkStore store;
    private final Supplier<String> paths;
    private final List<Chunk> chunks = new ArrayList<>();
    private @Nullable ObjectWriter object;
    private RowDigest digest = RowDigest.EMPTY;
    private boolean finished;

    ChunkWriter(ChunkStore store, Supplier<String> paths) {
        this.store = store;
        this.paths = paths;
    }

    @Override
    public void acceptPart(byte[] text, int length) {
        if (object == null) {
            object = store.begin(paths);
        }
        object.write(text, 0, length);
    }

    @Override
    public void accept(byte[] text, int length, RowDigest batch) {
        acceptPart(text, length);
        digest = digest.plus(batch);
        endChunkAt(1);
    }

    @Override
    public void atCutPoint() {
        endChunkAt(0.5);
    }

    @Override
    public List<Chunk> finish() {
        endChunkAt(0);
        finished = true;
        return chunks;
    }

    @Override
    public void close() {
        if (!finished) {
            chunks.forEach(chunk -> store.giveBack(chunk.path()));
        }
        if (object != null) {
            object.close();
        }
    }

    /** Ends the chunk if it has reached that share of the chunk size. */
    private void endChunkAt(double share) {
        if (object != null
                && Math.max((double) object.storedSize(), object.rawSize() / TEXT_PER_STORED)
                        >= store.chunkSize() * share) {
            chunks.add(new Chunk(store.store(object), object.rawSize(), digest));
            object.close();
            object = null;
            digest = RowDigest.EMPTY;
        }
    }
}
