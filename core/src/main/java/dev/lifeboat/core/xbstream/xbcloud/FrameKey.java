package dev.lifeboat.core.xbstream.xbcloud;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names the frame of a file by its place among that file's frames: {@code path.00000000000000000003}. */
record FrameKey(String path, long index) {
    private static final Pattern SPELLING = Pattern.compile("(?s)(.+)\\.00(\\d{18})");
    private static final int END_FRAME_BYTES = 14;

    static Optional<FrameKey> parse(String text) {
        Matcher key = SPELLING.matcher(text);
        return key.matches() ? Optional.of(new FrameKey(key.group(1), Long.parseLong(key.group(2)))) : Optional.empty();
    }

    /** The size of the frame that ends a file. Every other frame of that file is larger. */
    static long endFrameSize(String path) {
        return END_FRAME_BYTES + (long) path.getBytes(StandardCharsets.UTF_8).length;
    }

    /**
     * Whether the frame that ends this file is stored after all others and deleted before them. The layout has no
     * manifest, so these frames stand in for one: without them, no reader takes the backup for whole.
     */
    static boolean sealsBackup(String path) {
        return !path.contains("/");
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%s.%020d", path, index);
    }
}
