package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a backup is a backup of. It is stored in the clear, so names and rows appear only as {@link Sketch}es.
 *
 * @param selection empty for the whole server; else what kind of selection it is, and the start of its hash
 * @param accounts whether it holds the server's accounts
 * @param bytes the size of the tables' data; null for a physical increment, which holds only changes
 * @param names the names of the tables
 * @param rows a sample of rows, by which a server with the same data is recognised
 */
public record Coverage(
        Installation server,
        String selection,
        boolean accounts,
        @Nullable Long bytes,
        Sketch names,
        Sketch rows) {
    /** How a backup chose its tables. */
    public enum Choice {
        SCHEMAS,
        /** This leaves out their schemas' routines and events. */
        TABLES,
        /** Whatever was asked for, the account may not have seen all of it. */
        VISIBLE,
        /** Some rows were left out, whichever the tables. */
        FILTERED;

        private String prefix() {
            return name().toLowerCase(Locale.ROOT) + "-";
        }
    }

    public Coverage {
        Stream.of(server, selection, names, rows).forEach(Objects::requireNonNull);
    }

    /** Of a whole server, with its accounts. */
    public static Coverage of(Installation server, Collection<String> tables, @Nullable Long bytes, Sketch rows) {
        return new Coverage(server, "", true, bytes, Sketch.of(tables), rows);
    }

    /** {@code spelling} is any stable text for what was selected, and empty for everything. */
    public Coverage selecting(String spelling, Choice choice, boolean withAccounts) {
        String hashed = (spelling.isEmpty() && choice != Choice.VISIBLE)
                ? ""
                : choice.prefix()
                        + Layout.sha256(spelling.getBytes(UTF_8)).substring(0, choice == Choice.FILTERED ? 8 : 2);
        return new Coverage(server, hashed, withAccounts, bytes, names, rows);
    }

    boolean isFiltered() {
        return selection.startsWith(Choice.FILTERED.prefix());
    }

    int tables() {
        return names.members();
    }

    /** As it may stand beside encrypted data. */
    Coverage discreet() {
        return new Coverage(server, selection, accounts, bytes, names.discreet(), rows.discreet());
    }

    /** Whether what this backup was asked for includes what the other was asked for. */
    boolean selectsAllOf(Coverage other) {
        if (selection.isEmpty() || selection.equals(other.selection) || other.tables() == 0) {
            return true;
        }
        String tables = Choice.TABLES.prefix();
        return !isFiltered()
                && (!selection.startsWith(tables) || other.selection.startsWith(tables))
                && other.names.isSameAs(names);
    }

    /** Whether the series is the default one for this selection, which no other selection has. */
    boolean isSelectionOf(String series) {
        return !selection.startsWith(Choice.VISIBLE.prefix())
                && series.matches(".*-" + selection.substring(selection.indexOf('-') + 1) + "[0-9a-f]{6}");
    }
}
