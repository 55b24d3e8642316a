package dev.lifeboat.core.source;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.rows.RowDecoder;
import dev.lifeboat.core.rows.delimited.TextReader;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.sql.LoadData;
import dev.lifeboat.core.sql.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What the fields of a {@link RowBuffer}'s rows mean.
 *
 * @param characterSet that of the text, as the server names it
 */
public record RowLayout(String characterSet, List<Field> fields) {
    /** Stands for a field's value in an expression. */
    public static final String VALUE = "@value";

    /** For values that the server will not parse from a binary string. */
    public static final String AS_UTF8 = "CONVERT(" + VALUE + " USING utf8mb4)";

    /** Warnings about the statement or the server's settings, which say nothing of the rows. */
    private static final Set<ErrorCode> NOT_ABOUT_ROWS = Set.of(
            ErrorCode.DEPRECATED_SYNTAX,
            ErrorCode.BINLOG_UNSAFE_STATEMENT,
            ErrorCode.DEPRECATED_WITHOUT_REPLACEMENT,
            ErrorCode.DEPRECATED_UTF8_ALIAS,
            ErrorCode.DEPRECATED_UTF8MB3_COLLATION);

    private static final int INSERT_BYTES = Units.MIB;

    /**
     * One field.
     *
     * @param column null for a field that is thrown away
     * @param expression turns {@link #VALUE} into the column's value
     */
    public record Field(@Nullable String column, String expression, boolean autoIncrement) {
        public static final Field DISCARDED = new Field(null, VALUE, false);

        LoadData.Field loaded(List<String> counters) {
            return new LoadData.Field(
                    column,
                    expression.equals(VALUE) ? null : value -> expression.replace(VALUE, value),
                    autoIncrement || counters.stream().anyMatch(counter -> counter.equalsIgnoreCase(column)));
        }
    }

    /** How many rows the server took, and what it had to say about them. */
    public record Loaded(long rows, List<ServerWarning> warnings) {}

    public RowLayout {
        fields = List.copyOf(fields);
    }

    /** Whether text in this character set can be escaped byte by byte, and the name can stand in a statement. */
    public static boolean isCharacterSet(String name) {
        return name.matches("[a-z0-9]+") && TextReader.Unescaped.text(name).equals(TextReader.Unescaped.NOTHING);
    }

    /** Sends the rows. LOAD DATA LOCAL only warns of bad values and duplicates, so the caller must judge the result. */
    public Loaded load(Batch.Destination destination, byte[] rows) throws IOException {
        if (!destination.canLoadData()) {
            return insert(destination, rows);
        }
        Session session = destination.session();
        StatementResult outcome = session.load(loadData(destination), new ByteArrayInputStream(rows));
        return new Loaded(outcome.affectedRows(), warnings(session, outcome));
    }

    /** The warnings and notes about the rows of the statement that has just run. */
    public static List<ServerWarning> warnings(Session session, StatementResult outcome) {
        if (outcome.warnings() == 0) {
            return List.of();
        }
        List<ServerWarning> all = session.warnings();
        return all.isEmpty()
                ? List.of(new ServerWarning(
                        "Warning", 0, ErrorCode.OTHER, "it has warnings, which max_error_count keeps it from showing"))
                : all.stream()
                        .filter(warning -> !NOT_ABOUT_ROWS.contains(warning.errorCode()))
                        .toList();
    }

    private String loadData(Batch.Destination destination) {
        // A dump of rows alone does not say which column it is.
        List<String> counters = destination.mayHaveTriggers() && fields.stream().noneMatch(Field::autoIncrement)
                ? destination
                        .session()
                        .column("SHOW COLUMNS FROM %s WHERE Extra LIKE '%%auto_increment%%'"
                                .formatted(destination.table().sql()))
                : List.of();
        return new LoadData(
                        Sql.name(characterSet),
                        fields.stream().map(field -> field.loaded(counters)).toList())
                .sql("rows", destination.table().sql(), destination.mayHaveTriggers());
    }

    private Loaded insert(Batch.Destination destination, byte[] rows) throws IOException {
        Session session = destination.session();
        List<String> columns =
                fields.stream().map(Field::column).filter(Objects::nonNull).toList();
        String start = "INSERT INTO " + destination.table().sql() + " (" + Sql.names(columns) + ") VALUES ";
        int limit = Math.min(INSERT_BYTES, session.maxStatementBytes() / 2);
        RowDecoder decoder = new RowDecoder(new ByteArrayInputStream(rows));
        List<ServerWarning> warnings = new ArrayList<>();
        long loaded = 0;
        List<byte @Nullable []> row = decoder.next();
        while (row != null) {
            StringJoiner statement = new StringJoiner(",", start, "");
            do {
                statement.add(values(row));
                row = decoder.next();
            } while (row != null && statement.length() < limit);
            StatementResult outcome = session.execute(statement.toString());
            loaded += outcome.affectedRows();
            // Their row numbers count from the start of a statement that the caller knows nothing of.
            warnings(session, outcome).stream()
                    .map(warning -> new ServerWarning(
                            warning.level(),
                            warning.number(),
                            warning.errorCode(),
                            warning.message().replaceFirst(" at row \\d+$", "")))
                    .forEach(warnings::add);
        }
        return new Loaded(loaded, warnings);
    }

    private String values(List<byte @Nullable []> row) {
        StringJoiner values = new StringJoiner(",", "(", ")");
        for (int i = 0; i < fields.size(); i++) {
            byte[] value = row.get(i);
            if (fields.get(i).column() != null) {
                values.add(
                        value == null
                                ? "NULL"
                                : fields.get(i)
                                        .expression()
                                        .replace(VALUE, "_" + characterSet + " " + Sql.literal(value)));
            }
        }
        return values.toString();
    }
}
