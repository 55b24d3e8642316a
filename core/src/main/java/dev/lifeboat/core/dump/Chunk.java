package dev.lifeboat.core.dump;

import dev.lifeboat.core.rows.RowDigest;

/**
 * One stored object of a table's rows. It ends where a row ends.
 *
 * @param path where it is in the backup, such as {@code tables/000007/000001.tsv.zst}
 * @param bytes the size of its text
 */
public record Chunk(String path, long bytes, RowDigest digest) {

    public long rows() {
        return digest.rows();
    }
}
