package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.input.DumpFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the first comments of a mysqldump or mariadb-dump say about its source. */
record DumpHeader(@Nullable String schema, @Nullable String serverVersion) {

    private static final Pattern SCHEMA = Pattern.compile("(?m)^-- Host: .*? {4}Database: (.+)$");
    private static final Pattern VERSION =
            Pattern.compile("(?m)^-- Server version:?\\s+(\\d{1,2}\\.\\d{1,2}\\.\\d{1,3}\\S*)");
    private static final int BYTES = 2 * Units.KIB;

    static DumpHeader of(DumpFile file) {
        try (InputStream text = ScriptText.of(file.name(), new ByteArrayInputStream(file.head()))) {
            String head = new String(text.readNBytes(BYTES), UTF_8);
            return new DumpHeader(find(SCHEMA, head), find(VERSION, head));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable String find(Pattern pattern, String head) {
        return pattern.matcher(head)
                .results()
                .map(match -> match.group(1))
                .findFirst()
                .orElse(null);
    }
}
