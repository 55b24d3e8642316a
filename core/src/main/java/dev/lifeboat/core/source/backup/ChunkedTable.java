package dev.lifeboat.core.source.backup;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.policy.LoadWarnings;
import dev.lifeboat.core.server.ServerVersion;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table whose rows are chunks of stored text, as something to load. */
public final class ChunkedTable {
    private static final List<RawSql> WITH_HISTORY =
            List.of(RawSql.of("SET sql_notes = 0 /*M!101100 , system_versioning_insert_history = 1 */"));

    /** Where the chunks are. */
    public interface Store {
        /** The server that the rows were read from, if that is known. */
        @Nullable
        ServerVersion origin();

        /** What a chunk holds in memory once it is fetched. */
        long memory(Chunk chunk);

        /** Its text, which can be read any number of times. */
        Supplier<InputStream> fetch(Chunk chunk);
    }

    private ChunkedTable() {}

    public static SourceTable of(StoredTable stored, Store store) {
        Table table = stored.table();
        LoadWarnings warnings = new LoadWarnings(table);
        return new SourceTable(
                table.name(),
                table.create(),
                stored.bytes(),
                stored.digest().rows(),
                stored.chunks().stream()
                        .<Batch>map(chunk -> new ChunkBatch(table, warnings, chunk, store))
                        .toList(),
                false,
                new DigestCheck(store, stored, warnings));
    }

    private record ChunkBatch(Table table, LoadWarnings warnings, Chunk chunk, Store store) implements Batch {
        @Override
        public String name() {
            return chunk.path();
        }

        @Override
        public long bytes() {
            return chunk.bytes();
        }

        @Override
        public long memory() {
            return store.memory(chunk);
        }

        @Override
        public List<RawSql> session() {
            return table.history() ? WITH_HISTORY : List.of();
        }

        @Override
        public Rows fetch() {
            try {
                return new StoredRows(table, warnings, store.fetch(chunk), chunk.rows());
            } catch (Failure e) {
                throw new Failure(
                        e.kind(),
                        e.kind() == Failure.Kind.DAMAGED
                                ? "%s It holds rows of %s.".formatted(e.problem(), table.name())
                                : e.problem(),
                        e.remedy(),
                        e);
            }
        }
    }
}
