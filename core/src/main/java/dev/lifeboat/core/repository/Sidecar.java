package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.transfer.Stored;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The list of a backup's objects, in the format of {@code md5sum}. */
final class Sidecar {
    private static final Pattern LINE = Pattern.compile("([0-9a-fA-F]{32}) [ *](.+)");

    private Sidecar() {}

    static byte[] write(Map<String, Stored> objectsByPath) {
        StringBuilder lines = new StringBuilder();
        objectsByPath.forEach((path, object) ->
                lines.append(object.md5()).append("  ").append(path).append('\n'));
        return lines.toString().getBytes(UTF_8);
    }

    static Map<String, Md5> parse(byte[] bytes, String object) {
        Map<String, Md5> digests = new LinkedHashMap<>();
        new String(bytes, UTF_8).lines().forEach(line -> {
            Matcher fields = LINE.matcher(line);
            if (!fields.matches() || !Keys.isValid(Layout.object("backup", fields.group(2)))) {
                throw Damage.of(object, "has a line that is not an MD5 and a path");
            }
            digests.put(fields.group(2), new Md5(fields.group(1)));
        });
        return digests;
    }
}
