package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.Fields;
import dev.lifeboat.core.compare.KeyJoin;
import dev.lifeboat.core.compare.RowVersion;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table that the transactions changed, as it is on the live server, with the reversal of each of those rows. */
final class LiveTable {
    private static final int KEYS_A_QUERY = 500;
    private static final String DELETED_AGAIN = "an earlier undo put it back, and it was deleted since";

    /** A row that changes. Its number is its place among all the table's reversals. */
    record Edit(int number, Reversal row) {
        /** The number of one that is never made. */
        static final int NEVER = -1;
    }

    final ComparedColumns layout;

    /** As it is now, or will be once it is created. */
    final Table definition;

    final boolean exists;

    /** The columns with ON UPDATE CURRENT_TIMESTAMP. */
    final List<String> automaticTimes;

    /** Edits that would break a foreign or a unique key, or that could not be made, and are left out. */
    final BitSet blocked = new BitSet();
    /** Edits whose foreign keys hold only once later edits are made, so that the live rows cannot vouch for them. */
    final BitSet dependent = new BitSet();

    final RekeyedRows rekeyed;
    final UndoJournal journal;

    private final List<SettableColumn> newColumns;
    private final Supplier<SortedRows> scratch;
    private final UndoPlan.Limits limits;
    private final UndoTally tally;
    private final SortedRows reversals;
    private final SortedRows staying;
    private final Set<UndoReport.Action> actions = EnumSet.noneOf(UndoReport.Action.class);
    /** By turn and number, if they cannot go in the order of their keys. */
    private @Nullable SortedRows orderedUpdates;

    private int edits;

    /** Reads the live rows, and refuses a table that cannot take the old ones. {@code live} is null if it is to be created. */
    LiveTable(
            TableDelta delta,
            @Nullable Table live,
            Session session,
            UndoPlan.Limits limits,
            Supplier<SortedRows> scratch,
            UndoTally tally,
            Job job) {
        this.scratch = scratch;
        this.limits = limits;
        this.tally = tally;
        this.layout = delta.layout();
        this.definition = live == null ? layout.table() : live;
        this.exists = live != null;
        List<SettableColumn> types = exists ? SettableColumn.read(session, layout.name()) : delta.types();
        this.newColumns = newColumns(delta, types);
        this.automaticTimes = types.stream()
                .filter(SettableColumn::automatic)
                .map(SettableColumn::name)
                .toList();
        this.reversals = scratch.get();
        this.staying = scratch.get();
        this.rekeyed = new RekeyedRows(delta);
        this.journal = new UndoJournal(delta, !exists);
        try (SortedRows changed = delta.rows();
                SortedRows now = scratch.get();
                SortedRows entries = scratch.get()) {
            if (isJournaled(UndoReport.Action.DELETE)) {
                journal.requirePrivileges(Privileges.of(session));
                journal.read(session, entries);
            }
            if (exists) {
                read(changed, session, now, job);
            }
            merge(changed, now, entries, session.maxStatementBytes());
        }
    }

    static String restoreInstead(String point) {
        return "`lifeboat restore latest %s DB.T %s %s %s DB.T=DB.COPY` brings a table back as it was, under another name."
                .formatted(Option.TABLE, Option.UNTIL, point, Option.RENAME);
    }

    /** Whether a live row has been given a value in a column that was added since. */
    static boolean hasDataInNewColumns(ComparedColumns layout, RowVersion row) {
        int cells = layout.columns().size();
        return row.fields().size() == cells + 2 && !Arrays.equals(row.cell(cells), new byte[] {'1'});
    }

    /** What {@link CellSql#rowHash} gave for a live row of a table without a key. */
    String hashOf(RowVersion row) {
        return new String(requireNonNull(row.cell(layout.columns().size() + 1)), UTF_8);
    }

    ObjectName name() {
        return layout.name();
    }

    Set<UndoReport.Action> actions() {
        return actions;
    }

    /** Whether the rows alone would not show, to a later run, that such an edit has been made. */
    boolean isJournaled(UndoReport.Action action) {
        return !layout.hasKey() || (rekeyed.splitsRows() && action == UndoReport.Action.DELETE);
    }

    boolean writesJournal() {
        return actions.stream().anyMatch(this::isJournaled);
    }

    /** Each edit's number is less than this. */
    int numbers() {
        return edits;
    }

    long editCount() {
        return (long) edits - blocked.cardinality();
    }

    /** The condition that the columns which were added since have their defaults. */
    String newColumnsAreUnused() {
        return newColumns.stream()
                .map(column -> column.hasPlainDefault()
                        ? "%1$s <=> DEFAULT(%1$s)".formatted(Sql.name(column.name()))
                        : Sql.name(column.name()) + " <=> NULL")
                .collect(Collectors.joining(" AND "));
    }

    /** In the order of their keys, the blocked ones too. */
    Iterable<Edit> edits() {
        return () -> {
            int[] number = {0};
            return Iterators.transform(
                    reversals.iterator(), entry -> new Edit(number[0]++, Reversal.unpack(layout, entry.value)));
        };
    }

    /** In the order in which they are made, without the blocked ones. */
    Iterable<Edit> edits(UndoReport.Action action) {
        Iterable<Edit> all = action == UndoReport.Action.UPDATE && orderedUpdates != null
                ? Iterables.transform(
                        orderedUpdates,
                        entry -> new Edit(
                                ByteBuffer.wrap(entry.key).getInt(Integer.BYTES), Reversal.unpack(layout, entry.value)))
                : edits();
        return actions.contains(action)
                ? Iterables.filter(all, edit -> edit.row().intent() == action && !blocked.get(edit.number()))
                : List.of();
    }

    /** {@code turns} has one for each edit's number. */
    void orderUpdates(int[] turns) {
        SortedRows ordered = scratch.get();
        for (Edit edit : edits(UndoReport.Action.UPDATE)) {
            ordered.add(
                    Bytes.concat(Ints.toByteArray(turns[edit.number()]), Ints.toByteArray(edit.number())),
                    edit.row().pack());
        }
        orderedUpdates = ordered.seal();
    }

    /** The edits that later writes rule out and that others depend on, each as it would have been without those writes. */
    Iterable<Edit> staying() {
        return Iterables.transform(staying, entry -> new Edit(Edit.NEVER, Reversal.unpack(layout, entry.value)));
    }

    private List<SettableColumn> newColumns(TableDelta delta, List<SettableColumn> live) {
        Map<String, SettableColumn> left = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        live.forEach(column -> left.put(column.name(), column));
        List<String> key = TableDelta.keyOf(definition, left.keySet());
        for (SettableColumn old : delta.types()) {
            SettableColumn now = left.remove(old.name());
            if (now == null || !now.holdsAllOf(old)) {
                throw refusal("its column %s has been %s since"
                        .formatted(old.name(), now == null ? "dropped or renamed" : "redefined"));
            }
        }
        if (layout.hasKey() && !layout.positions(key).equals(Optional.of(layout.key()))) {
            throw refusal("its key has been changed since");
        }
        return List.copyOf(left.values());
    }

    /** After the cells, each row has two fields: for {@link #hasDataInNewColumns} and for {@link #hashOf}. */
    private void read(SortedRows changed, Session session, SortedRows now, Job job) {
        List<String> fields = new ArrayList<>(layout.selected());
        fields.add(newColumns.isEmpty() ? "TRUE" : newColumnsAreUnused());
        fields.add(layout.hasKey() ? "NULL" : CellSql.rowHash(layout.columns()));
        String select = "SELECT %s FROM %s".formatted(String.join(", ", fields), name().sql());
        if (!layout.hasKey()) {
            layout.read(session, select, now, job);
            return;
        }
        for (List<byte[]> keys : Iterables.partition(Iterables.transform(changed, entry -> entry.key), KEYS_A_QUERY)) {
            layout.read(
                    session,
                    keys.stream()
                            .map(key -> hasKey(Fields.unpack(key)))
                            .collect(Collectors.joining(" OR ", select + " WHERE ", "")),
                    now,
                    job);
        }
    }

    /** The condition that finds the row with this key. */
    String hasKey(List<byte @Nullable []> key) {
        List<Column> columns = layout.key().stream().map(layout.columns()::get).toList();
        return CellSql.matches(columns.stream().map(Column::name).toList(), columns, key);
    }

    private void merge(SortedRows changed, SortedRows live, SortedRows entries, int longestValue) {
        boolean allBack = !layout.hasKey() && entries.isEmpty() && hasEveryDeletedRow(changed, live);
        KeyJoin.Alongside progress = new KeyJoin.Alongside(entries);
        KeyJoin.walk(changed, live, (key, delta, current) -> {
            if (delta.value == null) {
                return;
            }
            RowVersion now = RowVersion.of(current);
            // A collation lets two queries find the same row.
            Reversal row = Reversal.unpack(layout, delta.value)
                    .against(layout.hasKey() && now.exists() ? new RowVersion(now.fields(), 1) : now);
            if (row.action().isPresent()
                    && row.before().fields().stream().anyMatch(field -> field != null && field.length > longestValue)) {
                throw Failure.refused(
                        Subject.SERVER,
                        "A value of %s is longer than the server's max_allowed_packet.".formatted(name()),
                        "Raise that for the undo.");
            }
            if (allBack && row.intent() == UndoReport.Action.INSERT) {
                leave(key, row, "equal rows were inserted since for all that were deleted, perhaps to put them back");
            } else if (isJournaled(row.intent())) {
                mergeCopies(key, row, UndoJournal.progressOf(key, progress));
            } else {
                mergeCells(key, row);
            }
        });
        reversals.seal();
        staying.seal();
    }

    private boolean hasEveryDeletedRow(SortedRows changed, SortedRows live) {
        boolean[] all = {true};
        KeyJoin.walk(changed, live, (key, delta, current) -> {
            Reversal row = delta.value == null ? null : Reversal.unpack(layout, delta.value);
            all[0] &= row == null
                    || row.intent() != UndoReport.Action.INSERT
                    || current.copies >= row.before().copies();
        });
        return all[0];
    }

    private void mergeCells(byte[] key, Reversal row) {
        if (row.undone() > 0 && !row.now().exists()) {
            leave(key, row, DELETED_AGAIN);
            return;
        }
        boolean holdsAnotherRow = rekeyed.groupsOf(row).size() > 1 && !layout.same(row.now(), row.before());
        if (holdsAnotherRow
                && !(layout.same(row.now(), row.after()) && row.written().isEmpty())) {
            leave(key, row, "the transaction gave its key to another row, which was changed or deleted since");
            return;
        }
        row.conflict().ifPresent(reason -> leave(key, row, reason));
        if (row.action().isPresent()) {
            add(key, row);
        } else if (row.conflict().isEmpty()) {
            tally.alreadyUndone(row);
        }
    }

    /** An insert or a delete of which the journal says how much has been done. */
    private void mergeCopies(byte[] key, Reversal row, UndoJournal.Progress progress) {
        boolean inserts = row.intent() == UndoReport.Action.INSERT;
        long sign = inserts ? 1 : -1;
        long now = row.now().copies();
        long done = progress.inDoubt() && now == row.before().copies() ? row.rows() : progress.copies();
        long expected = row.after().copies() + sign * done;
        Reversal rest = new Reversal(
                layout, row.before(), new RowVersion(row.after().fields(), expected), row.now(), row.written(), done);
        if (done >= row.rows()) {
            if (inserts && now < row.before().copies()) {
                tally.conflict(row, DELETED_AGAIN);
            } else {
                tally.alreadyUndone(row);
            }
        } else if (progress.inDoubt() && now != expected) {
            leave(key, row, "an undo was interrupted at this row, and equal rows were added or removed");
        } else if (inserts ? now >= expected : rest.action().isPresent()) {
            long most =
                    Math.max(1, Math.min(limits.rows() - 1, limits.bytes() / Math.max(1, row.bytes() / row.rows())));
            for (long at = done; at < row.rows(); at += most) {
                long from = now + sign * (at - done);
                add(
                        Bytes.concat(key, Longs.toByteArray(at)),
                        row.between(from, from + sign * Math.min(most, row.rows() - at), at));
            }
        } else if (rest.conflict().isPresent()) {
            leave(key, row, rest.conflict().get());
        } else {
            // It is gone as it should be, but not by an undo, so the row that it was made from must stay away.
            tally.alreadyUndone(row);
            stay(key, row);
        }
    }

    private void add(byte[] order, Reversal row) {
        actions.add(row.intent());
        reversals.add(order, row.pack());
        edits++;
    }

    private void leave(byte[] key, Reversal row, String reason) {
        tally.conflict(row, reason);
        stay(key, row);
    }

    private void stay(byte[] key, Reversal row) {
        if ((layout.hasKey() && row.intent() == UndoReport.Action.INSERT)
                || !rekeyed.groupsOf(row).isEmpty()) {
            staying.add(key, new Reversal(layout, row.before(), row.after(), row.after()).pack());
        }
    }

    private Failure refusal(String cause) {
        return Failure.refused(
                Subject.SERVER,
                "The changes to %s cannot be undone: %s.".formatted(name(), cause),
                restoreInstead("TRANSACTION"));
    }
}
