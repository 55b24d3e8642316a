package dev.lifeboat.core.compare.undo;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an undo would do, or did.
 *
 * @param created the dropped objects that come back, such as {@code table shop.orders}
 * @param suspendedTriggers those that are kept from firing for the undo's own statements
 * @param changes a sample of the rows that change, shared among the tables
 * @param conflicts such a sample of the rows that keep some of what the transactions did
 */
public record UndoReport(
        List<String> created,
        List<String> suspendedTriggers,
        List<TableCounts> tables,
        List<RowChange> changes,
        List<RowChange> conflicts) {
    /** What reverses a row. */
    public enum Action {
        INSERT,
        UPDATE,
        DELETE
    }

    /**
     * How many rows of a table.
     *
     * @param partlyUndone those that count as updated and as a conflict, since only some of their columns go back
     * @param alreadyUndone those that are as they were before the transactions
     */
    public record TableCounts(
            String table,
            long inserted,
            long updated,
            long deleted,
            long conflicts,
            long partlyUndone,
            long alreadyUndone) {}

    /**
     * One row.
     *
     * @param reason why it is left; null for a change
     * @param wholeRow false if the change, or the conflict, is only about these cells
     * @param cells of an update, those concerned; otherwise all
     */
    public record RowChange(
            String table,
            String key,
            Action action,
            @Nullable String reason,
            boolean wholeRow,
            List<Cell> cells) {

        /** In words, what a conflict leaves as it is now. */
        public String left() {
            return wholeRow
                    ? "whole row"
                    : cells.stream().map(Cell::column).collect(Collectors.joining(", ", "only ", ""));
        }
    }

    /** The values before the transactions, after them and now. Each is null for NULL, and where there is no row. */
    public record Cell(
            String column,
            @Nullable String before,
            @Nullable String after,
            @Nullable String now) {}
}
