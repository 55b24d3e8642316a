package dev.lifeboat.core.dump;

import java.util.List;
import java.util.function.Supplier;

/** Where a dump's rows go. Any number of threads may open writers. */
public interface ChunkSink {
    /** Takes the rows of one range of a table. Closing it before {@link #finish()} drops what it has not yet stored. */
    interface Writer extends RowScanner.Sink, AutoCloseable {
        List<Chunk> finish();

        @Override
        void close();
    }

    /** About how large a chunk is as stored. */
    int chunkSize();

    /** {@code paths} names each next chunk. */
    Writer open(Supplier<String> paths);
}
