package dev.lifeboat.core.logical;

import dev.lifeboat.core.dump.KeyCuts;
import java.util.List;

/**
 * What a backup leaves for the next increment. In an encrypted backup it is encrypted too, since a boundary is a value
 * of a key, and a hash would confirm a guess at a small table.
 *
 * @param selection the options that chose its tables and rows
 */
record ChunkHashes(String selection, List<Entry> chunks, List<KeyCuts> cuts) {
    /** @param sha256 of the chunk as compressed. The row digest would not do: whoever writes rows can make it collide. */
    record Entry(String path, String sha256) {}
}
