package dev.lifeboat.core.xbstream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.Adler32;

/** Expands a {@code .qp} member: a qpress archive of one file, in blocks of QuickLZ at level 1. */
final class QpressInputStream extends InputStream {
    /** The vendors' default is 64 KiB. */
    private static final int BLOCK_LIMIT = 64 * Units.MIB;

    private static final int NAME_LIMIT = 4 * Units.KIB;
    private static final int COMPRESSED = 1;
    private static final int WIDE_SIZES = 2;
    private static final int HASHED_BYTES = 3;
    /** QuickLZ looks for no match in the last bytes of a block. */
    private static final int LITERAL_TAIL = 11;

    private final InputStream stored;
    private ByteBuffer plain = ByteBuffer.allocate(0);
    private boolean started;
    private boolean ended;

    QpressInputStream(InputStream stored) {
        this.stored = stored;
    }

    @Override
    public int read() throws IOException {
        return fill() ? plain.get() & 0xFF : -1;
    }

    @Override
    public int read(byte[] bytes, int start, int length) throws IOException {
        if (length > 0 && !fill()) {
            return -1;
        }
        int count = Math.min(length, plain.remaining());
        plain.get(bytes, start, count);
        return count;
    }

    private boolean fill() throws IOException {
        if (!started) {
            started = true;
            require(word().equals("qpress10"), "it is not a qpress archive");
            take(Long.BYTES + 1); // The block size, and F for a file.
            take(size(take(Integer.BYTES).getInt(), NAME_LIMIT) + 1);
        }
        while (!plain.hasRemaining() && !ended) {
            String mark = word();
            take(Long.BYTES);
            ended = mark.equals("ENDSENDS");
            if (!ended) {
                require(mark.equals("NEWBNEWB"), "it has other bytes where a block should start");
                plain = block();
            }
        }
        return plain.hasRemaining();
    }

    private ByteBuffer block() throws IOException {
        int expected = take(Integer.BYTES).getInt();
        byte flags = take(1).get();
        boolean wide = (flags & WIDE_SIZES) != 0;
        ByteBuffer sizes = take(wide ? 2 * Integer.BYTES : 2);
        int storedSize = wide ? sizes.getInt() : sizes.get() & 0xFF;
        int plainSize = size(wide ? sizes.getInt() : sizes.get() & 0xFF, BLOCK_LIMIT);
        ByteBuffer body = take(size(storedSize - 1 - sizes.limit(), 2 * BLOCK_LIMIT));
        Adler32 checksum = new Adler32();
        checksum.update(flags);
        checksum.update(sizes.duplicate().rewind());
        checksum.update(body.duplicate());
        require((int) checksum.getValue() == expected, "a block does not match its checksum");
        return (flags & COMPRESSED) == 0 ? body : ByteBuffer.wrap(expand(body, plainSize));
    }

    /**
     * Each control word says of the next 31 items which are literals and which matches. A match gives no distance, but a
     * slot in a table of earlier positions, which the reader must fill just as the writer did.
     */
    private static byte[] expand(ByteBuffer body, int size) {
        byte[] out = new byte[size];
        int[] positions = new int[1 << 12];
        int control = 1;
        int filled = 0;
        int hashed = 0;
        boolean inTail = false;
        while (filled < size) {
            if (control == 1) {
                control = body.getInt();
            }
            if ((control & 1) != 0 && !inTail) {
                int item = body.getShort() & 0xFFFF;
                int length = (item & 0xF) == 0 ? body.get() & 0xFF : (item & 0xF) + 2;
                int from = positions[item >>> 4];
                // Byte by byte, since a match may run on into its own output.
                for (int i = 0; i < length; i++) {
                    out[filled + i] = out[from + i];
                }
                remember(out, hashed, filled, positions);
                filled += length;
                hashed = filled;
            } else {
                inTail = filled >= size - LITERAL_TAIL;
                out[filled++] = body.get();
                hashed = remember(out, hashed, filled - HASHED_BYTES, positions);
            }
            control >>>= 1;
        }
        return out;
    }

    /** Enters the positions from {@code first} to {@code last} in the table, and returns the next. */
    private static int remember(byte[] out, int first, int last, int[] positions) {
        int at = first;
        for (; at <= last; at++) {
            int three = (out[at] & 0xFF) | (out[at + 1] & 0xFF) << 8 | (out[at + 2] & 0xFF) << 16;
            positions[(three ^ (three >>> 12)) & 0xFFF] = at;
        }
        return at;
    }

    private String word() throws IOException {
        return new String(take(Long.BYTES).array(), US_ASCII);
    }

    private ByteBuffer take(int count) throws IOException {
        byte[] bytes = stored.readNBytes(count);
        require(bytes.length == count, "it ends too early");
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static int size(int claimed, int limit) throws IOException {
        if (claimed < 0 || claimed > limit) {
            throw new IOException("a part of it is larger than " + Units.size(limit));
        }
        return claimed;
    }

    private static void require(boolean holds, String otherwise) throws IOException {
        if (!holds) {
            throw new IOException(otherwise);
        }
    }
}
