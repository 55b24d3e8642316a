package dev.lifeboat.core.source.script;

import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The files of a script, and how to read them.
 *
 * @param files in the order in which they run
 * @param schema the current one until the script chooses its own
 * @param moved the schema that {@code --database} puts in the place of the script's own, if any
 */
record Script(
        Input input,
        List<DumpFile> files,
        ScriptOptions options,
        Server server,
        @Nullable String schema,
        Map<String, String> moved) {
    Script withFile(DumpFile file) {
        return new Script(input, List.of(file), options, server, schema, moved);
    }

    Script withMoved(Map<String, String> schemas) {
        return new Script(input, files, options, server, schema, schemas);
    }

    boolean isRepeatable() {
        return files.stream().allMatch(DumpFile::isRepeatable);
    }
}
