package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.job.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The objects, sizes and origin of a source, as far as they are known before its rows are read.
 *
 * @param objects the schemas, sequences, stored code and accounts; its tables are ignored
 * @param bytes the size of all the batches, those of a script included, or 0 where that is unknown
 * @param serverVersion as {@code SELECT VERSION()} gave it where the data came from
 * @param gtidExecuted the transactions that the data holds
 * @param omissions what the source itself lacks, or holds inexactly, of the selection
 */
public record Outline(
        Catalog objects,
        List<SourceTable> tables,
        long bytes,
        @Nullable String serverVersion,
        @Nullable String gtidExecuted,
        List<Event.Omission> omissions) {
    public static final Catalog NO_OBJECTS =
            new Catalog(List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

    public Outline {
        tables = List.copyOf(tables);
        omissions = List.copyOf(omissions);
    }

    /** For a script, of which nothing but perhaps the size is known. */
    public static Outline unknown(long bytes) {
        return new Outline(NO_OBJECTS, List.of(), bytes, null, null, List.of());
    }
}
