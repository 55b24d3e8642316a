package dev.lifeboat.core.repository;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Compresses at zstd's level 1, each 512 KiB as a frame of its own. That level looks no further back anyway, and zstd is
 * a quarter faster on a whole array than on a stream, whose window is a ring.
 */
final class ZstdFrames {
    static final int LEVEL = 1;

    private static final int FRAME = 512 * Units.KIB;

    /** Never more than have compressed at once, which is one for each core. */
    private static final Queue<ZstdFrames> IDLE = new ConcurrentLinkedQueue<>();

    private final ZstdCompressCtx context =
            new ZstdCompressCtx().setLevel(LEVEL).setChecksum(true);
    private final byte[] plain = new byte[FRAME];
    private final byte[] packed = new byte[Math.toIntExact(Zstd.compressBound(FRAME))];

    private ZstdFrames() {}

    static void compress(InputStream source, OutputStream sink) throws IOException {
        ZstdFrames frames = Objects.requireNonNullElseGet(IDLE.poll(), ZstdFrames::new);
        try {
            // No input still gives one frame, since an empty file is not zstd.
            int length = source.readNBytes(frames.plain, 0, FRAME);
            do {
                frames.write(length, sink);
                length = source.readNBytes(frames.plain, 0, FRAME);
            } while (length > 0);
        } finally {
            IDLE.add(frames);
        }
    }

    private void write(int length, OutputStream sink) throws IOException {
        sink.write(packed, 0, context.compressByteArray(packed, 0, packed.length, plain, 0, length));
    }
}
