package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.restore.Batch;
import dev.lifeboat.core.server.Outcome;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
    /** Warnings that dumps cause without harm: values for generated columns, bytes in a string, old syntax. */
    private static final Set<Integer> HARMLESS = Set.of(1906, 1300, 1287, 1681, 3719, 1592);

    private final Job job;
    private final Set<ObjectName> warnedOf = ConcurrentHashMap.newKeySet();

    InsertSender(Job job) {
        this.job = job;
    }

    void send(List<RowRange> ranges, Batch.Destination destination) {
        Session session = destination.session();
        byte[] table =
                ranges.get(0).statement().settings().encode(destination.table().sql());
        boolean undoable = session.inTransaction();
        for (List<RowRange> alike : RowRange.pack(
                ranges, Long.MAX_VALUE, (first, next) -> first.insert().hasSameColumnsAs(next.insert()))) {
            boolean large = alike.stream().mapToLong(RowRange::length).sum() >= LOAD_DATA_BYTES;
            if (undoable && large && destination.canLoadData() && tryLoadData(alike, table, session)) {
                continue;
            }
            long mergedBytes = undoable ? Math.min(MERGED_BYTES, session.maxStatementBytes() - NAME_BYTES) : 0;
            for (List<RowRange> merged : RowRange.pack(alike, mergedBytes, (first, next) -> true)) {
                if (merged.size() == 1 || !attempt(session, merged, () -> session.execute(statement(merged, table)))) {
                    merged.forEach(range -> sendAsWritten(range, table, session));
                }
            }
        }
    }

    /** In as many statements as the packet limit needs. {@code table} is null to keep the name. Returns the rows affected. */
    long sendAsWritten(RowRange range, byte @Nullable [] table, Session session) {
        long room = (long) session.maxStatementBytes() - range.insert().overhead() - NAME_BYTES;
        long rows = 0;
        try {
            for (RowRange part : range.cut(room)) {
                // A row beyond the packet limit can still go as a file, which has none.
                boolean loaded = part.length() > room
                        && table != null
                        && part.insert().isOrderFree()
                        && session.inTransaction()
                        && tryLoadData(List.of(part), table, session);
                if (loaded) {
                    rows++;
                } else {
                    Outcome outcome = session.execute(statement(List.of(part), table));
                    report(range.statement(), outcome, session);
                    rows += outcome.affectedRows();
                }
            }
            return rows;
        } catch (SqlError e) {
            if (isPassing(e)) {
                throw e;
            }
            throw range.statement().failure(e);
        }
    }

    /** Names the first warning for each table. The client would store the same values, and say nothing. */
    void report(Statement statement, Outcome outcome, Session session) {
        if (outcome.warnings() == 0 || warnedOf.contains(statement.subject())) {
            return;
        }
        session.warnings().stream()
                .filter(warning -> !warning.level().equals("Note") && !HARMLESS.contains(warning.code()))
                .findFirst()
                .filter(warning -> warnedOf.add(statement.subject()))
                .ifPresent(warning ->
                        job.warn("At %s (%s) the server warns: %s. Further warnings for this table are not shown."
                                .formatted(statement.place(), statement.subject(), warning.message())));
    }

    private static boolean tryLoadData(List<RowRange> ranges, byte[] table, Session session) {
        return DelimitedRows.convert(ranges, table, session)
                .map(rows -> attempt(session, ranges, () -> rows.load(session)))
                .orElse(false);
    }

    /** Whether all the rows went in without a word from the server. If not, none did. */
    private static boolean attempt(Session session, List<RowRange> ranges, Supplier<Outcome> fasterForm) {
        session.execute("SAVEPOINT lifeboat_rows");
        SqlError refusal = null;
        try {
            Outcome outcome = fasterForm.get();
            if (outcome.warnings() == 0
                    && outcome.affectedRows()
                            == ranges.stream().mapToLong(RowRange::rows).sum()) {
                return true;
            }
        } catch (SqlError e) {
            if (isPassing(e)) {
                throw e;
            }
            refusal = e;
        }
        try {
            session.execute("ROLLBACK TO SAVEPOINT lifeboat_rows");
        } catch (SqlError e) {
            // Some errors take the whole transaction with them.
            throw refusal == null || isPassing(e)
                    ? e
                    : ranges.get(0).statement().failure(refusal);
        }
        return false;
    }

    private static byte[] statement(List<RowRange> ranges, byte @Nullable [] table) {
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

    /** The engine tries these again. */
    private static boolean isPassing(SqlError error) {
        return error.lockConflict() || error.connectionLost();
    }
}
