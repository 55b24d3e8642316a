package dev.lifeboat.core.compare.undo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Key;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.KeyJoin;
import dev.lifeboat.core.compare.RowVersion;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.dump.JsonRoundTrip;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows of one table that some transactions changed.
 *
 * @param rows by identity, each a {@link Reversal} that does not know the live row yet
 * @param inexact how many of the rows from before hold JSON that its text does not carry exactly
 * @param transactions in the order of the log
 * @param assigned the columns that they may have set in rows that were there
 * @param overwritten the columns in which the undo would replace a value, all of them where it would delete a row
 * @param deletes whether they deleted rows
 */
record TableDelta(
        ComparedColumns layout,
        List<SettableColumn> types,
        SortedRows rows,
        long inexact,
        List<LoggedTransaction> transactions,
        Set<String> assigned,
        BitSet overwritten,
        boolean deletes) {
    /** A table's rows at one moment. */
    record Snapshot(ComparedColumns layout, List<SettableColumn> types, SortedRows rows) {
        /** After the cells, each row has a field that says whether its JSON is exact. */
        static Snapshot of(Table table, Session session, SortedRows rows, Job job) {
            List<SettableColumn> types = SettableColumn.read(session, table.name());
            Set<String> settable = types.stream().map(SettableColumn::name).collect(Collectors.toSet());
            List<Column> columns = table.columns().stream()
                    .filter(column -> settable.contains(column.name()))
                    .toList();
            return new Snapshot(new ComparedColumns(table, columns, keyOf(table, settable)), types, rows)
                    .read(session, job);
        }

        /** The same table at a later moment. */
        Snapshot again(SortedRows later, Session session, Job job) {
            Snapshot snapshot = new Snapshot(layout, types, later);
            return Target.exists(session, layout.name()) ? snapshot.read(session, job) : snapshot;
        }

        private Snapshot read(Session session, Job job) {
            List<String> fields = new ArrayList<>(layout.selected());
            fields.add(layout.columns().stream()
                    .filter(column -> column.type().equals("json"))
                    .map(column -> " AND " + JsonRoundTrip.isExact(Sql.name(column.name()), session.version()))
                    .collect(Collectors.joining("", "TRUE", "")));
            if (layout.table().holdsRows()) {
                layout.read(
                        session,
                        "SELECT %s FROM %s"
                                .formatted(
                                        String.join(", ", fields), layout.name().sql()),
                        rows,
                        job);
            }
            rows.seal();
            return this;
        }
    }

    /** Only the current rows of a versioned table are compared, and they differ without the period that ends its key. */
    static List<String> keyOf(Table table, Set<String> settable) {
        Key key = table.key();
        return key == null
                ? List.of()
                : key.columns().stream()
                        .filter(column -> !table.history() || settable.contains(column))
                        .toList();
    }

    /** Closes both snapshots. */
    static TableDelta between(
            Snapshot before, Snapshot after, LoggedTransaction transaction, Set<String> assigned, SortedRows changed) {
        BitSet overwritten = new BitSet();
        ComparedColumns layout = before.layout();
        long[] inexact = {0};
        boolean[] deletes = {false};
        try (SortedRows old = before.rows();
                SortedRows fresh = after.rows()) {
            KeyJoin.walk(old, fresh, (key, left, right) -> {
                if (left.copies != right.copies || !Arrays.equals(left.value, right.value)) {
                    RowVersion row = RowVersion.of(left);
                    RowVersion later = RowVersion.of(right);
                    inexact[0] += bringsBackInexactJson(layout, row, later) ? 1 : 0;
                    Reversal reversal = new Reversal(layout, row, later, RowVersion.ABSENT);
                    changed.add(key, reversal.pack());
                    if (reversal.intent() == UndoReport.Action.INSERT) {
                        deletes[0] = true;
                    } else {
                        (reversal.intent() == UndoReport.Action.UPDATE ? layout.differing(row, later) : layout.all())
                                .forEach(overwritten::set);
                    }
                }
            });
        }
        return new TableDelta(
                layout,
                before.types(),
                changed.seal(),
                inexact[0],
                List.of(transaction),
                assigned,
                overwritten,
                deletes[0]);
    }

    /**
     * With what the log shows of each row after this step.
     *
     * @param notes by a row's identity, a step and then what {@code noting} gets
     */
    TableDelta withNotes(
            SortedRows notes, int step, SortedRows noted, BiFunction<Reversal, ByteBuffer, Reversal> noting) {
        if (notes.isEmpty()) {
            return this;
        }
        KeyJoin.Alongside later = new KeyJoin.Alongside(notes);
        try (SortedRows old = rows) {
            for (SortedRows.Entry entry : old) {
                Reversal[] row = {Reversal.unpack(layout, entry.value)};
                later.forEachUnder(entry.key, note -> {
                    ByteBuffer fields = ByteBuffer.wrap(note);
                    if (fields.getInt() >= step) {
                        row[0] = noting.apply(row[0], fields);
                    }
                });
                noted.add(entry.key, row[0].pack());
            }
        }
        return new TableDelta(layout, types, noted.seal(), inexact, transactions, assigned, overwritten, deletes);
    }

    /** One delta for this and a later one. What other transactions wrote between the two stays, and may conflict. */
    TableDelta followedBy(TableDelta later, SortedRows both, UndoTally tally) {
        if (!types.equals(later.types) || !layout.key().equals(later.layout.key())) {
            throw Failure.refused(
                    Subject.INPUT,
                    "The definition of %s changed between the transactions.".formatted(layout.name()),
                    "Undo them one at a time, the latest first.");
        }
        try (SortedRows first = rows;
                SortedRows second = later.rows) {
            KeyJoin.walk(first, second, (key, left, right) -> {
                if (left.value == null || right.value == null) {
                    both.add(key, requireNonNull(left.value == null ? right.value : left.value));
                    return;
                }
                Reversal early = Reversal.unpack(layout, left.value);
                Reversal late = Reversal.unpack(layout, right.value);
                RowVersion wanted = reverse(early, late.before(), tally);
                if (!layout.same(wanted, late.after())) {
                    both.add(
                            key,
                            new Reversal(layout, wanted, late.after(), RowVersion.ABSENT, late.written(), late.undone())
                                    .pack());
                }
            });
        }
        BitSet either = (BitSet) overwritten.clone();
        either.or(later.overwritten);
        return new TableDelta(
                layout,
                types,
                both.seal(),
                inexact + later.inexact,
                Stream.concat(transactions.stream(), later.transactions.stream())
                        .toList(),
                Sets.union(assigned, later.assigned).immutableCopy(),
                either,
                deletes || later.deletes);
    }

    /** What an early change goes back to, from the row as a later transaction found it. */
    private RowVersion reverse(Reversal early, RowVersion found, UndoTally tally) {
        long added = found.copies() - early.after().copies();
        if (!layout.hasKey() && early.intent() == UndoReport.Action.INSERT && added > 0) {
            return new RowVersion(early.before().fields(), early.before().copies() + added);
        }
        Reversal reversal = early.against(found);
        reversal.conflict().ifPresent(reason -> tally.conflict(reversal, reason));
        return reversal.wanted();
    }

    private static boolean bringsBackInexactJson(ComparedColumns layout, RowVersion before, RowVersion after) {
        return before.exists()
                && !Arrays.equals(before.cell(layout.columns().size()), new byte[] {'1'})
                && (!after.exists()
                        || layout.same(before, after)
                        || layout.differing(before, after).stream()
                                .anyMatch(column ->
                                        layout.columns().get(column).type().equals("json")));
    }
}
