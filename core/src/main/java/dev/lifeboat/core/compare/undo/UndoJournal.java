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
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What undos have done to one table, where its rows cannot show that: an equal row may be a later insert, and a missing one
 * a later delete. Entries are written in the transaction of the change, and stay, so that an undo can be repeated at any time.
 */
final class UndoJournal {
    /** About what an entry adds to a transaction. */
    static final int ENTRY_BYTES = 100;

    private static final ObjectName TABLE = new ObjectName(Scope.UNDO_JOURNAL, "progress");
    private static final List<String> PRIVILEGES = List.of("SELECT", "INSERT", "DELETE", "CREATE");
    private static final String INSERT = "INSERT INTO " + TABLE.sql() + " (subject, row_key, copies, begun) ";

    /**
     * The sum of a row's entries.
     *
     * @param inDoubt whether a change was begun in a table that cannot roll back, and not seen to end
     */
    record Progress(long copies, boolean inDoubt) {}

    private final ObjectName table;
    private final List<LoggedTransaction> transactions;
    /** Stands for the table and all the transactions. */
    private final String subject;

    private final boolean startsOver;

    /** {@code startsOver} if the table is to be created, so that nothing of an earlier undo is in it. */
    UndoJournal(TableDelta delta, boolean startsOver) {
        this.table = delta.layout().name();
        this.transactions = delta.transactions();
        this.startsOver = startsOver;
        this.subject = Fingerprints.of(transactions.stream().map(this::partOf).toArray(String[]::new));
    }

    /** Always, since a replica or a replay that began from a logical backup lacks it. */
    static void create(SqlSink sink) {
        sink.run("CREATE DATABASE IF NOT EXISTS " + Sql.name(TABLE.schema()));
        sink.run("CREATE TABLE IF NOT EXISTS " + TABLE.sql()
                + " (id BIGINT AUTO_INCREMENT PRIMARY KEY, subject BINARY(16) NOT NULL, row_key BLOB NOT NULL,"
                + " copies BIGINT NOT NULL, begun TINYINT NOT NULL, KEY (subject, row_key(32))) ENGINE = InnoDB");
    }

    void requirePrivileges(Privileges privileges) {
        if (!PRIVILEGES.stream().allMatch(privilege -> privileges.onSchema(privilege, TABLE.schema()))) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The rows of %s cannot show how far an undo has got, and %s may not note that in %s."
                            .formatted(table, privileges.account(), TABLE.schema()),
                    "GRANT %s ON %s TO %s;"
                            .formatted(
                                    String.join(", ", PRIVILEGES),
                                    privileges.grantTarget(TABLE.schema()),
                                    privileges.account()));
        }
    }

    /** Adds the entries by their rows' identities. Refuses if some of the transactions were undone in other company. */
    void read(Session session, SortedRows entries) {
        if (startsOver || !Target.exists(session, TABLE)) {
            return;
        }
        for (LoggedTransaction transaction : transactions) {
            if (session.first(
                            "SELECT 1 FROM %1$s part WHERE subject = '%2$s' AND row_key <> '%3$s' AND EXISTS (SELECT 1 FROM %1$s WHERE subject = part.row_key)"
                                    .formatted(TABLE.sql(), partOf(transaction), subject))
                    .isPresent()) {
                throw Failure.refused(
                        Subject.INPUT,
                        "What %s did to %s has been undone before, by a command that named other transactions on that table."
                                .formatted(transaction.transaction(), table),
                        "Leave it out, or name the same transactions as then.");
            }
        }
        try (RowStream rows = session.stream(
                "SELECT row_key, copies, begun FROM %s WHERE subject = '%s'".formatted(TABLE.sql(), subject))) {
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
        if (startsOver) {
            sink.run("SET @lifeboat_due = NOT " + DroppedObjects.exists(table));
            sink.run("DELETE FROM %s WHERE subject = '%s' AND @lifeboat_due".formatted(TABLE.sql(), subject));
        }
        sink.run(transactions.stream()
                .map(transaction -> "('%s', '%s', 0, 0)".formatted(partOf(transaction), subject))
                .collect(Collectors.joining(", ", INSERT + "VALUES ", "")));
    }

    /** The condition that no other run has touched the row since the plan was made. */
    String isDue(Reversal row) {
        return "(SELECT IFNULL(SUM(copies), 0) FROM %s WHERE subject = '%s' AND row_key = %s) = %d"
                .formatted(TABLE.sql(), subject, Sql.literal(row.identity()), row.undone());
    }

    /** @param sign 1 for rows that are reversed, -1 where that is taken back, and 0 for neither yet */
    String entries(List<Reversal> rows, int sign, int begun) {
        return rows.stream()
                .map(row -> "(" + fields(row, sign, begun) + ")")
                .collect(Collectors.joining(", ", INSERT + "VALUES ", ""));
    }

    String entryIf(String condition, Reversal row) {
        return INSERT + "SELECT " + fields(row, 1, 0) + " FROM DUAL WHERE " + condition;
    }

    private String fields(Reversal row, int sign, int begun) {
        return "'" + subject + "', " + Sql.literal(row.identity()) + ", " + sign * row.rows() + ", " + begun;
    }

    /** A transaction's name comes again after a log is reset. */
    private String partOf(LoggedTransaction transaction) {
        return Fingerprints.of(
                table.sql(), transaction.transaction(), transaction.time().toString());
    }
}
