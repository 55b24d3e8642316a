package dev.lifeboat.core.source.folder;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.rows.delimited.TextFormat;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.core.source.RowLayout;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a MySQL Shell dump, and holds it to the names, sizes and counts that its JSON records. */
final class ShellFolder {
    private static final Set<String> CAPABILITIES = Set.of("partition_awareness", "multifile_schema_ddl");
    private static final Set<String> DECODERS = Set.of("FROM_BASE64", "UNHEX");

    private final Input input;
    private final Format.Context context;
    private final Job job;
    private final ShellFiles files;
    private final JsonNode root;
    private final JsonNode done;
    private final Definitions definitions = new Definitions();
    private final List<ObjectName> names = new ArrayList<>();
    private final List<DumpedTable> tables = new ArrayList<>();

    ShellFolder(Input input, Format.Context context, Job job) {
        this.input = input;
        this.context = context;
        this.job = job;
        this.files = new ShellFiles(input);
        this.root = files.json("@.json");
        requireKnownFormat();
        this.done = files.json("@.done.json");
    }

    Format.Dump read() {
        List<String> schemas = ShellFiles.texts(root.path("schemas"));
        ImportTarget.Choice choice = context.destination().choose(schemas);
        Selection selection = choice.selection();
        for (String name : List.of("@.sql", "@.post.sql")) {
            files.find(name).ifPresent(file -> definitions.readScript(file, "", remark -> {}));
        }
        if (context.restore().users() && !root.path("users").isEmpty()) {
            ShellAccounts.read(files.require("@.users.sql")).forEach(definitions::add);
        }
        schemas.forEach(schema -> readSchema(schema, selection));
        selection.requireMatches(schemas, names, "the dump");
        DumpedTable.scan(tables, context.batchBytes(), DumpedTable.Unreadable.FAIL, job);
        tables.forEach(this::checkSizes);
        if (!root.path("consistent").asBoolean(true)) {
            definitions.omit(
                    "the dump", "it was not taken from one snapshot, so its tables may be of different moments");
        }
        String gtids = root.path("gtidExecutedInconsistent").asBoolean()
                ? ""
                : root.path("gtidExecuted").asText();
        FolderSource.Origin origin = new FolderSource.Origin(
                root.path("serverVersion").textValue(),
                gtids.isEmpty() ? null : gtids,
                !root.path("tzUtc").asBoolean(true));
        return new Format.Dump(
                FolderSource.of("MySQL Shell", input, definitions, tables, selection, origin), choice.renames());
    }

    private void requireKnownFormat() {
        String remedy = "Load it with MySQL Shell's util.loadDump.";
        String version = root.path("version").asText();
        if (!version.matches("[12]\\..*")) {
            throw Failure.refused(
                    Subject.INPUT,
                    "The dump is in MySQL Shell's format '%s', and only 1 and 2 are known.".formatted(version),
                    remedy);
        }
        for (JsonNode capability : root.path("capabilities")) {
            String id = capability.path("id").asText();
            if (!CAPABILITIES.contains(id)) {
                throw Failure.refused(
                        Subject.INPUT, "The dump needs MySQL Shell's capability '%s'.".formatted(id), remedy);
            }
        }
    }

    private void readSchema(String schema, Selection selection) {
        String base = baseName(root, schema);
        if (!selection.reachesInto(schema) && files.find(base + ".json").isEmpty()) {
            return;
        }
        JsonNode json = files.json(base + ".json");
        List<String> tableNames = ShellFiles.texts(json.path("tables"));
        List<String> viewNames = ShellFiles.texts(json.path("views"));
        Stream.concat(tableNames.stream(), viewNames.stream()).forEach(name -> names.add(new ObjectName(schema, name)));
        if (!selection.reachesInto(schema)) {
            return;
        }
        boolean ddl = json.path("includesDdl").asBoolean(true);
        if (ddl) {
            Set<String> created = new HashSet<>(
                    readScript(files.require(base + ".sql"), schema).created());
            for (String part : List.of(".events.sql", ".routines.sql", ".libraries.sql")) {
                files.find(base + part)
                        .ifPresent(
                                file -> created.addAll(readScript(file, schema).created()));
            }
            Stream.of("events", "functions", "procedures")
                    .forEach(kind ->
                            requireCreated(ShellFiles.texts(json.path(kind)), created, "the scripts of " + schema));
        }
        definitions.addSchemaIfAbsent(schema);
        for (String table : tableNames) {
            if (selection.includes(new ObjectName(schema, table))) {
                readTable(new ObjectName(schema, table), baseName(json, table));
            }
        }
        for (String view : viewNames) {
            if (json.path("includesViewsDdl").asBoolean(ddl) && selection.includes(new ObjectName(schema, view))) {
                DumpFile file = files.require(baseName(json, view) + ".sql");
                requireCreated(List.of(view), readScript(file, schema).created(), file.name());
            }
        }
    }

    private void readTable(ObjectName name, String base) {
        JsonNode json = files.json(base + ".json");
        CreateTable create = null;
        if (json.path("includesDdl").asBoolean(true)) {
            DumpFile file = files.require(base + ".sql");
            create = readScript(file, name.schema())
                    .table()
                    .orElseThrow(() -> Incomplete.file(file, "it creates no table"));
            if (!json.path("triggers").isEmpty()) {
                DumpFile triggers = files.require(base + ".triggers.sql");
                requireCreated(
                        ShellFiles.texts(json.path("triggers")),
                        readScript(triggers, name.schema()).created(),
                        triggers.name());
            }
        }
        List<DataFile> data = new ArrayList<>();
        if (json.path("includesData").asBoolean(true)) {
            TextFile.Description description = describe(name, json.path("options"), create);
            List<String> partitions = ShellFiles.texts(json.path("basenames"));
            for (String part : partitions.isEmpty() ? List.of(base) : partitions) {
                files.data(
                                part,
                                json.path("extension").asText("tsv"),
                                json.path("chunking").asBoolean())
                        .forEach(file -> data.add(new TextFile(file, description)));
            }
        }
        tables.add(new DumpedTable(name, create, data));
    }

    private TextFile.Description describe(ObjectName table, JsonNode options, @Nullable CreateTable create) {
        String characterSet = options.path("defaultCharacterSet").asText("utf8mb4");
        List<RowLayout.Field> fields = new ArrayList<>();
        for (String column : ShellFiles.texts(options.path("columns"))) {
            String decoder = options.path("decodeColumns").path(column).asText();
            if (!RowLayout.isCharacterSet(characterSet) || (!decoder.isEmpty() && !DECODERS.contains(decoder))) {
                throw Failure.refused(
                        Subject.INPUT,
                        "The rows of %s are in an unknown encoding: %s %s.".formatted(table, characterSet, decoder),
                        "Load it with MySQL Shell's util.loadDump.");
            }
            boolean numbered = create != null
                    && create.columns().stream()
                            .anyMatch(
                                    each -> each.autoIncrement() && each.name().equals(column));
            fields.add(new RowLayout.Field(
                    column, decoder.isEmpty() ? RowLayout.VALUE : decoder + "(" + RowLayout.VALUE + ")", numbered));
        }
        TextFormat format = new TextFormat(
                options.path("fieldsTerminatedBy").asText("\t"),
                options.path("fieldsEnclosedBy").asText(""),
                options.path("fieldsEscapedBy").asText("\\"),
                "",
                options.path("linesTerminatedBy").asText("\n"));
        // The rows of a table whose columns are all generated are empty lines.
        RowLayout layout = fields.isEmpty()
                ? new RowLayout("binary", List.of(RowLayout.Field.DISCARDED))
                : new RowLayout(characterSet, fields);
        return TextFile.Description.bytewise(format, 0, layout, List.of());
    }

    private void checkSizes(DumpedTable table) {
        for (DataFile data : table.files()) {
            JsonNode recorded = done.path("chunkFileBytes").path(data.file().name());
            Optional<Long> size = recorded.isNumber() ? Optional.of(recorded.asLong()) : files.indexedSize(data.file());
            if (size.isPresent() && size.get() != table.bytes(data)) {
                throw Incomplete.file(
                        data.file(), "it holds %d bytes instead of %d".formatted(table.bytes(data), size.get()));
            }
        }
        requireTotal(table, "tableDataBytes", table.bytes(), "bytes");
        requireTotal(table, "tableRows", table.rows(), "rows");
    }

    private void requireTotal(DumpedTable table, String key, long found, String unit) {
        JsonNode recorded =
                done.path(key).path(table.name().schema()).path(table.name().name());
        if (recorded.isNumber() && recorded.asLong() != found) {
            throw Incomplete.dump(
                    "the files of %s hold %d %s instead of %d".formatted(table.name(), found, unit, recorded.asLong()));
        }
    }

    private Definitions.Reading readScript(DumpFile file, String schema) {
        return definitions.readScript(file, schema, remark -> {});
    }

    private static void requireCreated(List<String> listed, Set<String> created, String place) {
        for (String name : listed) {
            // Format 1 lists an odd name in backticks.
            if (!created.contains(name) && created.stream().map(Sql::name).noneMatch(name::equals)) {
                throw Incomplete.dump("%s is listed, but not defined in %s".formatted(name, place));
            }
        }
    }

    private static String baseName(JsonNode parent, String name) {
        JsonNode base = parent.path("basenames").path(name);
        if (!base.isTextual()) {
            throw Incomplete.dump("its JSON names no file for " + name);
        }
        return base.asText();
    }
}
