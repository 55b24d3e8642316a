package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Session;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;

/** Rows of one table that load in one transaction, unless the target limits the size of transactions. */
public interface Batch {
    /** For messages, such as the name of a file or a range of lines. */
    String name();

    /** Its share of the source's size, which drives the progress bar. */
    long bytes();

    /** The bytes that it holds while it waits for a connection, once fetched. */
    default long memory() {
        return bytes();
    }

    /**
     * SET statements that the connection runs first, on top of the engine's own settings: utf8mb4, UTC, a lax {@code
     * sql_mode} that keeps zeros, and no foreign key checks. They run again only when the list changes, and
     * any other variable that an earlier list set keeps its value.
     */
    default List<RawSql> session() {
        return List.of();
    }

    /** Whether all its rows have a value for the column. */
    default boolean fills(String column) {
        return true;
    }

    /** Reads and checks the rows, on a thread that works ahead of the connections. Not called for a batch that is done. */
    Rows fetch() throws IOException;

    /**
     * Where rows go.
     *
     * @param table its name on the target now, which may be a shadow name
     * @param canLoadData whether the server accepts LOAD DATA LOCAL; where it does not, send INSERT statements
     * @param mayHaveTriggers false for a table that the restore has created, and has not guarded
     * @param job takes the omissions of these rows, so that they are committed along with them
     */
    record Destination(Session session, ObjectName table, boolean canLoadData, boolean mayHaveTriggers, Job job) {}

    /** Rows in memory. */
    interface Rows {
        /**
         * Sends the rows inside the engine's transaction, and returns how many there were. Throws if any is lost or
         * changed. Called again after a deadlock or a lost connection.
         */
        long load(Destination destination) throws IOException;

        /** The same rows in parts of about {@code maxBytes} at most, cut at the same places every time. */
        default Iterator<Rows> split(long maxBytes) throws IOException {
            return List.of(this).iterator();
        }
    }
}
