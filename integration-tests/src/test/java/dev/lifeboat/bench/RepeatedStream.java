package dev.lifeboat.bench;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.xbstream.Frame;
import dev.lifeboat.core.xbstream.FrameHandler;
import dev.lifeboat.core.xbstream.FrameReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A valid xbstream of several times the length: the files of a stream again and again, each time in a new folder. */
final class RepeatedStream implements FrameHandler {
    private static final int PATH_LENGTH_AT = 10;

    private final WritableByteChannel out;
    private final byte[] folder;

    private RepeatedStream(WritableByteChannel out, String folder) {
        this.out = out;
        this.folder = folder.getBytes(StandardCharsets.UTF_8);
    }

    static void write(Path stream, int times, Path target) {
        ByteBuffer block = ByteBuffer.allocateDirect(Units.MIB);
        try (FileChannel out = FileChannel.open(target, StandardOpenOption.WRITE);
                FileChannel in = FileChannel.open(stream)) {
            for (int copy = 0; copy < times; copy++) {
                FrameReader frames = new FrameReader(new RepeatedStream(out, copy == 0 ? "" : copy + "/"));
                in.position(0);
                while (in.read(block.clear()) >= 0) {
                    frames.feed(block.flip());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void begin(Frame frame) {
        ByteBuffer header = frame.header().order(ByteOrder.LITTLE_ENDIAN);
        ByteBuffer moved =
                ByteBuffer.allocate(header.remaining() + folder.length).order(ByteOrder.LITTLE_ENDIAN);
        moved.put(header.slice(0, PATH_LENGTH_AT)).putInt(header.getInt(PATH_LENGTH_AT) + folder.length);
        payload(moved.put(folder)
                .put(header.position(PATH_LENGTH_AT + Integer.BYTES))
                .flip());
    }

    @Override
    public void payload(ByteBuffer piece) {
        try {
            while (piece.hasRemaining()) {
                out.write(piece);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
