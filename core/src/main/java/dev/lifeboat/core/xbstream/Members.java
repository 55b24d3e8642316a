package dev.lifeboat.core.xbstream;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import net.jpountz.lz4.LZ4FrameInputStream;

/** The suffixes that the vendors add to a file which they compress or encrypt inside the stream. */
public final class Members {
    private static final Pattern SUFFIXES = Pattern.compile("(\\.(zst|lz4|qp))?(\\.xbcrypt)?$");

    private Members() {}

    /** The file's name once it is decrypted and expanded. */
    public static String plainName(String path) {
        return SUFFIXES.matcher(path).replaceFirst("");
    }

    /** Whether we can turn it into the plain file. */
    public static boolean isExpandable(String path) {
        return path.endsWith(".zst") || path.endsWith(".lz4");
    }

    /** Whether only the vendor's programs can turn it into the plain file. */
    public static boolean needsVendor(String path) {
        return path.endsWith(".qp") || path.endsWith(".xbcrypt");
    }

    /** Both decoders go on past the first compressed frame, as they must: a member is many. */
    static InputStream expand(String path, InputStream stored) throws IOException {
        return path.endsWith(".zst") ? new ZstdInputStreamNoFinalizer(stored) : new LZ4FrameInputStream(stored);
    }
}
