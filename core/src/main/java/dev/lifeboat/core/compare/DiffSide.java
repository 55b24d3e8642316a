package dev.lifeboat.core.compare;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.rows.RowDigest;

/** One of the two things that a diff compares, cut down to a selection. */
public interface DiffSide extends AutoCloseable {
    /** For people, such as {@code backup nightly-0412}. */
    String description();

    Catalog catalog();

    RowDigest digest(Table table);

    /** Adds a table's rows, with just the columns of {@code layout}. */
    void read(Table table, ComparedColumns layout, SortedRows rows);

    @Override
    default void close() {}
}
