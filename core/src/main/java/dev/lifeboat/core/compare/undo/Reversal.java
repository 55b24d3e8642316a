package dev.lifeboat.core.compare.undo;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.Fields;
import dev.lifeboat.core.compare.RowVersion;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The three-way merge of one row: what it was before the transaction, what after, and what it is now. A cell goes back
 * only if it still has the value that the transaction gave it, and nobody has written that again.
 *
 * @param written the columns that later transactions wrote, whatever with
 * @param undone how many of its copies the {@link UndoJournal} or {@link ReturnedRows} has as reversed before these
 */
record Reversal(
        ComparedColumns layout, RowVersion before, RowVersion after, RowVersion now, BitSet written, long undone) {
    Reversal(ComparedColumns layout, RowVersion before, RowVersion after, RowVersion now) {
        this(layout, before, after, now, new BitSet(), 0);
    }

    static Reversal unpack(ComparedColumns layout, byte[] packed) {
        List<RowVersion> versions = RowVersion.unpack(packed);
        RowVersion rest = versions.get(3);
        return new Reversal(
                layout,
                versions.get(0),
                versions.get(1),
                versions.get(2),
                BitSet.valueOf(requireNonNull(rest.cell(0))),
                rest.copies());
    }

    byte[] pack() {
        return RowVersion.pack(
                before, after, now, new RowVersion(Collections.singletonList(written.toByteArray()), undone));
    }

    Reversal against(RowVersion present) {
        return new Reversal(layout, before, after, present, written, undone);
    }

    /** What takes it back once it has been made. */
    Reversal inverse() {
        return new Reversal(layout, now, wanted(), wanted());
    }

    /** The part of an insert or a delete that leads from one number of copies to another. */
    Reversal between(long from, long to, long undoneBefore) {
        List<byte @Nullable []> fields = (now.exists() ? now : row()).fields();
        RowVersion start = from == 0 ? RowVersion.ABSENT : new RowVersion(fields, from);
        return new Reversal(
                layout,
                to == 0 ? RowVersion.ABSENT : new RowVersion(fields, to),
                start,
                start,
                new BitSet(),
                undoneBefore);
    }

    byte[] identity() {
        return layout.identity(Fields.pick(row().fields(), layout.identifying()));
    }

    /** What the row is to become. */
    RowVersion wanted() {
        if (!isUpdate()) {
            return layout.same(now, after) && !holdsLaterData() ? before : now;
        }
        if (!now.exists()) {
            return now;
        }
        List<byte @Nullable []> cells = new ArrayList<>(now.fields());
        layout.differing(before, after).stream()
                .filter(this::isLeftAsItWas)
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
                            .collect(Collectors.joining(
                                    ", ",
                                    "",
                                    moved.stream().anyMatch(column -> now.agreesIn(column, after))
                                            ? " written again since"
                                            : " changed again since")));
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
                                        : layout.same(now, after) && !written.isEmpty()
                                                ? "the row was written again since"
                                                : "the row was changed since");
    }

    /** The columns that the transaction changed, that are not back, and that a later write stands in the way of. */
    List<Integer> movedColumns() {
        return !isUpdate() || !now.exists()
                ? List.of()
                : layout.differing(before, after).stream()
                        .filter(column -> !isLeftAsItWas(column) && !now.agreesIn(column, before))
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

    private boolean isLeftAsItWas(int column) {
        return now.agreesIn(column, after) && !written.get(column);
    }

    /** Whether a row that is to be deleted holds more than its cells show. */
    private boolean holdsLaterData() {
        return before.copies() < after.copies() && (!written.isEmpty() || LiveTable.hasDataInNewColumns(layout, now));
    }
}
