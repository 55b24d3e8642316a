package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a backup is a backup of. It is stored in the clear, so names and rows appear only as {@link Sketch}es.
 *
 * @param instance tells the server's installation from any other; empty for a piped backup
 * @param selection empty for the whole server; else {@code schemas-} or {@code tables-} and two digits of a hash
 * @param accounts whether it holds the server's accounts
 * @param bytes the size of the tables' data; null for an increment, which holds only changes
 * @param names the names of the tables
 * @param rows a sample of rows, by which a server with the same data is recognised
 */
public record Coverage(
        String instance,
        String selection,
        boolean accounts,
        int tables,
        @Nullable Long bytes,
        Sketch names,
        Sketch rows) {
    private static final int NAME_BITS = 256;
    private static final String SOME_TABLES = "tables-";

    public Coverage {
        Stream.of(instance, selection, names, rows).forEach(Objects::requireNonNull);
    }

    /** Of a whole server, with its accounts. */
    public static Coverage of(String instance, Collection<String> tables, @Nullable Long bytes, Sketch rows) {
        return new Coverage(instance, "", true, tables.size(), bytes, Sketch.of(tables, NAME_BITS), rows);
    }

    /** {@code spelling} is any stable text for what was selected, and empty for everything. */
    public Coverage selecting(String spelling, boolean wholeSchemas, boolean withAccounts) {
        String hashed = spelling.isEmpty()
                ? ""
                : (wholeSchemas ? "schemas-" : SOME_TABLES)
                        + Layout.sha256(spelling.getBytes(UTF_8)).substring(0, 2);
        return new Coverage(instance, hashed, withAccounts, tables, bytes, names, rows);
    }

    /** Whether what this backup was asked for includes what the other was asked for. */
    boolean selectsAllOf(Coverage other) {
        if (selection.isEmpty() || selection.equals(other.selection)) {
            return true;
        }
        // A choice of tables leaves out their schemas' routines and events.
        boolean narrower = selection.startsWith(SOME_TABLES) && !other.selection.startsWith(SOME_TABLES);
        return !narrower && tables >= other.tables && other.names.shareIn(names) == 1;
    }
}
