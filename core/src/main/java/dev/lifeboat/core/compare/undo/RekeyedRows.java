package dev.lifeboat.core.compare.undo;

import com.google.common.hash.Hashing;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.Fields;
import dev.lifeboat.core.compare.RowVersion;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A row whose key a transaction changed looks like one row deleted and another inserted, and so does any updated row of a
 * table without a key. The two halves agree in the columns that the transaction did not set. Rows that agree in those
 * form a group, which is reversed whole or not at all, so that no row is lost, doubled or brought back from a later delete.
 */
final class RekeyedRows {
    /** Joins all the groups in which a row took over another's key, which may form one long chain. */
    private static final byte[] CHAINED = {};

    private final boolean any;
    private final boolean splitsRows;
    private final List<Integer> untouched;

    RekeyedRows(TableDelta delta) {
        ComparedColumns layout = delta.layout();
        this.untouched = layout.all().stream()
                .filter(column ->
                        !delta.assigned().contains(layout.columns().get(column).name()))
                .toList();
        Set<UndoReport.Action> intents = EnumSet.noneOf(UndoReport.Action.class);
        if (!untouched.containsAll(layout.identifying())) {
            delta.rows()
                    .forEach(entry ->
                            intents.add(Reversal.unpack(layout, entry.value).intent()));
        }
        this.splitsRows = intents.containsAll(Set.of(UndoReport.Action.INSERT, UndoReport.Action.DELETE));
        // Rows that only exchanged their keys look updated.
        this.any = splitsRows || intents.equals(Set.of(UndoReport.Action.UPDATE));
    }

    /** Whether some row goes back by a delete and an insert. */
    boolean splitsRows() {
        return splitsRows;
    }

    boolean any() {
        return any;
    }

    /** None for an ordinary row, and several if its key passed from one row to another. */
    List<byte[]> groupsOf(Reversal row) {
        if (!any) {
            return List.of();
        }
        byte[] old = group(row.row());
        if (row.intent() != UndoReport.Action.UPDATE) {
            return List.of(old);
        }
        byte[] fresh = group(row.after());
        return Arrays.equals(old, fresh) ? List.of() : List.of(old, fresh, CHAINED);
    }

    private byte[] group(RowVersion row) {
        return Hashing.sha256()
                .hashBytes(Fields.pack(Fields.pick(row.fields(), untouched)))
                .asBytes();
    }
}
