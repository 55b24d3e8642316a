package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.rows.RowDigest;
import java.util.List;

/**
 * A table in a backup.
 *
 * @param chunks in key order; none for an empty table
 * @param inexact whether the backup named some of its values as not exact. The server may then read them back as other
 *     text than was stored, so only the count of rows can be compared.
 */
public record StoredTable(Table table, List<Chunk> chunks, boolean inexact) {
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
