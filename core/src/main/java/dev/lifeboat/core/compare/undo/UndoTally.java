package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.RowText;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts every change and conflict, and keeps a sample of them for the report. */
final class UndoTally {
    private static final int NAMED = 5;

    private static final class Counts {
        final RowText text;
        final Map<UndoReport.Action, Long> changed = new EnumMap<>(UndoReport.Action.class);
        final List<String> named = new ArrayList<>();
        long conflicts;
        long partlyUndone;
        long alreadyUndone;

        Counts(ComparedColumns layout) {
            this.text = new RowText(layout);
        }

        long of(UndoReport.Action action) {
            return changed.getOrDefault(action, 0L);
        }
    }

    private final Consumer<UndoReport.RowChange> everyConflict;
    private final Map<ObjectName, Counts> tables = new TreeMap<>();
    private final RowSample<UndoReport.RowChange> changes;
    private final RowSample<UndoReport.RowChange> conflicts;

    UndoTally(long limit, Consumer<UndoReport.RowChange> everyConflict) {
        this.changes = new RowSample<>(limit);
        this.conflicts = new RowSample<>(limit);
        this.everyConflict = everyConflict;
    }

    void change(Reversal row) {
        Counts counts = counts(row);
        counts.changed.merge(row.intent(), row.rows(), Long::sum);
        if (!row.movedColumns().isEmpty()) {
            counts.partlyUndone++;
        }
        boolean wholeRow = row.intent() != UndoReport.Action.UPDATE;
        changes.offer(
                row.layout().name(),
                List.of(),
                () -> view(
                        row,
                        null,
                        wholeRow,
                        wholeRow ? row.layout().all() : row.layout().differing(row.now(), row.wanted())));
    }

    void conflict(Reversal row, String reason) {
        boolean updates = row.intent() == UndoReport.Action.UPDATE;
        boolean wholeRow = !(updates
                && row.conflict().equals(Optional.of(reason))
                && row.now().exists());
        List<Integer> concerned = !wholeRow
                ? row.movedColumns()
                : updates
                        ? row.layout().differing(row.before(), row.after())
                        : row.layout().all();
        UndoReport.RowChange view = view(row, reason, wholeRow, concerned);
        Counts counts = counts(row);
        if (counts.conflicts++ < NAMED) {
            counts.named.add("%s (%s)".formatted(view.key(), reason));
        }
        conflicts.offer(row.layout().name(), concerned, () -> view);
        everyConflict.accept(view);
    }

    void alreadyUndone(Reversal row) {
        counts(row).alreadyUndone++;
    }

    /** Also names each table that has conflicts as an omission. */
    UndoReport report(List<String> created, List<String> suspendedTriggers, Job job) {
        List<UndoReport.TableCounts> all = new ArrayList<>();
        tables.forEach((table, counts) -> {
            all.add(new UndoReport.TableCounts(
                    table.toString(),
                    counts.of(UndoReport.Action.INSERT),
                    counts.of(UndoReport.Action.UPDATE),
                    counts.of(UndoReport.Action.DELETE),
                    counts.conflicts,
                    counts.partlyUndone,
                    counts.alreadyUndone));
            if (counts.conflicts > 0) {
                job.omit(
                        "%s in %s".formatted(Units.count(counts.conflicts, "conflict"), table),
                        String.join("; ", counts.named) + (counts.conflicts > NAMED ? "; ..." : ""));
            }
        });
        return new UndoReport(created, suspendedTriggers, all, changes.rows(), conflicts.rows());
    }

    private UndoReport.RowChange view(Reversal row, @Nullable String reason, boolean wholeRow, List<Integer> columns) {
        RowText text = counts(row).text;
        return new UndoReport.RowChange(
                row.layout().name().toString(),
                text.key(row.row()),
                row.intent(),
                reason,
                wholeRow,
                columns.stream()
                        .map(column -> new UndoReport.Cell(
                                text.name(column),
                                text.cell(row.before(), column),
                                text.cell(row.after(), column),
                                text.cell(row.now(), column)))
                        .toList());
    }

    private Counts counts(Reversal row) {
        return tables.computeIfAbsent(row.layout().name(), name -> new Counts(row.layout()));
    }
}
