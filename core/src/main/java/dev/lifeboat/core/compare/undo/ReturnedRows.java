package dev.lifeboat.core.compare.undo;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.RowImage;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.Fields;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.sql.Words;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The deleted rows of a table with a key that an earlier undo has put back. One that is missing again was deleted since,
 * and stays away. It goes by the undo's inserts, because no log shows a delete that cascaded, or the rows of a statement.
 */
final class ReturnedRows {
    /** Who made logged rows, as far as the log has their statement. */
    enum Author {
        UNDO,
        OTHER,
        UNKNOWN;

        static Author of(String statement) {
            return GuardedStatements.isOwn(statement) ? UNDO : OTHER;
        }
    }

    private static final byte[] ANY_VALUES = {};

    private final ComparedColumns layout;
    private final LoggedColumns logged;
    /** An insert of an unknown author counts if it agrees with the old row in these. */
    private final List<Integer> compared;
    /** By a row's identity, a step and the digest of its values. */
    private final SortedRows inserts;

    private @Nullable String doubt;

    ReturnedRows(TableDelta delta, List<String> liveColumns, SortedRows inserts) {
        this.layout = delta.layout();
        this.logged = new LoggedColumns(delta, liveColumns);
        this.compared = layout.all().stream()
                .filter(column -> logged.cell(column).isTextOrInteger())
                .toList();
        this.inserts = inserts;
    }

    /** Why some may be unknown. */
    Optional<String> doubt() {
        return Optional.ofNullable(doubt);
    }

    void doubt(String reason) {
        doubt = doubt == null ? reason : doubt;
    }

    void addRows(TableMap map, LogEvent event, boolean checksums, int step, Author author) {
        if (author != Author.OTHER
                && TableMap.Change.of(event) == TableMap.Change.INSERT
                && !logged.read(map, event, checksums, (before, row) -> addRow(row, author, step))) {
            doubt("its logged rows cannot be read");
        }
    }

    /** {@code insert} stands after the table's name in one of an undo's own. */
    void addStatement(Words insert, int step) {
        GuardedStatements.readInsertedKeys(insert, layout, key -> add(key, ANY_VALUES, step));
    }

    /** The delta of one of the undone transactions, counted from 1, with the rows that have returned since as undone. */
    TableDelta mark(TableDelta delta, int step, SortedRows marked) {
        return delta.withNotes(
                inserts,
                step,
                marked,
                (row, values) -> row.intent() == UndoReport.Action.INSERT
                                && (!values.hasRemaining()
                                        || values.equals(ByteBuffer.wrap(
                                                digest(Fields.pick(row.before().fields(), compared)))))
                        ? new Reversal(layout, row.before(), row.after(), row.now(), row.written(), 1)
                        : row);
    }

    private void addRow(RowImage row, Author author, int step) {
        List<Integer> places = logged.placesIn(row).orElse(null);
        if (places == null) {
            doubt("its columns have changed places");
        } else if (Stream.concat(layout.key().stream(), compared.stream())
                .allMatch(column -> row.has(places.get(column)))) {
            // An undo gives every column, so even a minimal image has them.
            List<byte @Nullable []> key = read(row, places, layout.key());
            if (key.contains(null)) {
                doubt("the log does not tell its rows apart by their key");
            } else {
                add(key, author == Author.UNDO ? ANY_VALUES : digest(read(row, places, compared)), step);
            }
        }
    }

    private List<byte @Nullable []> read(RowImage row, List<Integer> places, List<Integer> columns) {
        List<byte @Nullable []> cells = new ArrayList<>();
        for (int column : columns) {
            byte[] stored = row.cell(places.get(column));
            cells.add(stored == null ? null : logged.cell(column).read(stored).orElse(null));
        }
        return cells;
    }

    private void add(List<byte @Nullable []> key, byte[] values, int step) {
        inserts.add(layout.identity(key), Bytes.concat(Ints.toByteArray(step), values));
    }

    private static byte[] digest(List<byte @Nullable []> cells) {
        return Hashing.murmur3_128().hashBytes(Fields.pack(cells)).asBytes();
    }
}
