package dev.lifeboat.core.source.folder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files of a MySQL Shell dump, whose JSON says which others there must be. */
final class ShellFiles {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<String, DumpFile> files = new HashMap<>();

    ShellFiles(Input input) {
        // macOS may hand back the accents of a name as separate characters.
        input.files().forEach(file -> files.put(composed(file.name()), file));
    }

    Optional<DumpFile> find(String name) {
        return Optional.ofNullable(files.get(composed(name)));
    }

    DumpFile require(String name) {
        return find(name).orElseThrow(() -> Incomplete.missing(name));
    }

    JsonNode json(String name) {
        DumpFile file = require(name);
        try {
            JsonNode json = JSON.readTree(file.read(Definitions.MAX_FILE_BYTES));
            if (!json.isObject()) {
                throw Incomplete.file(file, "it is not a JSON object");
            }
            return json;
        } catch (IOException e) {
            throw Incomplete.file(file, "it is not JSON").because(e);
        }
    }

    /** The files of a table or a partition. Chunks count from 0, and a doubled at sign marks the last. */
    List<DumpFile> data(String base, String extension, boolean chunked) {
        // Format 1 says "chunking" even of a table that has no key to cut it by.
        if (!chunked || find(base + "." + extension).isPresent()) {
            return List.of(require(base + "." + extension));
        }
        List<DumpFile> chunks = new ArrayList<>();
        while (true) {
            Optional<DumpFile> last = find(base + "@@" + chunks.size() + "." + extension);
            chunks.add(last.orElseGet(() -> find(base + "@" + chunks.size() + "." + extension)
                    .orElseThrow(
                            () -> Incomplete.dump("%s@%d.%s is missing, or %1$s@@%2$d.%3$s if that chunk is the last"
                                    .formatted(base, chunks.size(), extension)))));
            if (last.isPresent()) {
                return chunks;
            }
        }
    }

    /** The size of a data file's content by its index, whose last entry that is. */
    Optional<Long> indexedSize(DumpFile data) {
        return find(data.name() + ".idx")
                .map(index -> index.read(Definitions.MAX_FILE_BYTES))
                .filter(index -> index.length > 0 && index.length % Long.BYTES == 0)
                .map(index -> ByteBuffer.wrap(index).getLong(index.length - Long.BYTES));
    }

    static List<String> texts(JsonNode array) {
        List<String> texts = new ArrayList<>();
        array.forEach(item -> texts.add(item.asText()));
        return texts;
    }

    private static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }
}
