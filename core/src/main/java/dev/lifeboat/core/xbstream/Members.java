package dev.lifeboat.core.xbstream;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Pattern;
import net.jpountz.lz4.LZ4FrameInputStream;

/** The suffixes that the vendors add to a file which they compress or encrypt inside the stream. */
public final class Members {
    private static final Pattern SUFFIXES = Pattern.compile("(\\.(zst|lz4|qp))?(\\.xbcrypt)?$");
    private static final Pattern EXPANDABLE = Pattern.compile("(?s).*[^/.]\\.(zst|lz4|qp)");

    private Members() {}

    /** The file's name once it is decrypted and expanded. */
    public static String plainName(String path) {
        return SUFFIXES.matcher(path).replaceFirst("");
    }

    /** Whether only the vendor's programs can turn it into the plain file. */
    public static boolean needsVendor(String path) {
        return path.endsWith(".xbcrypt");
    }

    static boolean isExpandable(String path) {
        return EXPANDABLE.matcher(path).matches();
    }

    static String expandedName(String path) {
        return path.substring(0, path.lastIndexOf('.'));
    }

    /**
     * Writes about {@code limit} bytes at most. The decoders go on past the first compressed frame, as they must: a
     * member is many.
     *
     * @throws IOException only if {@code plain} does; a member that does not decode is damage
     */
    static void expand(String path, InputStream stored, OutputStream plain, long limit) throws IOException {
        byte[] block = new byte[256 * Units.KIB];
        try (InputStream source = decoder(path, stored)) {
            int count = block.length;
            for (long total = 0; count == block.length && total < limit; total += count) {
                count = read(path, source, block);
                plain.write(block, 0, count);
            }
        }
    }

    private static InputStream decoder(String path, InputStream stored) throws IOException {
        if (path.endsWith(".qp")) {
            return new QpressInputStream(stored);
        }
        return path.endsWith(".zst") ? new ZstdInputStreamNoFinalizer(stored) : new LZ4FrameInputStream(stored);
    }

    private static int read(String path, InputStream source, byte[] block) {
        try {
            return source.readNBytes(block, 0, block.length);
        } catch (IOException | RuntimeException e) {
            throw FrameReader.fault("%s in the xbstream cannot be expanded: %s".formatted(path, e.getMessage()))
                    .because(e);
        }
    }
}
