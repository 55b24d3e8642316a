package dev.lifeboat.core.compare;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Key;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.rows.RowDigest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares two sides: their definitions, then their tables by digest, and on request the rows of those that differ. */
public final class Comparison {
    /**
     * How the second side differs from the first.
     *
     * @param tables those that both sides have, with other rows
     * @param equalTables how many both have, with the same rows
     */
    public record Result(
            String first,
            String second,
            List<DefinitionDiff.Difference> definitions,
            List<TableDifference> tables,
            int equalTables,
            boolean equal) {}

    /** {@code rows} is null unless they were asked for. */
    public record TableDifference(
            String table,
            long firstRows,
            long secondRows,
            @Nullable Rows rows) {}

    /** Counts of all the keys that differ, and the first of them. Only the columns that both sides have are compared. */
    public record Rows(long added, long removed, long changed, List<RowDifference> listed) {}

    /** A changed row has the cells that differ, and any other has all. */
    public record RowDifference(String key, DefinitionDiff.Change change, long copies, List<Cell> cells) {}

    /** A value is null for NULL, and on the side that lacks the row. */
    public record Cell(
            String column, @Nullable String first, @Nullable String second) {}

    private final DiffSide first;
    private final DiffSide second;
    private final Path folder;
    private final Job job;
    private long room;

    /** Rows are sorted in {@code folder}. No more than {@code limit} are listed, over all tables. */
    public Comparison(DiffSide first, DiffSide second, Path folder, long limit, Job job) {
        this.first = first;
        this.second = second;
        this.folder = folder;
        this.room = limit;
        this.job = job;
    }

    public Result run(boolean withRows) {
        Map<ObjectName, Table> others =
                second.catalog().tables().stream().collect(Collectors.toMap(Table::name, table -> table));
        List<TableDifference> tables = new ArrayList<>();
        int equal = 0;
        job.phase("Comparing tables", 0);
        for (Table table : first.catalog().tables()) {
            Table other = others.get(table.name());
            if (other != null) {
                RowDigest one = first.digest(table);
                RowDigest two = second.digest(other);
                if (one.equals(two)) {
                    equal++;
                } else {
                    tables.add(new TableDifference(
                            table.name().toString(), one.rows(), two.rows(), withRows ? rows(table, other) : null));
                }
            }
        }
        List<DefinitionDiff.Difference> definitions = DefinitionDiff.between(first.catalog(), second.catalog());
        return new Result(
                first.description(),
                second.description(),
                definitions,
                tables,
                equal,
                definitions.isEmpty() && tables.isEmpty());
    }

    private @Nullable Rows rows(Table table, Table other) {
        Set<String> theirs = other.storedColumns().stream().map(Column::name).collect(Collectors.toSet());
        List<Column> common = table.storedColumns().stream()
                .filter(column -> theirs.contains(column.name()))
                .toList();
        if (common.isEmpty()) {
            job.omit("rows of " + table.name(), "the two definitions have no column in common");
            return null;
        }
        // A versioned table has many rows under each key.
        List<String> key =
                key(table).equals(key(other)) && !table.history() && !other.history() ? key(table) : List.of();
        ComparedColumns layout = new ComparedColumns(table, common, key);
        ComparedColumns otherLayout = new ComparedColumns(
                other,
                common.stream()
                        .flatMap(column -> other.columns().stream()
                                .filter(same -> same.name().equals(column.name())))
                        .toList(),
                key);
        try (SortedRows one = new SortedRows(folder, job);
                SortedRows two = new SortedRows(folder, job)) {
            first.read(table, layout, one);
            one.seal();
            second.read(other, otherLayout, two);
            RowText text = new RowText(layout);
            RowText otherText = new RowText(otherLayout);

            Map<DefinitionDiff.Change, Long> tally = new EnumMap<>(DefinitionDiff.Change.class);
            List<RowDifference> listed = new ArrayList<>();
            KeyJoin.walk(one, two, (identity, left, right) -> {
                if (left.copies != right.copies || !Arrays.equals(left.value, right.value)) {
                    long more = right.copies - left.copies;
                    DefinitionDiff.Change change = more == 0
                            ? DefinitionDiff.Change.CHANGED
                            : more > 0 ? DefinitionDiff.Change.ADDED : DefinitionDiff.Change.REMOVED;
                    long copies = Math.max(1, Math.abs(more));
                    tally.merge(change, copies, Long::sum);
                    if (room-- > 0) {
                        RowVersion old = RowVersion.of(left);
                        RowVersion fresh = RowVersion.of(right);
                        List<Cell> cells = (more == 0 ? layout.differing(old, fresh) : layout.all())
                                .stream()
                                        .map(column -> new Cell(
                                                text.name(column),
                                                text.cell(old, column),
                                                otherText.cell(fresh, column)))
                                        .toList();
                        listed.add(new RowDifference(
                                old.exists() ? text.key(old) : otherText.key(fresh), change, copies, cells));
                    }
                }
            });
            return new Rows(
                    tally.getOrDefault(DefinitionDiff.Change.ADDED, 0L),
                    tally.getOrDefault(DefinitionDiff.Change.REMOVED, 0L),
                    tally.getOrDefault(DefinitionDiff.Change.CHANGED, 0L),
                    listed);
        }
    }

    private static List<String> key(Table table) {
        Key key = table.key();
        return key == null ? List.of() : key.columns();
    }
}
