package dev.lifeboat.gui.backups;

import dev.lifeboat.core.compare.Comparison;
import dev.lifeboat.core.compare.DefinitionDiff;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a live table differs from the backup's, as a verdict and as the lines of a grid. */
record Difference(Tone tone, String headline, String detail, List<Line> lines) {
    /** One value, one whole row or one line of a definition. A value is empty for NULL. */
    record Line(String row, String column, Optional<String> backup, Optional<String> live) {}

    private static final Optional<String> ABSENT = Optional.of("(none)");

    static Difference of(Comparison.Result result, String server) {
        if (result.definitions().stream()
                .anyMatch(each -> each.kind().equals("table") && each.change() == DefinitionDiff.Change.REMOVED)) {
            return new Difference(
                    Tone.CAUTION, server + " lacks this table", "It can come back under its own name.", List.of());
        }
        List<Line> lines = new ArrayList<>();
        result.definitions().forEach(definition -> lines.addAll(lines(definition)));
        List<String> parts = new ArrayList<>(lines.isEmpty() ? List.of() : List.of("another definition"));
        String detail = "";
        for (Comparison.TableDifference table : result.tables()) {
            Comparison.Rows rows = Objects.requireNonNullElse(table.rows(), new Comparison.Rows(0, 0, 0, List.of()));
            rows.listed().forEach(row -> lines.addAll(lines(row)));
            parts.add("%s changed, %s added and %s removed"
                    .formatted(
                            Units.count(rows.changed(), "row"),
                            Words.number(rows.added()),
                            Words.number(rows.removed())));
            detail = "Replacing the table would lose those changes. It has %s, against the backup's %s."
                    .formatted(Units.count(table.secondRows(), "row"), Words.number(table.firstRows()));
        }
        return parts.isEmpty()
                ? new Difference(
                        Tone.GOOD,
                        "The table on %s is the same".formatted(server),
                        "It has the same definition and the same rows.",
                        lines)
                : new Difference(
                        Tone.INFO,
                        "On %s since the backup: %s".formatted(server, String.join("; ", parts)),
                        detail,
                        lines);
    }

    private static List<Line> lines(DefinitionDiff.Difference definition) {
        String name = definition.kind() + " " + definition.name();
        if (definition.change() != DefinitionDiff.Change.CHANGED) {
            boolean added = definition.change() == DefinitionDiff.Change.ADDED;
            return List.of(
                    new Line("definition", "", added ? ABSENT : Optional.of(name), added ? Optional.of(name) : ABSENT));
        }
        return Stream.concat(
                        definition.removed().stream()
                                .map(text -> new Line("definition", definition.kind(), Optional.of(text), ABSENT)),
                        definition.added().stream()
                                .map(text -> new Line("definition", definition.kind(), ABSENT, Optional.of(text))))
                .toList();
    }

    private static List<Line> lines(Comparison.RowDifference row) {
        if (row.change() == DefinitionDiff.Change.CHANGED) {
            return row.cells().stream()
                    .map(cell -> new Line(
                            row.key(),
                            cell.column(),
                            Optional.ofNullable(cell.first()),
                            Optional.ofNullable(cell.second())))
                    .toList();
        }
        boolean added = row.change() == DefinitionDiff.Change.ADDED;
        Optional<String> whole = Optional.of(row.cells().stream()
                .map(cell -> Objects.requireNonNullElse(added ? cell.second() : cell.first(), "NULL"))
                .collect(Collectors.joining(", ")));
        return List.of(new Line(row.key(), "(whole row)", added ? ABSENT : whole, added ? whole : ABSENT));
    }
}
