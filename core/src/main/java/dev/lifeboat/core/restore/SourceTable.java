package dev.lifeboat.core.restore;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table of a source.
 *
 * @param create CREATE TABLE for a utf8mb4 connection; null to add the rows to a table that the target already has
 * @param bytes the size of its batches, or {@link #UNKNOWN}, which counts as large: its indexes are built afterwards
 * @param rows or {@link #UNKNOWN}
 * @param batches those known now; a script adds more through {@link Stage.TableLoad}
 * @param ordered whether the batches must load one after another, such as rows that get their keys from the server
 * @param check what {@code --verify} runs, where the source knows what the rows must be
 */
public record SourceTable(
        ObjectName name,
        @Nullable RawSql create,
        long bytes,
        long rows,
        List<Batch> batches,
        boolean ordered,
        @Nullable Check check) {
    public static final long UNKNOWN = -1;

    /** Reads a restored table back. */
    public interface Check {
        /** Says how {@code restored} differs from the source, if it does. May change the connection's settings. */
        Optional<String> difference(Connection connection, ObjectName restored, Job job) throws SQLException;
    }

    public SourceTable {
        batches = List.copyOf(batches);
    }
}
