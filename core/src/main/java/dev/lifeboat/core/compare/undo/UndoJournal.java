package dev.lifeboat.core.compare.undo;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.compare.KeyJoin;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.load.Fingerprints;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What undos have done to one table, where its rows cannot show that: an equal row may be a later insert, and a missing one
 * a later delete. Entries are written in the transaction of the change, and stay, so that an undo can be repeated at any time.
 *
 * <p>Each table and set of transactions has a journal table of its own. MariaDB does not log CREATE TABLE IF NOT EXISTS for
 * one that exists, so writing to an earlier undo's would stop every replica that a logical backup has seeded since.
 */
final class UndoJournal {
    /** About what an entry adds to a transaction. */
    static final int ENTRY_BYTES = 100;

    private static final List<String> PRIVILEGES = List.of("SELECT", "INSERT", "DELETE", "CREATE");
    /** Tells the entries of rows from those that only name a transaction. */
    private static final String OF_A_ROW = "(copies <> 0 OR begun <> 0)";

    /**
     * The sum of a row's entries.
     *
     * @param inDoubt whether a change was begun in a table that cannot roll back, and not seen to end
     */
    record Progress(long copies, boolean inDoubt) {}

    private final ObjectName table;
    private final List<LoggedTransaction> transactions;
    /** How the names of all this table's journals begin. */
    private final String prefix;

    private final ObjectName journal;

    private final boolean startsOver;

    /** How many batches it has, as far as this undo knows. Each has an entry whose id is its number, negated. */
    private long batches;

    /** {@code startsOver} if the table is to be created, so that nothing of an earlier undo is in it. */
    UndoJournal(TableDelta delta, boolean startsOver) {
        this.table = delta.layout().name();
        this.transactions = delta.transactions();
        this.startsOver = startsOver;
        this.prefix = Fingerprints.of(table.sql()) + "_";
        this.journal = new ObjectName(
                Scope.UNDO_JOURNAL,
                prefix
                        + Fingerprints.of(
                                transactions.stream().map(UndoJournal::entryOf).toArray(String[]::new)));
    }

    void requirePrivileges(Privileges privileges) {
        if (!PRIVILEGES.stream().allMatch(privilege -> privileges.onSchema(privilege, journal.schema()))) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The rows of %s cannot show how far an undo has got, and %s may not note that in %s."
                            .formatted(table, privileges.account(), journal.schema()),
                    "%s Another account needs %s there."
                            .formatted(UndoPrivileges.REMEDY, String.join(", ", PRIVILEGES)));
        }
    }

    /** Adds the entries by their rows' identities. Refuses if some of the transactions were undone in other company. */
    void read(Session session, SortedRows entries) {
        if (startsOver) {
            return;
        }
        List<String> journals = session.column(
                "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME LIKE '%s%%'"
                        .formatted(Sql.quoted(journal.schema()), prefix));
        journals.stream()
                .filter(name -> !name.equals(journal.name()))
                .forEach(name -> requireNoneUndoneIn(Sql.name(journal.schema(), name), session));
        if (!journals.contains(journal.name())) {
            return;
        }
        // First, so that a batch which another undo commits meanwhile is not counted without its entries.
        batches = session.number("SELECT IFNULL(-MIN(id), 0) FROM " + journal.sql() + " WHERE id < 0");
        try (RowStream rows =
                session.stream("SELECT row_key, copies, begun FROM " + journal.sql() + " WHERE " + OF_A_ROW)) {
            while (rows.next()) {
                Row row = rows.row();
                entries.add(
                        row.bytes(0), Bytes.concat(Longs.toByteArray(row.number(1)), Longs.toByteArray(row.number(2))));
            }
        }
    }

    static Progress progressOf(byte[] identity, KeyJoin.Alongside entries) {
        long[] sums = new long[2];
        entries.forEachUnder(identity, entry -> {
            sums[0] += ByteBuffer.wrap(entry).getLong();
            sums[1] += ByteBuffer.wrap(entry).getLong(Long.BYTES);
        });
        return new Progress(sums[0], sums[1] > 0);
    }

    /** Before anything is created or changed. */
    void open(SqlSink sink) {
        sink.run("CREATE DATABASE IF NOT EXISTS " + Sql.name(journal.schema()));
        sink.run("CREATE TABLE IF NOT EXISTS " + journal.sql()
                + " (id BIGINT AUTO_INCREMENT PRIMARY KEY, row_key BLOB NOT NULL, copies BIGINT NOT NULL,"
                + " begun TINYINT NOT NULL, KEY (row_key(32))) ENGINE = InnoDB");
        if (startsOver) {
            sink.run("SET @lifeboat_due = NOT " + DroppedObjects.exists(table));
            sink.run("DELETE FROM " + journal.sql() + " WHERE @lifeboat_due");
        }
        sink.run(transactions.stream()
                .map(transaction -> "('" + entryOf(transaction) + "', 0, 0)")
                .collect(Collectors.joining(", ", insert() + "VALUES ", "")));
    }

    /** Commits a batch, unless an undo that no lock keeps out, as on another node of a cluster, has taken its number. */
    void commit(Session session) {
        try {
            session.execute("INSERT INTO " + journal.sql() + " VALUES (" + (-1 - batches) + ", '', 0, 0)");
        } catch (SqlError e) {
            throw e.errorCode() == ErrorCode.DUPLICATE_ENTRY
                    ? Failure.failed(
                            Subject.SERVER, "Another undo is changing %s.".formatted(table), "Wait for it to end.")
                    : e;
        }
        session.execute("COMMIT");
        batches++;
    }

    /** The condition that no other run has touched the row since the plan was made. */
    String isDue(Reversal row) {
        return "(SELECT IFNULL(SUM(copies), 0) FROM %s WHERE row_key = %s) = %d"
                .formatted(journal.sql(), Sql.literal(row.identity()), row.undone());
    }

    /** @param sign 1 for rows that are reversed, -1 where that is taken back, and 0 for neither yet */
    String entries(List<Reversal> rows, int sign, int begun) {
        return rows.stream()
                .map(row -> "(" + fields(row, sign, begun) + ")")
                .collect(Collectors.joining(", ", insert() + "VALUES ", ""));
    }

    String entryIf(String condition, Reversal row) {
        return insert() + "SELECT " + fields(row, 1, 0) + " FROM DUAL WHERE " + condition;
    }

    private void requireNoneUndoneIn(String otherJournal, Session session) {
        for (LoggedTransaction transaction : transactions) {
            if (session.first("SELECT 1 FROM %1$s WHERE row_key = '%2$s' AND EXISTS (SELECT 1 FROM %1$s WHERE %3$s)"
                            .formatted(otherJournal, entryOf(transaction), OF_A_ROW))
                    .isPresent()) {
                throw Failure.refused(
                        Subject.INPUT,
                        "What %s did to %s has been undone before, by a command that named other transactions on that table."
                                .formatted(transaction.transaction(), table),
                        "Leave it out, or name the same transactions as then.");
            }
        }
    }

    private String insert() {
        return "INSERT INTO " + journal.sql() + " (row_key, copies, begun) ";
    }

    private static String fields(Reversal row, int sign, int begun) {
        return Sql.literal(row.identity()) + ", " + sign * row.rows() + ", " + begun;
    }

    /** A transaction's name comes again after a log is reset. */
    private static String entryOf(LoggedTransaction transaction) {
        return Fingerprints.of(transaction.transaction(), transaction.time().toString());
    }
}
