package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.Fields;
import dev.lifeboat.core.compare.RowVersion;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The statements for one table's edits. Each changes nothing unless the rows are still as the plan found them. */
final class GuardedStatements {
    /** A longer value is gathered in a variable, piece by piece, so that no statement comes near the packet limit. */
    private static final int LONGEST_INLINE = 16 * Units.KIB;

    private static final int PIECE = 256 * Units.KIB;

    /** {@code statement} is run {@code times} times after {@code setUp}, and must change {@code rows} rows each time. */
    record Guarded(List<String> setUp, String statement, long times, long rows) {}

    private final LiveTable table;
    private final ComparedColumns layout;
    private final List<ForeignKey> keys;

    /** {@code keys} are those whose tables exist, or will. */
    GuardedStatements(LiveTable table, List<ForeignKey> keys) {
        this.table = table;
        this.layout = table.layout;
        // A statement may not look at its own table in a subquery.
        this.keys = keys.stream()
                .filter(key -> key.child().equals(table.name()) != key.parent().equals(table.name()))
                .toList();
    }

    Guarded of(LiveTable.Edit edit) {
        Reversal row = edit.row();
        List<String> setUp = new ArrayList<>();
        List<String> guards = new ArrayList<>();
        String name = table.name().sql();
        if (layout.hasKey() && row.intent() != UndoReport.Action.INSERT) {
            guards.add(table.hasKey(Fields.pick(row.row().fields(), layout.key())));
        }
        long copies = row.rows();
        String head = switch (row.intent()) {
            case INSERT -> {
                guards.add(
                        layout.hasKey()
                                ? "NOT EXISTS (SELECT 1 FROM %s WHERE %s)"
                                        .formatted(
                                                name,
                                                table.hasKey(
                                                        Fields.pick(row.before().fields(), layout.key())))
                                : "(SELECT COUNT(*) FROM %s WHERE %s) < %d"
                                        .formatted(
                                                name,
                                                holds(row.before(), layout.all()),
                                                row.before().copies()));
                yield insertInto() + "SELECT " + values(row.before(), setUp) + " FROM DUAL";
            }
            case UPDATE -> {
                List<Integer> changed = layout.differing(row.now(), row.wanted());
                guards.add(holds(row.now(), changed));
                yield "UPDATE " + name + " SET " + assignments(row.wanted(), changed, setUp);
            }
            case DELETE -> {
                guards.add(holds(row.now(), layout.all()));
                guards.add(table.newColumnsAreUnused());
                if (row.before().exists()) {
                    setUp.add("SET @lifeboat_copies = (SELECT COUNT(*) FROM %s WHERE %s)"
                            .formatted(name, holds(row.now(), layout.all())));
                    guards.add("@lifeboat_copies = " + row.now().copies());
                }
                yield "DELETE FROM " + name;
            }
        };
        guards.addAll(keyGuards(edit));
        guards.removeIf(String::isEmpty);
        String statement = head + " WHERE " + String.join(" AND ", guards);
        return row.intent() == UndoReport.Action.INSERT
                ? new Guarded(setUp, statement, copies, 1)
                : new Guarded(setUp, layout.hasKey() ? statement : statement + " LIMIT " + copies, 1, copies);
    }

    /**
     * One statement for many inserts, which the table's own keys guard, or for many deletes without a key, each of which
     * would otherwise read the whole table. Empty where they do not allow it.
     */
    Optional<Guarded> inBulk(List<LiveTable.Edit> edits) {
        UndoReport.Action action = edits.get(0).row().intent();
        long rows = edits.stream().mapToLong(edit -> edit.row().rows()).sum();
        if (action == UndoReport.Action.INSERT) {
            // Only a row that has a batch to itself can have more copies than one statement takes.
            long times = edits.size() == 1 ? rows : 1;
            List<String> setUp = new ArrayList<>();
            StringJoiner statement = new StringJoiner(", ", insertInto() + "VALUES ", "");
            for (LiveTable.Edit edit : edits) {
                String values = "(" + values(edit.row().before(), setUp) + ")";
                LongStream.range(0, edit.row().rows() / times).forEach(copy -> statement.add(values));
            }
            return setUp.isEmpty()
                    ? Optional.of(new Guarded(List.of(), statement.toString(), times, rows / times))
                    : Optional.empty();
        }
        if (action == UndoReport.Action.DELETE
                && !layout.hasKey()
                && edits.stream()
                        .allMatch(edit ->
                                !edit.row().before().exists() && keyGuards(edit).isEmpty())) {
            String hashes = Sql.literals(
                    edits.stream().map(edit -> table.hashOf(edit.row().now())).toList());
            String unused = table.newColumnsAreUnused();
            return Optional.of(new Guarded(
                    List.of(),
                    "DELETE FROM %s WHERE %s IN (%s)%s"
                            .formatted(
                                    table.name().sql(),
                                    CellSql.rowHash(layout.columns()),
                                    hashes,
                                    unused.isEmpty() ? "" : " AND " + unused),
                    1,
                    rows));
        }
        return Optional.empty();
    }

    /** That the parents which it needs are still there, and that no child has come to refer to what it takes away. */
    List<String> keyGuards(LiveTable.Edit edit) {
        List<String> guards = new ArrayList<>();
        for (ForeignKey key : table.dependent.get(edit.number()) ? List.<ForeignKey>of() : keys) {
            boolean child = key.child().equals(table.name());
            layout.positions(child ? key.columns() : key.parentColumns())
                    .ifPresent(columns -> KeyConflicts.moved(edit.row(), columns, child)
                            .ifPresent(cells -> guards.add("%sEXISTS (SELECT 1 FROM %s WHERE %s)"
                                    .formatted(
                                            child ? "" : "NOT ",
                                            (child ? key.parent() : key.child()).sql(),
                                            CellSql.matches(
                                                    child ? key.parentColumns() : key.columns(),
                                                    columns.stream()
                                                            .map(layout.columns()::get)
                                                            .toList(),
                                                    cells)))));
        }
        return guards;
    }

    private String insertInto() {
        return "INSERT INTO " + table.name().sql() + " ("
                + Sql.names(layout.columns().stream().map(Column::name).toList()) + ") ";
    }

    private String values(RowVersion row, List<String> setUp) {
        return layout.all().stream().map(column -> value(row, column, setUp)).collect(Collectors.joining(", "));
    }

    /** A time that is assigned to itself is not updated automatically. */
    private String assignments(RowVersion wanted, List<Integer> changed, List<String> setUp) {
        Map<String, String> values = new LinkedHashMap<>();
        changed.forEach(column -> values.put(layout.columns().get(column).name(), value(wanted, column, setUp)));
        table.automaticTimes.forEach(column -> values.putIfAbsent(column, Sql.name(column)));
        return values.entrySet().stream()
                .map(each -> Sql.name(each.getKey()) + " = " + each.getValue())
                .collect(Collectors.joining(", "));
    }

    private String holds(RowVersion row, List<Integer> columns) {
        return columns.stream()
                .map(column -> CellSql.holds(layout.columns().get(column), row.cell(column)))
                .collect(Collectors.joining(" AND "));
    }

    private String value(RowVersion row, int position, List<String> setUp) {
        Column column = layout.columns().get(position);
        byte[] field = row.cell(position);
        if (field == null || field.length <= LONGEST_INLINE) {
            return CellSql.value(column, field);
        }
        String variable = "@lifeboat" + position;
        for (int from = 0; from < field.length; from += PIECE) {
            String piece = Sql.literal(Arrays.copyOfRange(field, from, Math.min(from + PIECE, field.length)));
            setUp.add("SET " + variable + " = " + (from == 0 ? piece : "CONCAT(" + variable + ", " + piece + ")"));
        }

        return RowFormat.fromBinary(column, variable);
    }
}
