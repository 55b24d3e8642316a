package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.sql.TablePart.Check;
import dev.lifeboat.core.sql.TablePart.Column;
import dev.lifeboat.core.sql.TablePart.ForeignKey;
import dev.lifeboat.core.sql.TablePart.Index;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A CREATE TABLE taken apart. Whatever is not changed goes back together byte for byte. */
public final class CreateTable {
    /** Up to and with the opening parenthesis. */
    private final SqlText head;

    private final List<TablePart> parts;
    /** From the closing parenthesis on: options and partitions. */
    private final SqlText tail;

    private CreateTable(SqlText head, List<TablePart> parts, SqlText tail) {
        this.head = head;
        this.parts = List.copyOf(parts);
        this.tail = tail;
    }

    /** Empty for any other statement, for one that copies a table with LIKE or SELECT, and for one that is broken. */
    public static Optional<CreateTable> parse(SqlText sql) {
        Tokens tokens = sql.tokens();
        Header header = Header.of(tokens);
        if (header == null || header.creates() != SqlText.Creates.TABLE) {
            return Optional.empty();
        }
        int open = tokens.lastOfName(header.name()) + 1;
        int close = tokens.closing(open);
        if (close >= tokens.size()
                || tokens.is(open + 1, "LIKE", ")")
                || tokens.is(close - 1, ",")
                || IntStream.range(open, tokens.size()).anyMatch(i -> tokens.is(i, "SELECT"))) {
            return Optional.empty();
        }
        List<Integer> firsts = tokens.items(open);
        List<TablePart> parts = new ArrayList<>();
        for (int item = 0; item < firsts.size(); item++) {
            int before = firsts.get(item) - 1;
            int after = item + 1 < firsts.size() ? firsts.get(item + 1) - 1 : close;
            if (!tokens.inSameComment(before, after)) {
                return Optional.empty(); // Whether the comma counts depends on the server's version.
            }
            parts.add(TableParts.parse(trim(sql.slice(tokens.end(before), tokens.start(after)))));
        }
        return Optional.of(new CreateTable(
                sql.slice(0, tokens.end(open)), parts, sql.slice(tokens.start(close), sql.bytes().length)));
    }

    /** {@code ALTER TABLE table ADD a, ADD b}, with {@code suffix}, such as {@code ", ALGORITHM=INPLACE"}, at its end. */
    public static SqlText alterAdding(QualifiedName table, List<? extends TablePart> parts, String suffix) {
        Dialect dialect = parts.get(0).sql().dialect();
        return join(dialect.encode("ALTER TABLE " + table.sql()), parts, " ADD ", dialect.encode(suffix), dialect);
    }

    public QualifiedName name() {
        return head.name().orElseThrow();
    }

    public List<TablePart> parts() {
        return parts;
    }

    public List<Column> columns() {
        return all(Column.class);
    }

    public List<Index> indexes() {
        return all(Index.class);
    }

    public List<ForeignKey> foreignKeys() {
        return all(ForeignKey.class);
    }

    public List<Check> checks() {
        return all(Check.class);
    }

    /** The value of a one-word table option, such as ENGINE, AUTO_INCREMENT, CHARSET or COLLATE. */
    public Optional<String> option(String name) {
        Tokens options = tail.tokens();
        int found = options.find(1, name.toUpperCase(Locale.ROOT));
        return found < 0
                ? Optional.empty()
                : Optional.of(options.text(options.is(found + 1, "=") ? found + 2 : found + 1));
    }

    public boolean systemVersioned() {
        return tail.tokens().find(1, "VERSIONING") >= 0;
    }

    public boolean hasPrimaryKey() {
        return columns().stream().anyMatch(column -> column.inlineKey() == Index.Kind.PRIMARY)
                || indexes().stream().anyMatch(index -> index.kind() == Index.Kind.PRIMARY);
    }

    /** Whether it has a primary key, or a unique one without NULLs. */
    public boolean hasRowKey() {
        return hasPrimaryKey()
                || clusteredIndex().isPresent()
                || columns().stream().anyMatch(column -> column.notNull() && column.inlineKey() == Index.Kind.UNIQUE);
    }

    /** The column that holds the end of each row's period, if the table is system-versioned. */
    public String rowEnd() {
        return periodColumn("END");
    }

    public String rowStart() {
        return periodColumn("START");
    }

    private String periodColumn(String edge) {
        return columns().stream()
                .filter(column -> column.sql().hasPair("ROW", edge))
                .map(Column::name)
                .findFirst()
                .orElse("row_" + edge.toLowerCase(Locale.ROOT));
    }

    /** The index that InnoDB stores the rows in: the primary key, else the first unique one without NULLs. */
    public Optional<Index> clusteredIndex() {
        if (columns().stream().anyMatch(column -> column.inlineKey() == Index.Kind.PRIMARY)) {
            return Optional.empty();
        }
        Set<String> notNull = columnNames(Column::notNull);
        return indexes().stream()
                .filter(index -> index.kind() == Index.Kind.PRIMARY)
                .findFirst()
                .or(() -> indexes().stream()
                        .filter(index -> index.kind() == Index.Kind.UNIQUE && index.wholeColumns())
                        .filter(index -> notNull.containsAll(index.columns()))
                        .findFirst());
    }

    /**
     * The indexes that the table can be created without: all but the clustered one, those on an AUTO_INCREMENT column
     * that the clustered one does not start with, and the one that FULLTEXT indexes find their documents by.
     */
    public List<Index> deferrableIndexes() {
        Optional<Index> clustered = clusteredIndex();
        Set<String> counters = columnNames(column -> column.autoIncrement() && column.inlineKey() == null);
        clustered.flatMap(index -> index.columns().stream().findFirst()).ifPresent(counters::remove);
        return indexes().stream()
                .filter(index -> !clustered.equals(Optional.of(index)))
                .filter(index -> index.columns().stream().noneMatch(counters::contains))
                .filter(index -> !index.name().equalsIgnoreCase("FTS_DOC_ID_INDEX"))
                .toList();
    }

    /** Foreign keys that point at the table itself keep the old name. */
    public CreateTable withName(QualifiedName name) {
        return new CreateTable(head.withName(name), parts, tail);
    }

    public CreateTable with(List<TablePart> more) {
        return new CreateTable(
                head, Stream.concat(parts.stream(), more.stream()).toList(), tail);
    }

    public CreateTable without(Collection<? extends TablePart> unwanted) {
        Set<TablePart> gone = Set.copyOf(unwanted);
        return new CreateTable(
                head, parts.stream().filter(part -> !gone.contains(part)).toList(), tail);
    }

    /** With {@code replacement} written in the place of one part. */
    public CreateTable replacing(TablePart old, SqlText replacement) {
        return new CreateTable(
                head,
                parts.stream()
                        .map(part -> part.equals(old) ? TableParts.parse(replacement) : part)
                        .toList(),
                tail);
    }

    /** With each column as {@code mend} gives it.  */
    public CreateTable withColumns(Function<Column, SqlText> mend) {
        CreateTable table = this;
        for (Column column : columns()) {
            SqlText mended = mend.apply(column);
            table = mended.equals(column.sql()) ? table : table.replacing(column, mended);
        }
        return table;
    }

    /** The statement, laid out as SHOW CREATE TABLE does it. */
    public SqlText sql() {
        ByteArrayOutputStream end = new ByteArrayOutputStream();
        end.write('\n');
        end.writeBytes(tail.bytes());
        return join(head.bytes(), parts, "\n  ", end.toByteArray(), head.dialect());
    }

    private static SqlText join(
            byte[] start, List<? extends TablePart> parts, String beforeEach, byte[] end, Dialect dialect) {
        ByteArrayOutputStream sql = new ByteArrayOutputStream();
        sql.writeBytes(start);
        for (int i = 0; i < parts.size(); i++) {
            sql.writeBytes((i == 0 ? beforeEach : "," + beforeEach).getBytes(US_ASCII));
            sql.writeBytes(parts.get(i).sql().bytes());
        }
        sql.writeBytes(end);
        return SqlText.of(sql.toByteArray(), dialect);
    }

    /** Without spaces and comments at its ends, since a comment to the end of the line would swallow what follows. */
    private static SqlText trim(SqlText item) {
        Lexer lexer = new Lexer(item.bytes(), item.dialect());
        int from = -1;
        int to = 0;
        for (Lexer.Kind kind = lexer.next(); kind != Lexer.Kind.END; kind = lexer.next()) {
            if (kind != Lexer.Kind.SPACE && kind != Lexer.Kind.COMMENT) {
                from = from < 0 ? lexer.start() : from;
                to = lexer.end();
            }
        }
        return item.slice(Math.max(from, 0), to);
    }

    private Set<String> columnNames(Predicate<Column> wanted) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        columns().stream().filter(wanted).forEach(column -> names.add(column.name()));
        return names;
    }

    private <T extends TablePart> List<T> all(Class<T> type) {
        return parts.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
