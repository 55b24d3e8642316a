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

/** Counts every change and conflict, and keeps the first of them for the report. */
final class UndoTally {
    private static final int NAMED = 5;

    private static final class Counts {
        final RowText text;
        final Map<UndoReport.Action, Long> changed = new EnumMap<>(UndoReport.Action.class);
        final List<String> named = new ArrayList<>();
        long conflicts;
        long alreadyUndone;

        Counts(ComparedColumns layout) {
            this.text = new RowText(layout);
        }

        long of(UndoReport.Action action) {
            return changed.getOrDefault(action, 0L);
        }
    }

    private final long limit;
    private final Consumer<UndoReport.RowChange> everyConflict;
    private final Map<ObjectName, Counts> tables = new TreeMap<>();
    private final List<UndoReport.RowChange> changes = new ArrayList<>();
    private final List<UndoReport.RowChange> conflicts = new ArrayList<>();

    UndoTally(long limit, Consumer<UndoReport.RowChange> everyConflict) {
        this.limit = limit;
        this.everyConflict = everyConflict;
    }

    void change(Reversal row) {
        counts(row).changed.merge(row.intent(), row.rows(), Long::sum);
        if (changes.size() < limit) {
            changes.add(view(
                    row,
                    null,
                    row.intent() == UndoReport.Action.UPDATE
                            ? row.layout().differing(row.now(), row.wanted())
                            : row.layout().all()));
        }
    }

    void conflict(Reversal row, String reason) {
        List<Integer> concerned = row.intent() != UndoReport.Action.UPDATE
                ? row.layout().all()
                : row.conflict().equals(Optional.of(reason)) && row.now().exists()
                        ? row.movedColumns()
                        : row.layout().differing(row.before(), row.after());
        UndoReport.RowChange view = view(row, reason, concerned);
        Counts counts = counts(row);
        if (counts.conflicts++ < NAMED) {
            counts.named.add("%s (%s)".formatted(view.key(), reason));
        }
        if (conflicts.size() < limit) {
            conflicts.add(view);
        }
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
                    counts.alreadyUndone));
            if (counts.conflicts > 0) {
                job.omit(
                        "%s in %s".formatted(Units.count(counts.conflicts, "conflict"), table),
                        String.join("; ", counts.named) + (counts.conflicts > NAMED ? "; ..." : ""));
            }
        });
        return new UndoReport(created, suspendedTriggers, all, changes, conflicts);
    }

    private UndoReport.RowChange view(Reversal row, @Nullable String reason, List<Integer> columns) {
        RowText text = counts(row).text;
        return new UndoReport.RowChange(
                row.layout().name().toString(),
                text.key(row.row()),
                row.intent(),
                reason,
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
