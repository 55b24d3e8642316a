package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.dump.ReplicaFilters;
import org.jspecify.annotations.Nullable;

/**
 * A server's {@code binlog-do-db} and {@code binlog-ignore-db}, each as its status shows it: names joined by commas,
 * which a name may also contain.
 *
 * @param replication null unless the server is a replica with filters, which keep changes out of its log too
 * @param format the server's {@code binlog_format}; null if it logs every schema, or that was not recorded
 */
public record LogFilter(
        String only,
        String ignored,
        @Nullable ReplicaFilters replication,
        @Nullable String format) {
    /** Whether the server logs all that it executes. */
    public boolean isEmpty() {
        return only.isEmpty() && ignored.isEmpty();
    }

    /** A server that has a list of schemas to log disregards the other list. */
    public boolean leavesOut(String schema) {
        return only.isEmpty() ? names(ignored, schema) : !names(only, schema);
    }

    /** Whether writes too, and not only DDL, were judged by their session's current schema instead of by their tables. */
    public boolean judgesWritesBySession() {
        return format != null && !format.equals("ROW");
    }

    @Override
    public String toString() {
        return only.isEmpty() ? "binlog-ignore-db=" + ignored : "binlog-do-db=" + only;
    }

    private static boolean names(String list, String schema) {
        return ("," + list + ",").contains("," + schema + ",");
    }
}
