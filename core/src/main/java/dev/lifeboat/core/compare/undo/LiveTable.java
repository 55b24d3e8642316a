package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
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
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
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

    /** Edits that would break a foreign or a unique key, and are left out. */
    final BitSet blocked = new BitSet();

    /** Edits that only other edits make possible, so that the live rows cannot vouch for them. */
    final BitSet dependent = new BitSet();

    private final List<SettableColumn> newColumns;
    private final SortedRows reversals;
    private final SortedRows displaced;
    private final Set<UndoReport.Action> actions = EnumSet.noneOf(UndoReport.Action.class);
    private long edits;

    /** Reads the live rows, and refuses a table that cannot take the old ones. {@code live} is null if it is to be created. */
    LiveTable(
            TableDelta delta,
            @Nullable Table live,
            Session session,
            Supplier<SortedRows> scratch,
            UndoTally tally,
            Job job) {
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
        this.displaced = scratch.get();
        try (SortedRows changed = delta.rows();
                SortedRows now = scratch.get()) {
            if (exists) {
                read(changed, session, now, job);
            }
            merge(changed, now, session.maxStatementBytes(), tally);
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

    long editCount() {
        return edits - blocked.cardinality();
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

    Iterable<Edit> edits(UndoReport.Action action) {
        return actions.contains(action)
                ? Iterables.filter(edits(), edit -> edit.row().intent() == action && !blocked.get(edit.number()))
                : List.of();
    }

    /** The inserts that would bring back those deleted rows whose keys other rows have taken. */
    Iterable<Edit> displaced() {
        return Iterables.transform(displaced, entry -> new Edit(Edit.NEVER, Reversal.unpack(layout, entry.value)));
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

    private void merge(SortedRows changed, SortedRows live, int longestValue, UndoTally tally) {
        boolean[] addedRowIsGone = {false};
        KeyJoin.walk(changed, live, (key, delta, current) -> {
            if (delta.value == null) {
                return;
            }
            List<RowVersion> versions = RowVersion.unpack(delta.value);
            RowVersion now = RowVersion.of(current);
            // A collation lets two queries find the same row.
            Reversal row = new Reversal(
                    layout,
                    versions.get(0),
                    versions.get(1),
                    layout.hasKey() && now.exists() ? new RowVersion(now.fields(), 1) : now);
            addedRowIsGone[0] |= row.intent() == UndoReport.Action.DELETE
                    && now.copies() < row.after().copies();
            row.conflict().ifPresent(reason -> {
                tally.conflict(row, reason);
                if (layout.hasKey() && row.intent() == UndoReport.Action.INSERT) {
                    displaced.add(key, new Reversal(layout, row.before(), row.after(), row.after()).pack());
                }
            });
            row.action().ifPresent(action -> {
                if (row.before().fields().stream().anyMatch(field -> field != null && field.length > longestValue)) {
                    throw Failure.refused(
                            Subject.SERVER,
                            "A value of %s is longer than the server's max_allowed_packet.".formatted(name()),
                            "Raise that for the undo.");
                }
                actions.add(action);
                reversals.add(key, row.pack());
                edits++;
            });
            if (row.action().isEmpty() && row.conflict().isEmpty()) {
                tally.alreadyUndone(row);
            }
        });
        reversals.seal();
        displaced.seal();
        // An undo inserts into such a table first, so its own interruption never looks like this.
        if (!layout.hasKey() && addedRowIsGone[0] && actions.contains(UndoReport.Action.INSERT)) {
            throw refusal(
                    "it has no key, and rows that the transaction wrote have changed since, so nothing shows which old row each of them was");
        }
    }

    private Failure refusal(String cause) {
        return Failure.refused(
                Subject.SERVER,
                "The changes to %s cannot be undone: %s.".formatted(name(), cause),
                restoreInstead("TRANSACTION"));
    }
}
