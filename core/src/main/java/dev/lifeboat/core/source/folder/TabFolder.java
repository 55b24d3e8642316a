package dev.lifeboat.core.source.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.rows.delimited.ColumnType;
import dev.lifeboat.core.rows.delimited.TextFormat;
import dev.lifeboat.core.rows.delimited.TextReader;
import dev.lifeboat.core.rows.delimited.TextReader.Unescaped;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.RowLayout;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a {@code mysqldump --tab} folder. Nothing in it records the schema, the text format or the encoding. */
final class TabFolder {
    private static final String BINARY = "binary";
    private static final Pattern HEADER = Pattern.compile("\\W*(MySQL|MariaDB) dump .*");
    private static final Pattern SERVER_VERSION = Pattern.compile("\\W*Server version\\s+(\\d+\\.\\d+\\S*).*");
    private static final Set<String> WITHOUT_ROWS = Set.of("mrg_myisam", "merge", "federated");

    private final Input input;
    private final Format.Context context;
    private final CsvOptions options;
    private final Job job;
    private final String schema;
    private final String characterSet;
    private final Map<String, DumpFile> files;
    private final Definitions definitions = new Definitions();
    /** By column, the value that some of its NULLs may stand for. */
    private final Map<String, Long> maybeNotNull = new ConcurrentSkipListMap<>();

    private @Nullable String serverVersion;
    private boolean localTimes;
    /** A column in another character set that has UTF-8 in it. */
    private volatile @Nullable String looksConverted;
    /** Whether any value is not UTF-8, which shows that nothing was converted to it. */
    private volatile boolean sawOtherBytes;

    TabFolder(Input input, Format.Context context, CsvOptions options, Job job) {
        this.input = input;
        this.context = context;
        this.options = options;
        this.job = job;
        this.schema = context.destination().requireSchema("A mysqldump --tab folder");
        this.characterSet = Objects.requireNonNullElse(options.encoding(), BINARY)
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^utf-8$", "utf8mb4");
        this.files = FolderSource.byPlainName(input);
        if (!RowLayout.isCharacterSet(characterSet)) {
            throw Failure.usage(
                    "Cannot read rows in the character set '%s'.".formatted(characterSet),
                    "Give the %s of the dump, such as utf8mb4.".formatted(Option.DEFAULT_CHARACTER_SET));
        }
    }

    RestoreSource read() {
        definitions.addSchemaIfAbsent(schema);
        Selection selection = context.destination().selection();
        List<ObjectName> names = new ArrayList<>();
        List<DumpedTable> tables = new ArrayList<>();
        files.forEach((name, file) -> {
            String stem = name.replaceFirst("\\.(sql|txt)$", "");
            if (name.endsWith(".txt") && !files.containsKey(stem + ".sql")) {
                throw Incomplete.dump("%s has no %s.sql".formatted(file.name(), stem));
            }
            if (name.endsWith(".sql")) {
                readDefinition(file, files.get(stem + ".txt")).ifPresent(create -> {
                    ObjectName table = new ObjectName(schema, create.name().name());
                    names.add(table);
                    if (selection.includes(table)) {
                        tables.add(table(table, create, stem + ".txt"));
                    }
                });
            }
        });
        FolderSource.requireMatches(selection, definitions, names);
        scan(tables);
        return FolderSource.of(
                "mysqldump --tab",
                input,
                definitions,
                tables,
                selection,
                new FolderSource.Origin(serverVersion, null, localTimes));
    }

    private Optional<CreateTable> readDefinition(DumpFile file, @Nullable DumpFile rows) {
        List<String> remarks = new ArrayList<>();
        Definitions.Reading reading = definitions.readScript(file, schema, remarks::add);
        Optional<CreateTable> create = reading.table();
        localTimes |= create.isPresent() && reading.isInLocalTime();
        remarks.stream()
                .map(SERVER_VERSION::matcher)
                .filter(Matcher::matches)
                .forEach(version -> serverVersion = version.group(1));
        boolean unfinished = remarks.stream().anyMatch(HEADER.asMatchPredicate())
                && remarks.stream().noneMatch(remark -> remark.contains("Dump completed"));
        if (unfinished || file.size() == 0) {
            throw Incomplete.file(file, "it lacks the line that says \"Dump completed\"");
        }
        if (create.isEmpty() && rows != null) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "%s does not create the table for %s.".formatted(file.name(), rows.name()),
                    "If the dump was made with --no-create-info, import each .txt file by itself, with %s, %s, %s none and %s '\\'."
                            .formatted(Option.TABLE, Option.NO_HEADER, Option.QUOTE, Option.ESCAPE));
        }
        return create;
    }

    private DumpedTable table(ObjectName name, CreateTable create, String rowsName) {
        DumpFile rows = files.get(rowsName);
        if (WITHOUT_ROWS.contains(create.option("ENGINE").orElse("").toLowerCase(Locale.ROOT))) {
            return new DumpedTable(name, create, List.of());
        }
        if (rows == null) {
            throw Incomplete.missing(rowsName);
        }
        List<TablePart.Column> columns = create.columns();
        List<String> sets =
                columns.stream().map(column -> characterSetOf(column, create)).toList();
        TextFormat format = new TextFormat(
                Objects.requireNonNullElse(options.delimiter(), "\t"),
                Objects.requireNonNullElse(options.quote(), ""),
                Objects.requireNonNullElse(options.escape(), "\\"),
                "",
                Objects.requireNonNullElse(options.lineEnd(), "\n"));
        TextFile.Description description = new TextFile.Description(
                format,
                0,
                IntStream.range(0, columns.size())
                        .mapToObj(i -> unescaped(columns.get(i), sets.get(i)))
                        .toList(),
                new RowLayout(
                        characterSet, columns.stream().map(TabFolder::field).toList()),
                List.of());
        Consumer<List<byte @Nullable []>> inspector = row -> inspect(name, sets, row);
        for (int i = 0; i < columns.size(); i++) {
            inspector = nameBitsLikeNull(inspector, name, columns.get(i), i, format);
        }
        GeneratedValues generated = GeneratedValues.of(columns, characterSet).orElse(null);
        if (generated != null) {
            inspector = inspector.andThen(generated::add);
        }
        return new DumpedTable(name, create, List.of(new TextFile(rows, description, inspector)), generated);
    }

    /** The server escapes nothing in a BIT value, so one of them cannot be told from NULL. */
    private Consumer<List<byte @Nullable []>> nameBitsLikeNull(
            Consumer<List<byte @Nullable []>> inspector,
            ObjectName table,
            TablePart.Column column,
            int place,
            TextFormat format) {
        OptionalLong value = column.type().equals("bit") && !column.generated()
                ? Unescaped.bitsLikeNull(bits(column), format)
                : OptionalLong.empty();
        return value.isEmpty()
                ? inspector
                : inspector.andThen(row -> {
                    if (row.get(place) == null) {
                        maybeNotNull.putIfAbsent("column %s of %s".formatted(column.name(), table), value.getAsLong());
                    }
                });
    }

    /** The server cannot write every value so that it can be read back. Such a table must not cost the others. */
    private void scan(List<DumpedTable> tables) {
        Map<DumpedTable, String> garbled = new ConcurrentHashMap<>();
        DumpedTable.scan(
                tables,
                context.batchBytes(),
                (table, file, cause) -> {
                    if (!(cause instanceof TextReader.Malformed malformed) || malformed.cut()) {
                        throw Failure.damaged(
                                        Subject.INPUT,
                                        Incomplete.file(file, cause).problem(),
                                        Incomplete.REMEDY
                                                + " If it is whole, give the --fields-... options that it was made with, and its --default-character-set as %s."
                                                        .formatted(Option.ENCODING))
                                .because(cause);
                    }
                    garbled.put(table, "in %s, %s".formatted(file.name(), cause.getMessage()));
                },
                job);
        if (!garbled.isEmpty()
                && tables.stream().filter(table -> table.rows() > 0).count() <= garbled.size()) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "The rows of the dump cannot be read: %s.".formatted(Collections.min(garbled.values())),
                    "If it was made with %s or the like, give the same options here."
                            .formatted(Option.FIELDS_TERMINATED_BY));
        }
        tables.stream()
                .filter(garbled::containsKey)
                .forEach(table -> definitions.omit(
                        "table " + table.name(), "its rows cannot be told apart: " + garbled.get(table)));
        tables.removeAll(garbled.keySet());
        maybeNotNull.forEach((column, value) -> definitions.omit(
                column, "the dump spells NULL and the value %d alike, and both load as NULL".formatted(value)));
        if (looksConverted != null && !sawOtherBytes && options.encoding() == null) {
            throw Failure.usage(
                    "The rows of %s are in UTF-8, and some of its columns are not. The dump does not say whether it converted them."
                            .formatted(looksConverted),
                    "Give %s utf8mb4 if it was made with that --default-character-set, and %s binary if without."
                            .formatted(Option.ENCODING, Option.ENCODING));
        }
    }

    private void inspect(ObjectName table, List<String> sets, List<byte @Nullable []> row) {
        for (int i = 0; i < sets.size() && !sawOtherBytes; i++) {
            byte[] value = row.get(i);
            if (value != null && !sets.get(i).isEmpty() && !sets.get(i).startsWith("utf8")) {
                String text = new String(value, UTF_8);
                if (text.indexOf('\uFFFD') >= 0) {
                    sawOtherBytes = true;
                } else if (text.length() < value.length && !sets.get(i).equals(BINARY)) {
                    looksConverted = table.toString();
                }
            }
        }
    }

    private Unescaped unescaped(TablePart.Column column, String ownSet) {
        if (column.type().equals("bit")) {
            return Unescaped.bits(bits(column), !column.notNull());
        }
        return characterSet.equals(BINARY) ? Unescaped.text(ownSet) : Unescaped.NOTHING;
    }

    private static int bits(TablePart.Column column) {
        return Integer.parseInt(ColumnType.members(column.sql()).get(0));
    }

    private static RowLayout.Field field(TablePart.Column column) {
        if (column.generated()) {
            return RowLayout.Field.DISCARDED;
        }
        String expression = switch (column.type()) {
            case "json", "uuid", "inet4", "inet6" -> RowLayout.AS_UTF8;
            default -> RowLayout.VALUE;
        };
        return new RowLayout.Field(column.name(), expression, column.autoIncrement());
    }

    /** Empty for a column that holds neither text nor bytes. */
    private static String characterSetOf(TablePart.Column column, CreateTable table) {
        if (!column.type().matches(".*(char|text)|enum|set")) {
            return column.type().matches(".*(binary|blob)") ? BINARY : "";
        }
        Words words = new Words(column.sql().bytes(), column.sql().dialect());
        return words.seek("CHARACTER") && words.accept("SET")
                ? words.text()
                : table.option("CHARSET").orElse("utf8mb4");
    }
}
