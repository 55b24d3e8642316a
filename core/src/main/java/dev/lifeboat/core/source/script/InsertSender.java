package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.source.RowLayout;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Sends a script's rows. Inside a transaction it first tries a faster form, LOAD DATA or one statement for many. If the
 * server has anything at all to say about that, it is undone and the statements run as they were written, so the rows
 * and the errors are always theirs. Safe for many threads.
 */
final class InsertSender {
    private static final int MERGED_BYTES = Units.MIB;
    /** Below this, looking up the columns costs more than LOAD DATA saves. */
    private static final int LOAD_DATA_BYTES = 64 * Units.KIB;
    /** Room for a longer name of the table. */
    private static final int NAME_BYTES = 600;
    /** Warnings that dumps cause without harm: values for generated columns, and bytes in a string. */
    private static final Set<ErrorCode> HARMLESS =
            Set.of(ErrorCode.GENERATED_VALUE_IGNORED, ErrorCode.INVALID_CHARACTER_STRING);

    /** A value was out of range, cut, not convertible, or NULL where none may be. */
    private static final Set<ErrorCode> VALUE_CHANGED = Set.of(
            ErrorCode.NULL_NOT_ALLOWED,
            ErrorCode.NULL_TO_NOT_NULL,
            ErrorCode.OUT_OF_RANGE,
            ErrorCode.DATA_TRUNCATED,
            ErrorCode.WRONG_VALUE_FOR_COLUMN,
            ErrorCode.DATA_TOO_LONG);

    private static final Pattern TRUNCATED = Pattern.compile("Data truncated for column '(.*)' at row (\\d{1,9})");
    private static final Pattern EMPTY_STRING = Pattern.compile("[(,]\\s*''\\s*[,)]");

    final GeneratedColumns generated = new GeneratedColumns();

    private final Set<ObjectName> warnedOf = ConcurrentHashMap.newKeySet();

    void send(List<RowRange> ranges, Batch.Destination destination) {
        Session session = destination.session();
        byte[] table =
                ranges.get(0).statement().settings().encode(destination.table().sql());
        boolean undoable = session.inTransaction();
        for (List<RowRange> alike : RowRange.pack(
                ranges, Long.MAX_VALUE, (first, next) -> first.insert().hasSameColumnsAs(next.insert()))) {
            boolean large = alike.stream().mapToLong(RowRange::length).sum() >= LOAD_DATA_BYTES;
            if (undoable
                    && large
                    && destination.canLoadData()
                    && tryLoadData(alike, table, destination.mayHaveTriggers(), session)) {
                continue;
            }
            long mergedBytes = undoable ? Math.min(MERGED_BYTES, session.maxStatementBytes() - NAME_BYTES) : 0;
            for (List<RowRange> merged : RowRange.pack(alike, mergedBytes, (first, next) -> true)) {
                if (merged.size() == 1 || !attempt(session, merged, () -> session.execute(statement(merged, table)))) {
                    merged.forEach(range -> sendAsWritten(range, table, true, session, destination.job()));
                }
            }
        }
    }

    /**
     * In as many statements as the packet limit needs. Returns the rows affected.
     *
     * @param constant whether the rows are constants, which go to {@code table} whatever the statement calls it
     */
    long sendAsWritten(RowRange range, byte[] table, boolean constant, Session session, Job job) {
        long room = (long) session.maxStatementBytes() - range.insert().overhead() - NAME_BYTES;
        long rows = 0;
        try {
            List<RowRange> parts = range.cut(Math.min(room, generated.mostBytes(range.insert(), table, session)));
            for (RowRange part : parts) {
                // A row beyond the packet limit can still go as a file, which has none.
                boolean loaded = part.length() > room
                        && constant
                        && part.insert().isOrderFree()
                        && session.inTransaction()
                        && tryLoadData(List.of(part), table, true, session);
                if (loaded) {
                    rows++;
                } else {
                    Predicate<ServerWarning> excused = constant ? excuses(part, table, session) : InsertSender::isNote;
                    rows += execute(range.statement(), statement(List.of(part), table), table, session, job, excused);
                }
                if (parts.size() > 1) {
                    // The script may go on to ask for the first number that the whole statement drew.
                    session.execute(
                            part.from() == range.from()
                                    ? "SET @lifeboat_first_id = LAST_INSERT_ID()"
                                    : "DO LAST_INSERT_ID(@lifeboat_first_id)");
                }
            }
            return rows;
        } catch (SqlError e) {
            if (ServerErrors.isPassing(e)) {
                throw e;
            }
            throw range.statement().failure(e);
        }
    }

    /** Runs {@code sql}, which is a statement that may change values of {@code table}. Returns the rows affected. */
    long execute(Statement statement, byte[] sql, byte[] table, Session session, Job job) {
        return execute(statement, sql, table, session, job, InsertSender::isNote);
    }

    void report(Statement statement, StatementResult outcome, Session session, Job job) {
        report(statement, RowLayout.warnings(session, outcome), job, InsertSender::isNote);
    }

    private long execute(
            Statement statement, byte[] sql, byte[] table, Session session, Job job, Predicate<ServerWarning> excused) {
        return generated
                .execute(statement, sql, table, session, job, warnings -> report(statement, warnings, job, excused))
                .affectedRows();
    }

    /** Names the first value or row of each table that the server changes or skips. The client would say nothing. */
    private void report(Statement statement, List<ServerWarning> warnings, Job job, Predicate<ServerWarning> excused) {
        if (warnings.isEmpty() || warnedOf.contains(statement.subject())) {
            return;
        }
        boolean addsRows = statement.verb() == Verb.INSERT || statement.words().is("REPLACE", "LOAD");
        for (ServerWarning warning : warnings) {
            boolean loss =
                    (addsRows ? !HARMLESS.contains(warning.errorCode()) : VALUE_CHANGED.contains(warning.errorCode()))
                            // An INSERT that only warns of a duplicate has asked for that, with IGNORE.
                            && !(warning.errorCode() == ErrorCode.DUPLICATE_ENTRY
                                    && statement.words().is("INSERT"));
            if (loss && !excused.test(warning) && warnedOf.add(statement.subject())) {
                job.omit(
                        "table " + statement.subject(),
                        "the server did not store all of the statement at %s as it is: %s"
                                .formatted(statement.place(), warning.message()));
                return;
            }
        }
    }

    /** The warnings that are no loss, for rows of constants. */
    private static Predicate<ServerWarning> excuses(RowRange rows, byte[] table, Session session) {
        Supplier<List<Row>> columns = Suppliers.memoize(() -> DelimitedRows.columns(table, session));
        return warning -> isNote(warning) ? !isRounding(warning, columns) : isEnumErrorValue(rows, warning, columns);
    }

    private static boolean isNote(ServerWarning warning) {
        return warning.level().equals("Note");
    }

    /** Lost decimals, or a time that a DATE drops. A generated column rounded in the same way at the source. */
    private static boolean isRounding(ServerWarning note, Supplier<List<Row>> columns) {
        return (note.errorCode() == ErrorCode.DATA_TRUNCATED || note.errorCode() == ErrorCode.TRUNCATED_WRONG_VALUE)
                && columns.get().stream()
                        .anyMatch(column -> note.message().contains("column '" + column.text("Field") + "'")
                                && !DelimitedRows.isGenerated(column));
    }

    /** A dump spells an ENUM's error value as '', which draws a warning and loads as just that. */
    private static boolean isEnumErrorValue(RowRange rows, ServerWarning warning, Supplier<List<Row>> columns) {
        Matcher place = TRUNCATED.matcher(warning.message());
        int row = place.matches() ? rows.from() + Integer.parseInt(place.group(2)) - 1 : -1;
        if (row < rows.from() || row >= rows.to()) {
            return false;
        }
        int start = rows.insert().rowStart(row);
        return EMPTY_STRING
                        .matcher(new String(
                                rows.statement().sql(), start, rows.insert().rowEnd(row) - start, ISO_8859_1))
                        .find()
                && columns.get().stream()
                        .anyMatch(column -> column.text("Field").equals(place.group(1))
                                && column.text("Type").startsWith("enum"));
    }

    private static boolean tryLoadData(List<RowRange> ranges, byte[] table, boolean mayHaveTriggers, Session session) {
        return DelimitedRows.convert(ranges, table, mayHaveTriggers, session)
                .map(rows -> attempt(session, ranges, () -> rows.load(session)))
                .orElse(false);
    }

    /** Whether all the rows went in without a word from the server. If not, none did. */
    private static boolean attempt(Session session, List<RowRange> ranges, Supplier<StatementResult> fasterForm) {
        session.execute("SAVEPOINT lifeboat_rows");
        SqlError refusal = null;
        try {
            StatementResult outcome = fasterForm.get();
            if (outcome.warnings() == 0
                    && outcome.affectedRows()
                            == ranges.stream().mapToLong(RowRange::rows).sum()) {
                return true;
            }
        } catch (SqlError e) {
            if (ServerErrors.isPassing(e)) {
                throw e;
            }
            refusal = e;
        }
        try {
            session.execute("ROLLBACK TO SAVEPOINT lifeboat_rows");
        } catch (SqlError e) {
            // Some errors take the whole transaction with them.
            throw refusal == null || ServerErrors.isPassing(e)
                    ? e
                    : ranges.get(0).statement().failure(refusal);
        }
        return false;
    }

    private static byte[] statement(List<RowRange> ranges, byte[] table) {
        Insert first = ranges.get(0).insert();
        ByteArrayOutputStream sql = new ByteArrayOutputStream(first.overhead()
                + NAME_BYTES
                + ranges.stream().mapToInt(range -> range.length() + 1).sum());
        first.writeHead(table, sql);
        for (int i = 0; i < ranges.size(); i++) {
            if (i > 0) {
                sql.write(',');
            }
            sql.write(
                    ranges.get(i).statement().sql(),
                    ranges.get(i).start(),
                    ranges.get(i).length());
        }
        first.writeTail(sql);
        return sql.toByteArray();
    }
}
