package dev.lifeboat.core.transfer;

import java.io.IOException;

/** Work on one chunk, such as compression or decryption. The pipelines run it on as many chunks as there are cores. */
public interface Codec {
    Codec NONE = input -> input;

    /** Returns {@code input} itself, or a {@link Buffer#sibling()} with the result. The pipeline releases both. */
    Buffer apply(Buffer input) throws IOException;
}
