package dev.lifeboat.gui.undo;

import dev.lifeboat.core.compare.undo.UndoReport;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An undo's report as sentences, and as the lines of a before-and-after grid. */
record UndoSummary(UndoReport report) {
    /** One value, or one whole row. A value is empty for NULL. */
    record Line(
            String table,
            String row,
            String column,
            Optional<String> before,
            Optional<String> after,
            Optional<String> now,
            String reason) {}

    private static final Optional<String> NO_ROW = Optional.of("(no row)");

    long changes() {
        return sum(counts -> counts.inserted() + counts.updated() + counts.deleted());
    }

    long conflicts() {
        return sum(UndoReport.TableCounts::conflicts);
    }

    boolean changesAnything() {
        return changes() > 0 || !report.created().isEmpty();
    }

    /** Such as {@code 3 rows changed back} or, before it is done, {@code 3 rows to change back}. */
    String effect(boolean done) {
        List<String> parts = new ArrayList<>();
        if (!report.created().isEmpty()) {
            parts.add(Words.some(report.created()) + (done ? " created again" : " to create again"));
        }
        BiConsumer<Long, String> count = (rows, what) -> {
            if (rows > 0) {
                parts.add(Units.count(rows, "row") + what);
            }
        };
        count.accept(sum(UndoReport.TableCounts::updated), done ? " changed back" : " to change back");
        count.accept(sum(UndoReport.TableCounts::inserted), done ? " put back" : " to put back");
        count.accept(sum(UndoReport.TableCounts::deleted), done ? " removed" : " to remove");
        return parts.isEmpty() ? "nothing to change" : Words.and(parts);
    }

    String detail() {
        List<String> lines = new ArrayList<>();
        if (conflicts() > 0) {
            lines.add("%s cannot be undone in full, and what conflicts is left as it is."
                    .formatted(Units.count(conflicts(), "row")));
        }
        long already = sum(UndoReport.TableCounts::alreadyUndone);
        if (already > 0) {
            lines.add("Already as before: %s.".formatted(Units.count(already, "row")));
        }
        lines.add("Other rows and columns stay as they are.");
        if (!report.suspendedTriggers().isEmpty()) {
            lines.add("These triggers do not fire for it: %s.".formatted(Words.some(report.suspendedTriggers())));
        }
        return String.join(" ", lines);
    }

    static List<Line> lines(List<UndoReport.RowChange> rows) {
        return rows.stream().flatMap(UndoSummary::lines).toList();
    }

    private static Stream<Line> lines(UndoReport.RowChange row) {
        String reason = Objects.requireNonNullElse(row.reason(), "");
        if (row.action() == UndoReport.Action.UPDATE) {
            return row.cells().stream()
                    .map(cell -> new Line(
                            row.table(),
                            row.key(),
                            cell.column(),
                            Optional.ofNullable(cell.before()),
                            Optional.ofNullable(cell.after()),
                            Optional.ofNullable(cell.now()),
                            reason));
        }
        return Stream.of(new Line(
                row.table(),
                row.key(),
                "(whole row)",
                whole(row.cells().stream().map(cell -> Optional.ofNullable(cell.before()))),
                whole(row.cells().stream().map(cell -> Optional.ofNullable(cell.after()))),
                whole(row.cells().stream().map(cell -> Optional.ofNullable(cell.now()))),
                reason));
    }

    private static Optional<String> whole(Stream<Optional<String>> cells) {
        List<Optional<String>> values = cells.toList();
        return values.stream().allMatch(Optional::isEmpty)
                ? NO_ROW
                : Optional.of(values.stream().map(value -> value.orElse("NULL")).collect(Collectors.joining(", ")));
    }

    private long sum(ToLongFunction<UndoReport.TableCounts> count) {
        return report.tables().stream().mapToLong(count).sum();
    }
}
