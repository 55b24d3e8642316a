package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.server.Session;
import java.util.Collection;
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
 * @param session SET statements to run before the table's definition, as {@link Batch#session()} does for rows
 * @param origin where the definition is, such as {@code line 12 of shop.sql}, for messages; may be empty
 */
public record SourceTable(
        ObjectName name,
        @Nullable RawSql create,
        long bytes,
        long rows,
        List<Batch> batches,
        boolean ordered,
        @Nullable Check check,
        List<RawSql> session,
        String origin) {
    public static final long UNKNOWN = -1;

    /** Reads a restored table back. */
    public interface Check {
        /** Says how {@code restored} differs from the source, if it does. May change the connection's settings. */
        Optional<String> difference(Session session, ObjectName restored, Job job);

        /**
         * Whether the load left doubt about the values, so that this runs even without {@code --verify}.
         *
         * @param resumed whether an interrupted restore loaded some of the rows
         */
        default boolean isCalledFor(boolean resumed) {
            return false;
        }

        /** The check of the values that the target computed for itself, if there are any. It always runs. */
        default Optional<Check> ofComputedColumns() {
            return Optional.empty();
        }

        /** How to say that these stored generated columns differ from {@code source}. */
        static String computedAnew(String source, Collection<String> columns) {
            return "has other values than %s in a stored generated column (%s), which this server computed anew"
                    .formatted(source, PlanFindings.some(columns));
        }
    }

    public SourceTable {
        batches = List.copyOf(batches);
        session = List.copyOf(session);
    }

    /** A table whose definition needs no settings of its own. */
    public SourceTable(
            ObjectName name,
            @Nullable RawSql create,
            long bytes,
            long rows,
            List<Batch> batches,
            boolean ordered,
            @Nullable Check check) {
        this(name, create, bytes, rows, batches, ordered, check, List.of(), "");
    }
}
