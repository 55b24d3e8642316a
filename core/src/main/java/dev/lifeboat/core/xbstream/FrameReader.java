package dev.lifeboat.core.xbstream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.xbstream.Frame.Extent;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Finds the frames in bytes that are fed to it in pieces of any size, and checks their CRCs. It never copies a payload.
 * Whether the frames add up to whole files is for {@link StreamChecker} to say.
 */
public final class FrameReader {
    static final long MAGIC =
            ByteBuffer.wrap("XBSTCK01".getBytes(US_ASCII)).order(LITTLE_ENDIAN).getLong();
    static final int FLAG_IGNORABLE = 1;
    static final int FLAG_REWRITE = 2;
    static final int PREFIX_BYTES = 14;

    private static final int PATH_LIMIT = 512;
    private static final int EXTENT_LIMIT = 1 << 20;
    private static final long SIZE_LIMIT = 1L << 60;

    private final FrameHandler handler;
    private final CRC32 crc = new CRC32();
    private ByteBuffer header = ByteBuffer.allocate(2048).order(LITTLE_ENDIAN);
    private int wanted = PREFIX_BYTES;
    private long frameStart;
    private @Nullable Frame current;
    private long payloadLeft;
    private int expectedCrc;

    public FrameReader(FrameHandler handler) {
        this.handler = handler;
    }

    /** Whether a stream that starts with these bytes is an xbstream, or what a cut left of its first eight bytes. */
    public static boolean recognises(ByteBuffer start) {
        int count = Math.min(start.remaining(), Long.BYTES);
        for (int i = 0; i < count; i++) {
            if (start.get(start.position() + i) != (byte) (MAGIC >>> (8 * i))) {
                return false;
            }
        }
        return count > 0;
    }

    /** Reads the next bytes of the stream, and leaves the buffer's position as it is. */
    public void feed(ByteBuffer bytes) {
        ByteBuffer input = bytes.duplicate();
        while (input.hasRemaining()) {
            Frame frame = current;
            if (frame == null) {
                header.put(take(input, wanted - header.position()));
                if (header.position() == wanted) {
                    parseHeader();
                }
            } else {
                ByteBuffer piece = take(input, payloadLeft);
                payloadLeft -= piece.remaining();
                crc.update(piece.duplicate());
                handler.payload(piece);
                endIfWhole(frame);
            }
        }
    }

    /** Feeds whatever is written to it. Closing it does nothing. */
    public OutputStream sink() {
        return new OutputStream() {
            @Override
            public void write(int value) {
                feed(ByteBuffer.wrap(new byte[] {(byte) value}));
            }

            @Override
            public void write(byte[] bytes, int start, int length) {
                feed(ByteBuffer.wrap(bytes, start, length));
            }
        };
    }

    /** Says that the stream has ended, which it may not do inside a frame. */
    public void finish() {
        if (current != null || header.position() > 0) {
            String which = current == null ? "a frame's header" : "a frame of " + current.path();
            throw damaged("The xbstream is cut short inside " + which);
        }
    }

    /** The failure for any fault in a stream. */
    static Failure fault(String problem) {
        return Failure.damaged(
                Subject.INPUT,
                problem + ".",
                "Look in the log of the program that wrote the stream, and take the backup again.");
    }

    private static ByteBuffer take(ByteBuffer input, long most) {
        int count = (int) Math.min(input.remaining(), most);
        ByteBuffer piece = input.slice(input.position(), count);
        input.position(input.position() + count);
        return piece;
    }

    /** Parses from the start each time, as far as the bytes at hand go, and notes how many the next field needs. */
    private void parseHeader() {
        if (header.getLong(0) != MAGIC) {
            throw damaged("The xbstream has other bytes where a frame should start");
        }
        int afterPath = PREFIX_BYTES + pathLength(10);
        if (!has(afterPath)) {
            return;
        }
        switch (header.get(9)) {
            case 'P' -> parseData(Frame.Type.DATA, afterPath);
            case 'E' -> begin(Frame.Type.END, 0, 0, List.of(), "");
            case 'D' -> begin(Frame.Type.DELETE, 0, 0, List.of(), "");
            case 'R' -> parseRename(afterPath);
            case 'S' -> parseSeekOrSparse(afterPath);
            default -> {
                if ((header.get(8) & FLAG_IGNORABLE) == 0) {
                    throw damaged("The xbstream has a frame of the unknown type 0x%02x".formatted(header.get(9)));
                }
                parseData(Frame.Type.IGNORABLE, afterPath);
            }
        }
    }

    private void parseData(Frame.Type type, int at) {
        if (has(at + 20)) {
            expectedCrc = header.getInt(at + 16);
            begin(type, size(at + 8), size(at), List.of(), "");
        }
    }

    private void parseRename(int at) {
        if (has(at + 4) && has(at + 4 + pathLength(at))) {
            begin(Frame.Type.RENAME, 0, 0, List.of(), path(at));
        }
    }

    /**
     * The vendors gave one letter two meanings. A seek is followed at once by the next frame's magic, which in a sparse
     * frame would be a length of exabytes.
     */
    private void parseSeekOrSparse(int at) {
        if (!has(at + 16)) {
            return;
        }
        if (header.getLong(at + 8) == MAGIC) {
            header.position(at + 8);
            begin(Frame.Type.SEEK, size(at), 0, List.of(), "");
            header.putLong(MAGIC);
            return;
        }
        int count = header.getInt(at);
        if (count < 0 || count > EXTENT_LIMIT) {
            throw damaged("A sparse frame of %s claims more than %d holes".formatted(path(10), EXTENT_LIMIT));
        }
        int map = at + 24;
        if (!has(map + 8 * count)) {
            return;
        }
        List<Extent> extents = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            extents.add(new Extent(unsigned(map + 8 * i), unsigned(map + 8 * i + 4)));
        }
        long length = size(at + 4);
        if (extents.stream().mapToLong(Extent::length).sum() != length) {
            throw damaged("The map of a sparse frame of %s does not add up to its length".formatted(path(10)));
        }
        expectedCrc = header.getInt(at + 20);
        crc.update(header.array(), map, 8 * count);
        begin(Frame.Type.SPARSE, size(at + 12), length, extents, "");
    }

    private void begin(Frame.Type type, long offset, long length, List<Extent> extents, String newPath) {
        boolean rewrite = (header.get(8) & FLAG_REWRITE) != 0;
        ByteBuffer raw = ByteBuffer.wrap(Arrays.copyOf(header.array(), header.position()));
        Frame frame = new Frame(type, path(10), rewrite, offset, length, extents, newPath, frameStart, raw);
        header.clear();
        wanted = PREFIX_BYTES;
        current = frame;
        payloadLeft = length;
        handler.begin(frame);
        endIfWhole(frame);
    }

    private void endIfWhole(Frame frame) {
        if (payloadLeft > 0) {
            return;
        }
        if ((int) crc.getValue() != expectedCrc) {
            throw damaged("A frame of %s does not match its CRC".formatted(frame.path()));
        }
        crc.reset();
        expectedCrc = 0;
        current = null;
        frameStart += frame.size();
        handler.end(frame);
    }

    private boolean has(int count) {
        if (header.position() >= count) {
            return true;
        }
        if (count > header.capacity()) {
            header = ByteBuffer.allocate(count).order(LITTLE_ENDIAN).put(header.flip());
        }
        wanted = count;
        return false;
    }

    private int pathLength(int at) {
        long length = unsigned(at);
        if (length == 0 || length >= PATH_LIMIT) {
            throw damaged("The xbstream has a frame whose path is %d bytes long".formatted(length));
        }
        return (int) length;
    }

    private String path(int at) {
        return new String(header.array(), at + 4, pathLength(at), UTF_8);
    }

    private long size(int at) {
        long value = header.getLong(at);
        if (value < 0 || value > SIZE_LIMIT) {
            throw damaged("A frame of %s has an impossible length or offset".formatted(path(10)));
        }
        return value;
    }

    private long unsigned(int at) {
        return Integer.toUnsignedLong(header.getInt(at));
    }

    private Failure damaged(String problem) {
        return fault(problem + " (the frame at byte " + frameStart + ")");
    }
}
