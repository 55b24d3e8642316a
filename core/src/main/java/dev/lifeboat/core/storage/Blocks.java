package dev.lifeboat.core.storage;

import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Copies in blocks large enough that system calls do not dominate, and leaves no garbage. */
public final class Blocks {
    private static final ThreadLocal<byte[]> BLOCK = ThreadLocal.withInitial(() -> new byte[64 * Units.KIB]);

    private Blocks() {}

    public static void copy(InputStream source, OutputStream sink, long limit) throws IOException {
        byte[] block = BLOCK.get();
        for (long left = limit; left > 0; ) {
            int count = source.read(block, 0, (int) Math.min(block.length, left));
            if (count < 0) {
                return;
            }
            sink.write(block, 0, count);
            left -= count;
        }
    }
}
