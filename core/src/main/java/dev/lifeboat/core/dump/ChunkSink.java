package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Where a dump's rows go. Any number of threads may open writers. */
public interface ChunkSink {
    /** Takes the rows of one range of a table. Closing it before {@link #finish()} drops what it has not yet stored. */
    interface Writer extends RowScanner.PartSink, AutoCloseable {
        List<Chunk> finish();

        @Override
        void close();
    }

    /** About how large a chunk is as stored. */
    int chunkSize();

    /** {@code paths} names each next chunk. */
    Writer open(Supplier<String> paths);

    /** Where an earlier reading cut the table, if the sink would like it cut there again. */
    default Optional<KeyCuts> earlierCuts(ObjectName table) {
        return Optional.empty();
    }

    /** A table has been read to its end. */
    default void wasCut(KeyCuts cuts) {}

    /** The dump starts again from a new snapshot, and none of the chunks so far belongs to it. */
    default void restart() {}
}
