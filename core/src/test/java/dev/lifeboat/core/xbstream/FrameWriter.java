package dev.lifeboat.core.xbstream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.xbstream.Frame.Extent;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32;

/** Writes frames of both vendors exactly as it is told to, whether or not they make sense together. */
public final class FrameWriter {
    private final OutputStream out;

    public FrameWriter(OutputStream out) {
        this.out = out;
    }

    /** A whole file in one data frame. */
    public FrameWriter file(String path, byte[] content) {
        return content.length == 0 ? end(path) : data(path, 0, content).end(path);
    }

    public FrameWriter data(String path, long offset, byte[] payload) {
        return data(0, path, offset, payload);
    }

    /** Starts again a file that has ended. */
    public FrameWriter rewrite(String path, byte[] payload) {
        return data(FrameReader.FLAG_REWRITE, path, 0, payload);
    }

    public FrameWriter sparse(String path, long offset, List<Extent> extents, byte[] payload) {
        ByteBuffer map = fields(8 * extents.size());
        extents.forEach(extent -> map.putInt((int) extent.skip()).putInt((int) extent.length()));
        ByteBuffer fields = fields(24).putInt(extents.size()).putLong(payload.length);
        fields.putLong(offset).putInt(crc(map, whole(payload)));
        return frame(0, 'S', path, fields, map, whole(payload));
    }

    public FrameWriter seek(String path, long offset) {
        return frame(0, 'S', path, fields(8).putLong(offset));
    }

    public FrameWriter end(String path) {
        return frame(0, 'E', path);
    }

    public FrameWriter rename(String path, String newPath) {
        byte[] target = newPath.getBytes(UTF_8);
        return frame(0, 'R', path, fields(4).putInt(target.length), whole(target));
    }

    public FrameWriter delete(String path) {
        return frame(0, 'D', path);
    }

    private FrameWriter data(int flags, String path, long offset, byte[] payload) {
        ByteBuffer fields = fields(20).putLong(payload.length).putLong(offset).putInt(crc(whole(payload)));
        return frame(flags, 'P', path, fields, whole(payload));
    }

    private FrameWriter frame(int flags, char type, String path, ByteBuffer... rest) {
        byte[] name = path.getBytes(UTF_8);
        ByteBuffer prefix = fields(FrameReader.PREFIX_BYTES + name.length).putLong(FrameReader.MAGIC);
        prefix.put((byte) flags).put((byte) type).putInt(name.length).put(name);
        try {
            out.write(prefix.array(), prefix.arrayOffset(), prefix.capacity());
            for (ByteBuffer part : rest) {
                out.write(part.array(), part.arrayOffset(), part.capacity());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    private static ByteBuffer fields(int size) {
        return ByteBuffer.allocate(size).order(LITTLE_ENDIAN);
    }

    private static ByteBuffer whole(byte[] bytes) {
        return ByteBuffer.wrap(bytes);
    }

    private static int crc(ByteBuffer... parts) {
        CRC32 crc = new CRC32();
        for (ByteBuffer part : parts) {
            crc.update(part.duplicate().clear());
        }
        return (int) crc.getValue();
    }
}
