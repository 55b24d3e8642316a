package dev.lifeboat.core.rows;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import org.jspecify.annotations.Nullable;

/** Reads live tables back to the digests that a backup of them would record. */
public final class TableDigests {
    private final Session session;
    private final RowEncoder encoder = new RowEncoder();

    /** Leaves the session with the settings of {@link RowFormat#READ_SESSION}. */
    public TableDigests(Session session) {
        this.session = session;
        session.execute(RowFormat.READ_SESSION);
    }

    /**
     * Reads every row of {@code actual}, which has the columns of {@code table}, and counts the bytes as the job's
     * progress.
     */
    public RowDigest read(Table table, ObjectName actual, Job job) {
        return read(table, null, actual, job);
    }

    /** The same, as {@code origin} would give those rows. */
    public RowDigest read(Table table, @Nullable ServerVersion origin, ObjectName actual, Job job) {
        RowDigest digest = RowDigest.EMPTY;
        if (!table.holdsRows()) {
            return digest;
        }
        RowFormat format = RowFormat.asOn(origin, table);
        encoder.reset();
        try (RowStream rows = session.stream("SELECT " + format.selectList() + " FROM " + format.source(actual))) {
            while (rows.next()) {
                encoder.add(rows, format.fields());
                if (encoder.isFull()) {
                    digest = digest.plus(endBatch(job));
                }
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
