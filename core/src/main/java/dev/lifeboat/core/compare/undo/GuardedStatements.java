package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Lists;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.Fields;
import dev.lifeboat.core.compare.RowVersion;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The statements for one table's edits. Each changes nothing unless the rows are still as the plan found them. */
final class GuardedStatements {
    /**
     * Follows each verb, so that a repeated undo does not take the first run's statements for later writes. Clients strip
     * plain comments, but not one for a version that no server has. The server logs it with a space for its "!".
     */
    private static final String MARK = "/*!999999 lifeboat undo */ ";

    private static final Pattern MARKED = Pattern.compile("\\w+ (IGNORE )?/\\*[! ]999999 lifeboat undo \\*/");

    /** A longer value is gathered in a variable, piece by piece, so that no statement comes near the packet limit. */
    private static final int LONGEST_INLINE = 16 * Units.KIB;

    private static final int PIECE = 256 * Units.KIB;
    /** The server goes through the conditions of half of them for each row. */
    private static final int ROWS_A_STATEMENT = 100;

    private static final int CELLS_A_STATEMENT = 2000;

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

    /** Whether a statement that starts like this is an undo's. */
    static boolean isOwn(String start) {
        return MARKED.matcher(start).lookingAt();
    }

    /** Shows the key of each row in one of these inserts. {@code words} stand after the table's name. */
    static void readInsertedKeys(Words words, ComparedColumns layout, Consumer<List<byte @Nullable []>> keys) {
        words.accept("(");
        List<String> names = words.names().stream().map(QualifiedName::name).toList();
        List<Integer> places = layout.key().stream()
                .map(column -> names.indexOf(layout.columns().get(column).name()))
                .toList();
        words.accept(")");
        boolean listed = words.accept("VALUES");
        while (!places.contains(-1) && words.accept(listed ? "(" : "SELECT")) {
            List<byte @Nullable []> fields = new ArrayList<>();
            do {
                fields.add(CellSql.readValue(words));
            } while (words.accept(","));
            if (fields.size() == names.size()) {
                keys.accept(Fields.pick(fields, places));
            }
            words.accept(")");
            words.accept(",");
        }
    }

    /** {@code more} are further conditions. */
    Guarded of(LiveTable.Edit edit, String... more) {
        Reversal row = edit.row();
        List<String> setUp = new ArrayList<>();
        List<String> guards = guards(edit);
        guards.addAll(List.of(more));
        String name = table.name().sql();
        String head = switch (row.intent()) {
            case INSERT -> insertInto() + "SELECT " + values(row.before(), setUp) + " FROM DUAL";
            case UPDATE -> {
                RowVersion wanted = row.wanted();
                yield update(changed(row), column -> value(wanted, column, setUp));
            }
            case DELETE -> {
                if (!layout.hasKey()) {
                    setUp.add("SET @lifeboat_copies = (SELECT COUNT(*) FROM %s WHERE %s)"
                            .formatted(name, holds(row.now(), layout.all())));
                    guards.add("@lifeboat_copies = " + row.now().copies());
                }
                yield "DELETE " + MARK + "FROM " + name;
            }
        };
        String statement = head + " WHERE " + all(guards);
        return row.intent() == UndoReport.Action.INSERT
                ? new Guarded(setUp, statement, row.rows(), 1)
                : new Guarded(setUp, layout.hasKey() ? statement : statement + " LIMIT " + row.rows(), 1, row.rows());
    }

    /**
     * Few statements for many edits of one kind. If one changes fewer rows than it should, nothing shows which. Inserts
     * are guarded only by the table's own keys. Empty where the edits do not allow it.
     */
    List<Guarded> inBulk(List<LiveTable.Edit> edits) {
        if (edits.get(0).row().intent() == UndoReport.Action.INSERT) {
            List<String> setUp = new ArrayList<>();
            StringJoiner statement = new StringJoiner(", ", insertInto() + "VALUES ", "");
            for (LiveTable.Edit edit : edits) {
                String values = "(" + values(edit.row().before(), setUp) + ")";
                LongStream.range(0, edit.row().rows()).forEach(copy -> statement.add(values));
            }
            return setUp.isEmpty() ? List.of(new Guarded(List.of(), statement.toString(), 1, rows(edits))) : List.of();
        }
        if (!layout.hasKey()) {
            return deleteByHashes(edits).stream().toList();
        }
        List<Guarded> statements = new ArrayList<>();
        Map<List<Integer>, List<LiveTable.Edit>> byColumns = new LinkedHashMap<>();
        for (LiveTable.Edit edit : edits) {
            Reversal row = edit.row();
            if (row.before().fields().stream().anyMatch(GuardedStatements::isLong)) {
                statements.add(of(edit));
            } else {
                byColumns
                        .computeIfAbsent(
                                row.intent() == UndoReport.Action.UPDATE ? changed(row) : layout.all(),
                                columns -> new ArrayList<>())
                        .add(edit);
            }
        }
        byColumns.forEach((columns, alike) -> {
            int most = Math.max(
                    1,
                    Math.min(
                            ROWS_A_STATEMENT,
                            CELLS_A_STATEMENT / (columns.size() * layout.key().size())));
            Lists.partition(alike, most).forEach(some -> statements.add(byKeys(some, columns)));
        });
        return statements;
    }

    /**
     * One statement for deletes without a key, each of which would otherwise read the whole table. Empty unless they
     * take every copy of their rows, and nothing refers to those.
     */
    Optional<Guarded> deleteByHashes(List<LiveTable.Edit> edits, String... more) {
        if (layout.hasKey()
                || !edits.stream()
                        .allMatch(edit ->
                                !edit.row().before().exists() && keyGuards(edit).isEmpty())) {
            return Optional.empty();
        }
        String rows = "FROM %s WHERE %s"
                .formatted(
                        table.name().sql(),
                        all(List.of(
                                CellSql.rowHash(layout.columns()) + " IN ("
                                        + Sql.literals(edits.stream()
                                                .map(edit ->
                                                        table.hashOf(edit.row().now()))
                                                .toList())
                                        + ")",
                                table.newColumnsAreUnused())));
        // Whoever adds conditions cannot look at the count afterwards and roll back.
        return Optional.of(
                more.length == 0
                        ? new Guarded(List.of(), "DELETE " + MARK + rows, 1, rows(edits))
                        : new Guarded(
                                List.of("SET @lifeboat_copies = (SELECT COUNT(*) " + rows + ")"),
                                "DELETE " + MARK + rows + " AND @lifeboat_copies = " + rows(edits) + " AND "
                                        + all(List.of(more)),
                                1,
                                rows(edits)));
    }

    /** Updates of the same columns, or deletes, each under the conditions that it would have alone. */
    private Guarded byKeys(List<LiveTable.Edit> edits, List<Integer> columns) {
        List<String> found = edits.stream().map(edit -> hasKey(edit.row())).toList();
        String head = edits.get(0).row().intent() == UndoReport.Action.DELETE
                ? "DELETE " + MARK + "FROM " + table.name().sql()
                : update(columns, column -> {
                    // As bytes, since CASE would convert other values to a common type.
                    StringBuilder choice = new StringBuilder("CASE");
                    for (int i = 0; i < edits.size(); i++) {
                        byte[] cell = edits.get(i).row().before().cell(column);
                        choice.append(" WHEN ")
                                .append(found.get(i))
                                .append(" THEN ")
                                .append(cell == null ? "NULL" : Sql.literal(cell));
                    }
                    return RowFormat.fromBinary(layout.columns().get(column), choice + " END");
                });
        return new Guarded(
                List.of(),
                edits.stream()
                        .map(edit -> all(guards(edit)))
                        .collect(Collectors.joining(") OR (", head + " WHERE (", ")")),
                1,
                edits.size());
    }

    /** An insert without a key has none of its own: the {@link UndoJournal} says whether it is due. */
    private List<String> guards(LiveTable.Edit edit) {
        Reversal row = edit.row();
        List<String> guards = new ArrayList<>();
        if (layout.hasKey()) {
            guards.add(
                    row.intent() == UndoReport.Action.INSERT
                            ? "NOT EXISTS (SELECT 1 FROM " + table.name().sql() + " WHERE " + hasKey(row) + ")"
                            : hasKey(row));
        }
        if (row.intent() == UndoReport.Action.UPDATE) {
            guards.add(holds(row.now(), changed(row)));
        } else if (row.intent() == UndoReport.Action.DELETE) {
            guards.add(holds(row.now(), layout.all()));
            guards.add(table.newColumnsAreUnused());
        }
        guards.addAll(keyGuards(edit));
        return guards;
    }

    private String hasKey(Reversal row) {
        return table.hasKey(Fields.pick(row.row().fields(), layout.key()));
    }

    private List<Integer> changed(Reversal row) {
        return layout.differing(row.now(), row.wanted());
    }

    private static String all(List<String> conditions) {
        String joined =
                conditions.stream().filter(condition -> !condition.isEmpty()).collect(Collectors.joining(" AND "));
        return joined.isEmpty() ? "TRUE" : joined;
    }

    private static long rows(List<LiveTable.Edit> edits) {
        return edits.stream().mapToLong(edit -> edit.row().rows()).sum();
    }

    private static boolean isLong(byte @Nullable [] field) {
        return field != null && field.length > LONGEST_INLINE;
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
                                            matches(child ? key.parentColumns() : key.columns(), columns, cells)))));
        }
        return guards;
    }

    /** For each of these keys to which the edit gives a parent: the condition that another row has that value. */
    List<String> strangers(LiveTable.Edit edit, List<ForeignKey> referring) {
        Reversal row = edit.row();
        List<String> conditions = new ArrayList<>();
        for (ForeignKey key : referring) {
            layout.positions(key.parentColumns())
                    .ifPresent(columns -> KeyConflicts.moved(row, columns, true)
                            .ifPresent(cells -> conditions.add("EXISTS (SELECT 1 FROM %s WHERE %s AND (%s) IS NOT TRUE)"
                                    .formatted(
                                            table.name().sql(),
                                            matches(key.parentColumns(), columns, cells),
                                            row.intent() == UndoReport.Action.UPDATE
                                                    ? hasKey(row)
                                                    : holds(row.before(), layout.all())))));
        }
        return conditions;
    }

    private String matches(List<String> names, List<Integer> columns, List<byte @Nullable []> cells) {
        return CellSql.matches(
                names, columns.stream().map(layout.columns()::get).toList(), cells);
    }

    private String insertInto() {
        return "INSERT " + MARK + "INTO " + table.name().sql() + " ("
                + Sql.names(layout.columns().stream().map(Column::name).toList()) + ") ";
    }

    private String values(RowVersion row, List<String> setUp) {
        return layout.all().stream().map(column -> value(row, column, setUp)).collect(Collectors.joining(", "));
    }

    /** A time that is assigned to itself is not updated automatically. */
    private String update(List<Integer> changed, IntFunction<String> value) {
        Map<String, String> values = new LinkedHashMap<>();
        changed.forEach(column -> values.put(layout.columns().get(column).name(), value.apply(column)));
        table.automaticTimes.forEach(column -> values.putIfAbsent(column, Sql.name(column)));
        return values.entrySet().stream()
                .map(each -> Sql.name(each.getKey()) + " = " + each.getValue())
                .collect(
                        Collectors.joining(", ", "UPDATE " + MARK + table.name().sql() + " SET ", ""));
    }

    private String holds(RowVersion row, List<Integer> columns) {
        return columns.stream()
                .map(column -> CellSql.holds(layout.columns().get(column), row.cell(column)))
                .collect(Collectors.joining(" AND "));
    }

    private String value(RowVersion row, int position, List<String> setUp) {
        Column column = layout.columns().get(position);
        byte[] field = row.cell(position);
        if (field == null || !isLong(field)) {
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
