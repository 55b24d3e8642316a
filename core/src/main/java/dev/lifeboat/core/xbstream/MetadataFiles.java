package dev.lifeboat.core.xbstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Units;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the few small files in which the vendors describe a backup, as they pass. */
final class MetadataFiles implements FrameHandler {
    private static final int SIZE_LIMIT = 4 * Units.MIB;

    private final Map<String, ByteArrayOutputStream> kept = new HashMap<>();
    private @Nullable ByteArrayOutputStream current;
    private String currentPath = "";

    @Override
    public void begin(Frame frame) {
        current = null;
        currentPath = frame.path();
        if (frame.type() == Frame.Type.DATA && BackupInfo.isSource(currentPath)) {
            if (frame.offset() == 0) {
                kept.put(currentPath, new ByteArrayOutputStream());
            }
            current = kept.get(currentPath);
        }
    }

    @Override
    public void payload(ByteBuffer piece) {
        if (current == null) {
            return;
        }
        if (piece.remaining() > SIZE_LIMIT - current.size()) {
            throw FrameReader.fault(currentPath + " in the xbstream is larger than " + Units.size(SIZE_LIMIT));
        }
        byte[] bytes = new byte[piece.remaining()];
        piece.get(bytes);
        current.writeBytes(bytes);
    }

    BackupInfo info() {
        Map<String, String> texts = new HashMap<>();
        kept.forEach((path, bytes) -> texts.put(Members.plainName(path), text(path, bytes.toByteArray())));
        return BackupInfo.parse(texts);
    }

    private static String text(String path, byte[] stored) {
        if (stored.length == 0 || !Members.isExpandable(path)) {
            return new String(stored, UTF_8);
        }
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        try {
            Members.expand(path, new ByteArrayInputStream(stored), plain, SIZE_LIMIT);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return plain.toString(UTF_8);
    }
}
