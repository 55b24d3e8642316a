package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.rows.RowDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table in a backup.
 *
 * @param chunks in key order; none for an empty table
 * @param inexact whether the backup named some of its values as not exact. The server may then read them back as other
 *     text than was stored, so only the count of rows can be compared.
 * @param computed null unless the table has STORED generated columns and is in the snapshot
 */
public record StoredTable(
        Table table,
        List<Chunk> chunks,
        boolean inexact,
        @Nullable Computed computed) {
    public StoredTable {
        chunks = List.copyOf(chunks);
    }

    public RowDigest digest() {
        return chunks.stream().map(Chunk::digest).reduce(RowDigest.EMPTY, RowDigest::plus);
    }

    /** The size of the rows as text. */
    public long bytes() {
        return chunks.stream().mapToLong(Chunk::bytes).sum();
    }
}
