package dev.lifeboat.core.compare.undo;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an undo would do, or did.
 *
 * @param created the dropped objects that come back, such as {@code table shop.orders}
 * @param suspendedTriggers those that are kept from firing for the undo's own statements
 * @param changes the first of the rows that change
 * @param conflicts the first of the rows that keep some of what the transactions did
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

    /** {@code alreadyUndone} rows are as they were before the transactions. A row can count as updated and as a conflict. */
    public record TableCounts(
            String table, long inserted, long updated, long deleted, long conflicts, long alreadyUndone) {}

    /**
     * One row.
     *
     * @param reason why it is left; null for a change
     * @param cells of an update, those concerned; otherwise all
     */
    public record RowChange(
            String table,
            String key,
            Action action,
            @Nullable String reason,
            List<Cell> cells) {}

    /** The values before the transactions, after them and now. Each is null for NULL, and where there is no row. */
    public record Cell(
            String column,
            @Nullable String before,
            @Nullable String after,
            @Nullable String now) {}
}
