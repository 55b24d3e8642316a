package dev.lifeboat.core.xbstream.xbcloud;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Md5;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sidecar beside a backup: a line of {@code md5sum} for each object. */
final class Md5File {
    private static final Pattern LINE = Pattern.compile("(?s)(\\p{XDigit}{32}) {2}(.+)");

    private static final int LINE_BYTES_BESIDE_PATH = 56;

    private Md5File() {}

    /** The size beyond which a sidecar is not read. It leaves room for the lines of many objects that are lost. */
    static long mostBytes(Stream<FrameKey> present) {
        return 8L * Units.MIB
                + 2
                        * present.mapToLong(frame ->
                                        LINE_BYTES_BESIDE_PATH + frame.path().getBytes(StandardCharsets.UTF_8).length)
                                .sum();
    }

    static String key(String name) {
        return name + ".md5";
    }

    static byte[] format(Map<FrameKey, Md5> digests) {
        StringBuilder text = new StringBuilder();
        digests.forEach(
                (frame, md5) -> text.append(md5).append("  ").append(frame).append('\n'));
        return text.toString().getBytes(StandardCharsets.UTF_8);
    }

    /** Empty if any line is not a digest and a frame's name. */
    static Optional<Map<FrameKey, Md5>> parse(byte[] bytes) {
        Map<FrameKey, Md5> digests = new LinkedHashMap<>();
        for (Iterator<String> lines =
                        new String(bytes, StandardCharsets.UTF_8).lines().iterator();
                lines.hasNext(); ) {
            Matcher line = LINE.matcher(lines.next());
            Optional<FrameKey> frame = line.matches() ? FrameKey.parse(line.group(2)) : Optional.empty();
            if (frame.isEmpty()) {
                return Optional.empty();
            }
            digests.put(frame.get(), new Md5(line.group(1)));
        }
        return Optional.of(digests);
    }
}
