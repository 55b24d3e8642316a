package dev.lifeboat.core.load.policy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A table's definition, in the pieces that a restore sends at different times. */
public final class TableDdl {
    private static final Pattern CONSTRAINT_NAME =
            Pattern.compile("(?i)^CONSTRAINT\\s*+(?:`(?:[^`]++|``)++`|\\S++)\\s*+");
    private static final Pattern NEEDS_COPY = Pattern.compile("(?i)WITHOUT\\s+OVERLAPS|USING\\s+HASH");

    private final CreateTable table;
    private final String schema;

    /** @param schema where the table will be */
    public TableDdl(CreateTable table, String schema) {
        this.table = table;
        this.schema = schema;
    }

    public static TableDdl read(Session session, ObjectName name) {
        byte[] sql = session.row("SHOW CREATE TABLE " + name.sql()).bytes(1);
        return new TableDdl(
                CreateTable.parse(SqlText.of(sql, new Dialect(true, true, "utf8mb4")))
                        .orElseThrow(() -> Failure.failed(
                                Subject.INPUT, "%s is not a table.".formatted(name), "Name a base table.")),
                name.schema());
    }

    public static byte[] add(ObjectName table, List<? extends TablePart> parts) {
        return CreateTable.alterAdding(qualified(table), parts, "").bytes();
    }

    public static QualifiedName qualified(ObjectName name) {
        return new QualifiedName(name.schema(), name.name());
    }

    /**
     * Groups indexes into statements, in their order. One statement reads the table once for all its indexes, but takes
     * only one FULLTEXT, SPATIAL or VECTOR index.
     */
    public static List<List<TablePart.Index>> builds(List<TablePart.Index> indexes) {
        List<List<TablePart.Index>> builds = new ArrayList<>();
        for (TablePart.Index index : indexes) {
            boolean joins = !builds.isEmpty()
                    && (isTree(index) || builds.get(builds.size() - 1).stream().allMatch(TableDdl::isTree));
            if (!joins) {
                builds.add(new ArrayList<>());
            }
            builds.get(builds.size() - 1).add(index);
        }
        return builds;
    }

    /** The check under another name, or with an empty one for the server to name it. */
    static SqlText renamed(TablePart.Check check, String name) {
        String rest = CONSTRAINT_NAME
                .matcher(new String(check.sql().bytes(), ISO_8859_1))
                .replaceFirst("");
        ByteArrayOutputStream sql = new ByteArrayOutputStream();
        sql.writeBytes((name.isEmpty() ? "" : "CONSTRAINT " + Sql.name(name) + " ").getBytes(UTF_8));
        sql.writeBytes(rest.getBytes(ISO_8859_1));
        return SqlText.of(sql.toByteArray(), check.sql().dialect());
    }

    /** Empty for the server's default. */
    public String engine() {
        return table.option("ENGINE").orElse("");
    }

    public List<TablePart.Column> columns() {
        return table.columns();
    }

    /** Those of a key that finds one row. Empty if there is none. */
    public List<String> keyColumns() {
        return table.clusteredIndex()
                .map(TablePart.Index::columns)
                .orElseGet(() -> columns().stream()
                        .filter(column -> column.inlineKey() == TablePart.Index.Kind.PRIMARY)
                        .map(TablePart.Column::name)
                        .toList());
    }

    public boolean isVersioned() {
        return table.systemVersioned();
    }

    public String rowEnd() {
        return table.rowEnd();
    }

    public boolean hasAutoIncrement() {
        return table.columns().stream().anyMatch(TablePart.Column::autoIncrement);
    }

    public List<TablePart.ForeignKey> foreignKeys() {
        return table.foreignKeys();
    }

    public ObjectName parent(TablePart.ForeignKey key) {
        return new ObjectName(key.parent().schemaOr(schema), key.parent().name());
    }

    /** Checks that keep their name when the table is renamed. On MySQL that name is unique in the whole schema. */
    public List<TablePart.Check> namedChecks() {
        return table.checks().stream()
                .filter(check -> !check.name().isEmpty() && !check.name().startsWith(generatedPrefix()))
                .toList();
    }

    public Set<String> indexNames() {
        return table.indexes().stream().map(TablePart.Index::name).collect(toSet());
    }

    /** Only indexes at the end of the list are deferred, so that the finished table lists them in the same order. */
    public List<TablePart.Index> deferrableIndexes() {
        List<TablePart.Index> deferrable = table.deferrableIndexes();
        List<TablePart.Index> all = table.indexes().stream()
                .filter(index -> index.kind() != TablePart.Index.Kind.PRIMARY)
                .toList();
        int first = all.size();
        while (first > 0 && deferrable.contains(all.get(first - 1)) && canWait(all.get(first - 1))) {
            first--;
        }
        return all.subList(first, all.size());
    }

    /** Whether every index but the clustered one can wait for the rows. */
    public boolean loadsIntoOneIndex() {
        return table.indexes().size() - deferrableIndexes().size() <= 1;
    }

    public byte[] create(
            ObjectName place,
            List<TablePart.Index> deferred,
            boolean foreignKeys,
            boolean namedChecks,
            boolean schemaWideCheckNames) {
        CreateTable lean = (foreignKeys ? table : withImplicitIndexes())
                .without(deferred)
                .without(foreignKeys ? List.of() : foreignKeys())
                .without(namedChecks ? List.of() : namedChecks());
        if (schemaWideCheckNames && !place.name().equals(table.name().name())) {
            // MySQL renames these along with the table, so they get their own names back.
            for (TablePart.Check check : lean.checks()) {
                if (check.name().startsWith(generatedPrefix())) {
                    lean = lean.replacing(
                            check,
                            renamed(
                                    check,
                                    place.name()
                                            + check.name()
                                                    .substring(
                                                            table.name().name().length())));
                }
            }
        }
        return lean.withName(qualified(place)).sql().bytes();
    }

    /**
     * The server gives a foreign key without an index one of its own, in the key's place. Added later, that index would
     * follow all the others, so it is spelled out wherever some index follows the key.
     */
    private CreateTable withImplicitIndexes() {
        List<TablePart> parts = table.parts();
        List<List<String>> indexed = new ArrayList<>();
        table.indexes().stream()
                .filter(index -> isTree(index) || index.kind() == TablePart.Index.Kind.PRIMARY)
                .forEach(index -> indexed.add(index.columns()));
        table.columns().stream()
                .filter(column -> column.inlineKey() != null)
                .forEach(column -> indexed.add(List.of(column.name())));
        foreignKeys().forEach(key -> indexed.add(key.columns()));
        int lastIndex = table.indexes().isEmpty() ? -1 : parts.lastIndexOf(Iterables.getLast(table.indexes()));
        CreateTable spelled = table;
        for (TablePart.ForeignKey key : foreignKeys()) {
            if (parts.indexOf(key) < lastIndex
                    && indexed.stream()
                                    .filter(columns -> startsWith(columns, key.columns()))
                                    .count()
                            == 1) {
                spelled = spelled.replacing(key, implicitIndex(key));
            }
        }
        return spelled;
    }

    private static boolean startsWith(List<String> columns, List<String> start) {
        return columns.size() >= start.size()
                && IntStream.range(0, start.size()).allMatch(i -> columns.get(i).equalsIgnoreCase(start.get(i)));
    }

    private static SqlText implicitIndex(TablePart.ForeignKey key) {
        Words words = new Words(key.sql().bytes(), key.sql().dialect());
        words.seek("KEY");
        String name = key.name().isEmpty() && !words.is("(") ? words.text() : key.name();
        String index = "KEY %s(%s)"
                .formatted(
                        name.isEmpty() ? "" : Sql.name(name) + " ",
                        key.columns().stream().map(Sql::name).collect(joining(",")));
        return SqlText.of(
                index.getBytes(key.sql().dialect().charset()), key.sql().dialect());
    }

    private String generatedPrefix() {
        return table.name().name() + "_chk_";
    }

    /** A resume must be able to tell by its name whether it is there. */
    private static boolean canWait(TablePart.Index index) {
        return !index.name().isEmpty()
                && !NEEDS_COPY.matcher(index.sql().toString()).find();
    }

    private static boolean isTree(TablePart.Index index) {
        return index.kind() == TablePart.Index.Kind.PLAIN || index.kind() == TablePart.Index.Kind.UNIQUE;
    }
}
