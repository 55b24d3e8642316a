package dev.lifeboat.core.transfer;

import dev.lifeboat.core.storage.Md5;
import org.jspecify.annotations.Nullable;

/**
 * An object to download.
 *
 * @param size the stored size, which plans memory and is checked
 * @param md5 the digest to check, or null where none was recorded
 * @param decoder runs after the checks
 * @param decodedSize about how large the decoder's result is
 */
public record Fetch(String key, long size, @Nullable Md5 md5, Codec decoder, long decodedSize) {
    /** The bytes as they are stored. */
    public Fetch(String key, long size, @Nullable Md5 md5) {
        this(key, size, md5, Codec.NONE, size);
    }
}
