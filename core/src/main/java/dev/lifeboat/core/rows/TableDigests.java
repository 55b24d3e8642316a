package dev.lifeboat.core.rows;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Job;
import java.sql.Connection;
import java.sql.SQLException;

/** Reads live tables back to the digests that a backup of them would record. */
public final class TableDigests {
    private final RowCursor cursor;
    private final RowEncoder encoder = new RowEncoder();

    /** Changes the connection's session settings for good. After any failure here, close the connection. */
    public TableDigests(Connection connection) throws SQLException {
        cursor = new RowCursor(connection);
        cursor.readAll(RowFormat.READ_SESSION);
    }

    /**
     * Reads every row of {@code actual}, which has the columns of {@code table}, and counts the bytes as the job's
     * progress.
     */
    public RowDigest read(Table table, ObjectName actual, Job job) throws SQLException {
        RowFormat format = RowFormat.of(table);
        int fields = Math.max(format.columns().size(), 1);
        RowDigest digest = RowDigest.EMPTY;
        cursor.open("SELECT " + format.selectList() + " FROM " + format.source(actual));
        while (cursor.next()) {
            encoder.add(cursor, fields);
            if (encoder.isFull()) {
                digest = digest.plus(endBatch(job));
            }
        }
        return digest.plus(endBatch(job));
    }

    private RowDigest endBatch(Job job) {
        job.checkCancelled();
        job.advance(encoder.length());
        return encoder.reset();
    }
}
