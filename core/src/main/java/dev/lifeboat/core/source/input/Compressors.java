package dev.lifeboat.core.source.input;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import net.jpountz.lz4.LZ4FrameInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.io.IOUtils;
import org.tukaani.xz.XZInputStream;

/** Tells compression from a stream's first bytes, and undoes it. Files made by joining several streams are read whole. */
public final class Compressors {
    static final int MAGIC_BYTES = 10;
    static final int MAX_LAYERS = 4;

    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int XZ_MEMORY_KIB = 1 << 20;
    private static final int ZSTD_WINDOW_LOG = 31;
    private static final int LZ4_INDEPENDENT_BLOCKS = 0x20;

    private enum Kind {
        GZIP("1f8b08"),
        /** pzstd starts with a frame that holds no data. */
        ZSTD("28b52ffd|5.2a4d18"),
        XZ("fd377a585a00"),
        BZIP2("425a683[1-9](314159265359|177245385090)"),
        LZ4("04224d18");

        private final Pattern magic;

        Kind(String hex) {
            magic = Pattern.compile(hex);
        }

        static Optional<Kind> of(byte[] head) {
            String hex = HexFormat.of().formatHex(head);
            return Arrays.stream(values())
                    .filter(kind -> kind.magic.matcher(hex).lookingAt())
                    .findFirst();
        }
    }

    private Compressors() {}

    public static boolean isCompressed(byte[] head) {
        return Kind.of(head).isPresent();
    }

    /** Closes {@code stored} if it fails. */
    public static InputStream expand(String name, InputStream stored) throws IOException {
        InputStream stream = stored;
        try {
            for (int layers = 0; ; layers++) {
                stream = new BufferedInputStream(stream, BUFFER_BYTES);
                byte[] head = peek(stream, MAGIC_BYTES);
                Optional<Kind> kind = Kind.of(head);
                if (kind.isEmpty()) {
                    return stream;
                }
                if (layers == MAX_LAYERS) {
                    throw Failure.refused(
                            Subject.INPUT,
                            "%s is compressed more than %d times over.".formatted(name, MAX_LAYERS),
                            "Expand it first, and import what comes out.");
                }
                stream = decode(name, kind.get(), head, stream);
            }
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(stream);
            throw e;
        }
    }

    /** The next bytes of a stream that supports marks, which stay unread. */
    public static byte[] peek(InputStream stream, int count) throws IOException {
        stream.mark(count + 1);
        byte[] head = stream.readNBytes(count);
        stream.reset();
        return head;
    }

    private static InputStream decode(String name, Kind kind, byte[] head, InputStream stream) {
        String format = kind.name().toLowerCase(Locale.ROOT);
        try {
            InputStream decoded = switch (kind) {
                case GZIP ->
                    GzipCompressorInputStream.builder()
                            .setInputStream(stream)
                            .setDecompressConcatenated(true)
                            .get();
                case ZSTD -> new ZstdInputStreamNoFinalizer(stream).setLongMax(ZSTD_WINDOW_LOG);
                case XZ -> new XZInputStream(stream, XZ_MEMORY_KIB);
                case BZIP2 -> new BZip2CompressorInputStream(stream, true);
                // The faster reader knows only the default kind of block.
                case LZ4 ->
                    head.length > 4 && (head[4] & LZ4_INDEPENDENT_BLOCKS) != 0
                            ? new LZ4FrameInputStream(stream)
                            : new FramedLZ4CompressorInputStream(stream, true);
            };
            return GuardedStream.ofDecoder(name, format, decoded);
        } catch (IOException | RuntimeException e) {
            throw GuardedStream.damaged(name, format, e);
        }
    }
}
