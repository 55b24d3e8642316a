package dev.lifeboat.core.source.folder;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.TablePart;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a mydumper folder. Files belong together by their names, but objects are named by their definitions. */
final class MydumperFolder {
    static final String TABLE = "-schema.sql";
    static final String VIEW = "-schema-view.sql";
    static final String SEQUENCE = "-schema-sequence.sql";

    private static final String SCHEMA = "-schema-create.sql";
    private static final String TABLESPACES = "all-schema-create-tablespace.sql";
    private static final Pattern OTHER_DEFINITION =
            Pattern.compile("(?s)(.+)-schema-(?:view|sequence|triggers|post)\\.sql");
    private static final Pattern CHUNK_NUMBER = Pattern.compile("\\.\\d{5,}$");

    /** A table as its files name it. */
    private record Found(ObjectName name, @Nullable CreateTable create, List<String> dataStems) {}

    private final Input input;
    private final Format.Context context;
    private final Job job;
    private final Map<String, DumpFile> files;
    private final MydumperMetadata metadata;
    private final SessionState state;
    private final boolean viewsAsTables;
    private final List<SessionState> dataStates = new ArrayList<>();
    private final Definitions definitions = new Definitions();
    /** Both by the stems of their files. */
    private final Map<String, String> schemas = new HashMap<>();

    private final Map<String, Found> tables = new TreeMap<>();

    MydumperFolder(Input input, Format.Context context, Job job) {
        this.input = input;
        this.context = context;
        this.job = job;
        this.files = FolderSource.byPlainName(input);
        this.metadata = new MydumperMetadata(files);
        // Under --views-as-tables the metadata still calls them views, but they have rows and no definition as views.
        this.viewsAsTables = files.keySet().stream().noneMatch(name -> name.endsWith(VIEW))
                && metadata.entries().stream()
                        .anyMatch(entry -> entry.is("view") && entry.rows().orElse(0) > 0);
        // Old dumps do not record the mode of stored code, so it gets the target's, as it does from myloader.
        try (Session session = context.server().open()) {
            String mode = Arrays.stream(session.text("SELECT @@GLOBAL.sql_mode").split(",", -1))
                    .filter(each -> Dialect.of(each, "utf8mb4").equals(Dialect.DEFAULT))
                    .collect(joining(","));
            this.state = SessionState.of("binary", metadata.sqlMode(mode));
        }
    }

    Format.Dump read() {
        forEach(
                SCHEMA,
                (stem, file) -> schemas.put(
                        stem,
                        definitions.readMydumper(file, "", state).created().stream()
                                .findFirst()
                                .orElseThrow(() -> Incomplete.file(file, "it creates no schema"))));
        forEach(TABLE, this::readTable);
        boolean rowsAlone = files.keySet().stream().noneMatch(name -> name.endsWith(TABLE));
        files.forEach((name, file) -> {
            Matcher other = OTHER_DEFINITION.matcher(name);
            if (other.matches()) {
                readOther(other.group(1), file);
            } else if (name.equals(TABLESPACES)) {
                definitions.omit(
                        "the tablespaces in " + name,
                        "they name files on the source's disk; create them first if a table needs one");
            } else if (name.endsWith(".dat") && !files.containsKey(name.replaceFirst("dat$", "sql"))) {
                throw Incomplete.missing(name.replaceFirst("dat$", "sql"));
            } else if (name.endsWith(".sql") && !name.endsWith(SCHEMA) && !name.endsWith(TABLE)) {
                assign(name.substring(0, name.length() - ".sql".length()), rowsAlone);
            }
        });
        tables.values().removeIf(this::takeAsSequence);

        ImportTarget.Choice choice = context.destination().choose(Set.copyOf(schemas.values()));
        Selection selection = choice.selection();
        FolderSource.requireMatches(
                selection,
                definitions,
                tables.values().stream().map(Found::name).toList());
        Map<String, DumpedTable> chosen = new LinkedHashMap<>();
        tables.forEach((stem, found) -> {
            if (selection.includes(found.name())) {
                chosen.put(
                        stem,
                        new DumpedTable(
                                found.name(),
                                found.create(),
                                found.dataStems().stream()
                                        .map(data -> dataFile(data, found))
                                        .toList()));
            }
        });
        List<DumpedTable> list = List.copyOf(chosen.values());
        DumpedTable.scan(list, context.batchBytes(), DumpedTable.Unreadable.FAIL, job);
        new MydumperAudit(files, definitions, schemas, chosen, viewsAsTables)
                .check(metadata.entries(), selection, rowsAlone);
        FolderSource.Origin origin = new FolderSource.Origin(
                null, metadata.gtidExecuted(), dataStates.stream().anyMatch(SessionState::isInLocalTime));
        return new Format.Dump(
                FolderSource.of("mydumper", input, definitions, list, selection, origin), choice.renames());
    }

    private void forEach(String suffix, BiConsumer<String, DumpFile> action) {
        files.forEach((name, file) -> {
            if (name.endsWith(suffix)) {
                action.accept(name.substring(0, name.length() - suffix.length()), file);
            }
        });
    }

    private void readTable(String stem, DumpFile file) {
        if (files.containsKey(stem + VIEW)) {
            return; // It only stands in for the view.
        }
        Optional<CreateTable> create = definitions.readMydumper(file, "", state).table();
        if (create.isEmpty()) {
            if (file.read(Definitions.MAX_FILE_BYTES).length == 0) {
                throw Incomplete.file(file, "it is empty");
            }
            definitions.omit("the table of " + file.name(), "mydumper failed to write its definition");
            return;
        }
        if (!viewsAsTables && isStandIn(create.get())) {
            definitions.omit("the view of " + file.name(), "its definition, %s, is missing".formatted(stem + VIEW));
            return;
        }
        String name = create.get().name().name();
        String schemaStem =
                stem.endsWith("." + name) ? stem.substring(0, stem.length() - name.length() - 1) : schemaStem(stem);
        tables.put(stem, new Found(new ObjectName(schema(schemaStem), name), create.get(), new ArrayList<>()));
    }

    /** A server says of each column whether it may be NULL. What stands in for a view says only {@code int}. */
    private static boolean isStandIn(CreateTable table) {
        return table.parts().stream().allMatch(part -> part.sql().toString().endsWith("` int"));
    }

    private void readOther(String stem, DumpFile file) {
        boolean ofSchema =
                file.plainName().endsWith("-post.sql") || (schemas.containsKey(stem) && !tables.containsKey(stem));
        Found table = tables.get(stem);
        String schema = ofSchema ? schema(stem) : table != null ? table.name().schema() : schema(schemaStem(stem));
        boolean empty = definitions.readMydumper(file, schema, state).created().isEmpty();
        if (empty && (file.plainName().endsWith(VIEW) || file.plainName().endsWith(SEQUENCE))) {
            definitions.omit("the object of " + file.name(), "mydumper failed to write its definition");
        } else if (empty && file.head(1).length == 0) {
            definitions.omit("the stored code of " + file.name(), "the file is empty");
        }
    }

    /** Gives a file of rows to its table. */
    private void assign(String dataStem, boolean rowsAlone) {
        String stem = dataStem;
        for (int numbers = 0;
                numbers < 2 && !tables.containsKey(stem) && stem.indexOf('.') != stem.lastIndexOf('.');
                numbers++) {
            stem = CHUNK_NUMBER.matcher(stem).replaceFirst("");
        }
        if (!tables.containsKey(stem)) {
            if (!rowsAlone || !stem.contains(".")) {
                throw Incomplete.dump("%s.sql has no definition in %s".formatted(dataStem, stem + TABLE));
            }
            String schemaStem = schemaStem(stem);
            String own = stem.substring(schemaStem.length() + 1);
            String name = metadata.entries().stream()
                    .filter(entry ->
                            entry.schema().equals(schemaStem) && entry.stem().equals(own))
                    .map(MydumperMetadata.Entry::name)
                    .findFirst()
                    .orElse(own);
            tables.put(stem, new Found(new ObjectName(schema(schemaStem), name), null, new ArrayList<>()));
        }
        Objects.requireNonNull(tables.get(stem)).dataStems().add(dataStem);
    }

    /** Old dumps do not encode dots, so the longest schema that fits wins. */
    private String schemaStem(String stem) {
        for (int dot = stem.lastIndexOf('.'); dot > 0; dot = stem.lastIndexOf('.', dot - 1)) {
            if (schemas.containsKey(stem.substring(0, dot))) {
                return stem.substring(0, dot);
            }
        }
        return stem.replaceFirst("(?s)\\..*", "");
    }

    private String schema(String stem) {
        return schemas.computeIfAbsent(stem, name -> {
            if (name.startsWith("mydumper_")) {
                throw Incomplete.missing(name + SCHEMA);
            }
            job.note(
                    "The dump has no %s, so a new schema gets the server's default character set. Its tables keep their own."
                            .formatted(name + SCHEMA));
            definitions.addSchemaIfAbsent(name);
            return name;
        });
    }

    private boolean takeAsSequence(Found table) {
        CreateTable create = table.create();
        if (create == null || !create.option("SEQUENCE").equals(Optional.of("1"))) {
            return false;
        }
        String stem = table.dataStems().stream()
                .findFirst()
                .orElseThrow(() -> Incomplete.dump("sequence %s has no file with its state".formatted(table.name())));
        DumpFile script = Objects.requireNonNull(files.get(stem + ".sql"));
        DumpFile text = files.get(stem + ".dat");
        definitions.add(
                text == null
                        ? Sequences.inserted(table.name(), script)
                        : Sequences.loaded(
                                table.name(),
                                text,
                                MydumperLoadData.describe(script, create.columns(), state.copy()),
                                job));
        return true;
    }

    private DataFile dataFile(String stem, Found table) {
        DumpFile script = Objects.requireNonNull(files.get(stem + ".sql"));
        DumpFile text = files.get(stem + ".dat");
        CreateTable create = table.create();
        List<TablePart.Column> columns = create == null ? List.of() : create.columns();
        SessionState own = state.copy();
        dataStates.add(own);
        return text == null
                ? new InsertFile(script, columns, own)
                : new TextFile(text, MydumperLoadData.describe(script, columns, own));
    }
}
