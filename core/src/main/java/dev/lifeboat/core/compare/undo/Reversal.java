package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.RowVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The three-way merge of one row: what it was before the transaction, what after, and what it is now. A cell goes back
 * only if it still has the value that the transaction gave it.
 */
record Reversal(ComparedColumns layout, RowVersion before, RowVersion after, RowVersion now) {
    static Reversal unpack(ComparedColumns layout, byte[] packed) {
        List<RowVersion> versions = RowVersion.unpack(packed);
        return new Reversal(layout, versions.get(0), versions.get(1), versions.get(2));
    }

    byte[] pack() {
        return RowVersion.pack(before, after, now);
    }

    /** What the row is to become. */
    RowVersion wanted() {
        if (!isUpdate()) {
            return layout.same(now, after) && !hasDataInNewColumns() ? before : now;
        }
        if (!now.exists()) {
            return now;
        }
        List<byte @Nullable []> cells = new ArrayList<>(now.fields());
        layout.differing(before, after).stream()
                .filter(column -> now.agreesIn(column, after))
                .forEach(column -> cells.set(column, before.cell(column)));
        return new RowVersion(cells, 1);
    }

    /** The statement that gets it there; empty if it stays as it is. */
    Optional<UndoReport.Action> action() {
        return layout.same(now, wanted()) ? Optional.empty() : Optional.of(intent());
    }

    /** What would reverse the transaction, had nothing happened since. */
    UndoReport.Action intent() {
        return isUpdate()
                ? UndoReport.Action.UPDATE
                : before.copies() > after.copies() ? UndoReport.Action.INSERT : UndoReport.Action.DELETE;
    }

    /** Why some of the transaction's work stays, if it does. */
    Optional<String> conflict() {
        if (isUpdate() && now.exists()) {
            List<Integer> moved = movedColumns();
            return moved.isEmpty()
                    ? Optional.empty()
                    : Optional.of(moved.stream()
                            .map(column -> layout.columns().get(column).name())
                            .collect(Collectors.joining(", ", "", " changed again since")));
        }
        if (layout.same(wanted(), before)) {
            return Optional.empty();
        }
        return Optional.of(
                !layout.hasKey()
                        ? "equal rows were added or removed since"
                        : !now.exists()
                                ? "the row was deleted since"
                                : before.exists()
                                        ? "another row has taken its key since"
                                        : "the row was changed since");
    }

    /** The columns that the transaction changed, and that have neither of its two values now. */
    List<Integer> movedColumns() {
        return !isUpdate() || !now.exists()
                ? List.of()
                : layout.differing(before, after).stream()
                        .filter(column -> !now.agreesIn(column, after) && !now.agreesIn(column, before))
                        .toList();
    }

    /** How many rows its statement is about. */
    long rows() {
        return Math.max(1, Math.abs(before.copies() - after.copies()));
    }

    /** About what it adds to a transaction. */
    long bytes() {
        return rows()
                * Stream.of(before, now)
                        .flatMap(version -> version.fields().stream())
                        .mapToLong(field -> 8 + (field == null ? 0 : field.length))
                        .sum();
    }

    /** Any version that shows which row it is. */
    RowVersion row() {
        return before.exists() ? before : after;
    }

    private boolean isUpdate() {
        return layout.hasKey() && before.exists() && after.exists();
    }

    private boolean hasDataInNewColumns() {
        return before.copies() < after.copies() && LiveTable.hasDataInNewColumns(layout, now);
    }
}
