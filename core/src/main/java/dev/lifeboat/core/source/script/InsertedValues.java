package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.TablePart;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Compares the values that one INSERT gives for stored generated columns with those that MariaDB stores in their place.
 * RETURNING hands them back row by row, so the table needs no key and is never scanned.
 */
final class InsertedValues {
    private static final Pattern TEXT_TYPE = Pattern.compile(".*(char|text).*|character|enum|set|json");
    private static final Pattern DOUBLE_TYPE = Pattern.compile("double.*|real");

    private static final String ROW_NUMBER = "@lifeboat_row";
    private static final String DIFFERENT = "lifeboat: another value";

    /** {@code stored} is a literal. */
    private record Doubt(Insert.Value given, String stored) {}

    private final Insert insert;
    private final Dialect dialect;
    private final List<TablePart.Column> columns;

    /** For each row, a value for each of {@link #columns}. */
    private final List<List<Insert.Value>> rows;

    private final Map<TablePart.Column, List<Doubt>> doubts = new LinkedHashMap<>();
    private boolean whole = true;

    private InsertedValues(Insert insert, List<TablePart.Column> columns, List<List<Insert.Value>> rows) {
        this.insert = insert;
        this.dialect = insert.statement().settings().dialect();
        this.columns = columns;
        this.rows = rows;
    }

    /** Empty if it gives no such value, or one that is no constant, or if it has a RETURNING of its own. */
    static Optional<InsertedValues> of(Insert insert, List<TablePart.Column> table) {
        List<String> listed = Objects.requireNonNullElse(
                insert.columns(),
                table.stream()
                        .filter(column -> !column.invisible())
                        .map(TablePart.Column::name)
                        .toList());
        List<TablePart.Column> columns = new ArrayList<>();
        List<Integer> places = new ArrayList<>();
        for (TablePart.Column column : table) {
            int place = Iterables.indexOf(listed, column.name()::equalsIgnoreCase);
            if (place >= 0 && column.isStoredGenerated()) {
                columns.add(column);
                places.add(place);
            }
        }
        List<List<Insert.Value>> rows = new ArrayList<>();
        for (int row = 0; !places.isEmpty() && row < insert.rows(); row++) {
            List<Insert.Value> values = insert.values(row);
            if (values.size() != listed.size()) {
                return Optional.empty();
            }
            rows.add(places.stream().map(values::get).toList());
        }
        boolean comparable = rows.stream().flatMap(List::stream).anyMatch(value -> !value.isPlaceholder())
                && rows.stream().flatMap(List::stream).allMatch(insert::isConstant)
                && (insert.isConstant() || !insert.statement().words().seek("RETURNING"));
        return comparable ? Optional.of(new InsertedValues(insert, columns, rows)) : Optional.empty();
    }

    /** Runs the INSERT. The session then has its warnings. */
    StatementResult execute(Session session) {
        long count = 0;
        try (RowStream stored = session.stream(returning())) {
            for (; stored.next(); count++) {
                long row = insert.ignoresErrors() ? stored.row().number(columns.size()) - 1 : count;
                whole &= row >= 0 && row < rows.size();
                for (int i = 0; whole && i < columns.size(); i++) {
                    Insert.Value given = rows.get((int) row).get(i);
                    byte[] value = stored.bytes(i);
                    if (!given.isPlaceholder() && (value == null || !isSpeltAs(given, value))) {
                        doubts.computeIfAbsent(columns.get(i), first -> new ArrayList<>())
                                .add(new Doubt(given, value == null ? "NULL" : Sql.literal(value)));
                    }
                }
            }
            whole &= insert.ignoresErrors() || count == rows.size();
            return new StatementResult(count, 0, stored.warnings(), "");
        }
    }

    /** After {@link #execute}: the columns that hold other values, or empty if that is unknown. Clears the warnings. */
    Optional<List<String>> differing(byte[] table, Session session) {
        List<String> differing = new ArrayList<>();
        for (Map.Entry<TablePart.Column, List<Doubt>> column : doubts.entrySet()) {
            byte[] question = question(new String(table, ISO_8859_1), column.getKey(), column.getValue());
            whole &= question.length <= session.maxStatementBytes();
            try {
                if (whole) {
                    session.execute(question);
                }
            } catch (SqlError e) {
                if (ServerErrors.isPassing(e)) {
                    throw e;
                }
                whole = e.words().contains(DIFFERENT);
                differing.add(column.getKey().name());
            }
        }
        return whole ? Optional.of(differing) : Optional.empty();
    }

    private byte[] returning() {
        byte[] sql = insert.statement().sql();
        ByteArrayOutputStream out = new ByteArrayOutputStream(sql.length + Units.KIB);
        int copied = 0;
        // IGNORE returns only the rows that go in. So each row says which it is, in place of a value that the server
        // drops.
        for (int row = 0; insert.ignoresErrors() && row < rows.size(); row++) {
            Insert.Value dropped = rows.get(row).get(0);
            out.write(sql, copied, dropped.start() - copied);
            out.writeBytes(("IF(" + ROW_NUMBER + " := " + (row + 1) + ", NULL, NULL)").getBytes(ISO_8859_1));
            copied = dropped.end();
        }
        out.write(sql, copied, sql.length - copied);
        String list = columns.stream()
                .map(column -> asInScript(Sql.name(column.name()), column))
                .collect(joining(", ", "", insert.ignoresErrors() ? ", " + ROW_NUMBER : ""));
        // The comment is for older replicas, which may get the statement as it is.
        out.writeBytes(dialect.encode("\n/*M!100500 RETURNING " + list + " */"));
        return out.toByteArray();
    }

    /** True for nearly all that a dump program writes, which saves the {@link #question}. */
    private boolean isSpeltAs(Insert.Value given, byte[] stored) {
        Lexer lexer = new Lexer(insert.statement().sql(), given.start(), given.end(), dialect);
        Lexer.Kind kind = lexer.nextCode();
        if ((lexer.is("_BINARY") ? lexer.nextCode() : kind) == Lexer.Kind.STRING) {
            return lexer.end() == given.end() && Arrays.equals(lexer.value(), stored);
        }
        return given.text().equals(new String(stored, ISO_8859_1))
                || (given.text().startsWith("0x")
                        && given.text().equalsIgnoreCase("0x" + HexFormat.of().formatHex(stored)));
    }

    /** A block that fails unless each value, once in a variable of the column's type, is the stored one. */
    private byte[] question(String table, TablePart.Column column, List<Doubt> some) {
        StringBuilder block = new StringBuilder("BEGIN NOT ATOMIC DECLARE v TYPE OF %s.%s;"
                .formatted(table, new String(dialect.encode(Sql.name(column.name())), ISO_8859_1)));
        for (Doubt doubt : some) {
            String stored = doubt.stored();
            // As in CSV, a DOUBLE agrees at 14 digits: 19.99 * 3 is not quite the 59.97 that a person writes.
            String same = DOUBLE_TYPE.matcher(column.type()).matches()
                    ? "ABS(v - CONCAT(%s)) <= ABS(v) * 1e-14".formatted(stored)
                    : "CAST(CONCAT(%s) AS BINARY) = %s".formatted(asInScript("v", column), stored);
            block.append(
                    " SET v = %s; IF (%s) IS NOT TRUE THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '%s'; END IF;"
                            .formatted(doubt.given().text(), same, DIFFERENT));
        }
        return block.append(" END").toString().getBytes(ISO_8859_1);
    }

    /** Text in the script's character set, whichever the session has for results. */
    private String asInScript(String value, TablePart.Column column) {
        return TEXT_TYPE.matcher(column.type()).matches()
                ? "CAST(CONVERT(%s USING %s) AS BINARY)".formatted(value, dialect.characterSet())
                : value;
    }
}
