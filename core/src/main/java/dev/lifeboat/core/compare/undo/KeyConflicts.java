package dev.lifeboat.core.compare.undo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.compare.Fields;
import dev.lifeboat.core.compare.RowVersion;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the edits that later writes have made impossible: a row whose parent is gone, a parent that has new children, and
 * a value of a unique key that is taken, and half of a changed key. Each edit's part in each key is a link. Sorted by key and value, the links show
 * what the live rows and the other edits provide. An edit that is blocked provides nothing, which may block more.
 */
final class KeyConflicts {
    private static final int VALUES_A_QUERY = 200;

    /** What an edit does with a value. Those that provide sort before those that ask. */
    private enum Role {
        /** A row belongs to this group of {@link RekeyedRows}. */
        BINDS,
        /** A parent row gets it. */
        GIVES,
        /** A child stops referring to it, or a row stops holding it in a unique key. */
        RELEASES,
        /** A child refers to it. The live count is of parents. */
        NEEDS,
        /** A parent loses it, or a row takes it in a unique key. The live count is of the rows in the way. */
        CLAIMS,
        /** A row stays if any of its group does. */
        FOLLOWS
    }

    private static final List<Role> ROLES = List.of(Role.values());

    /** Where the live count comes from. */
    private record Lookup(ObjectName table, List<String> columns) {}

    private final List<LiveTable> tables;
    private final Session live;
    private final SortedRows links;
    private final UndoTally tally;
    private final Job job;
    /** By the number of a key, why an edit that claims or needs one of its values is blocked. */
    private final List<Map<Role, String>> reasons = new ArrayList<>();
    /** They have the first numbers. */
    private final List<ForeignKey> foreignKeys;

    private final Set<ForeignKey> unguarded = new LinkedHashSet<>();
    /** What is blocked and not yet named, by reason. */
    private final Map<String, Map<LiveTable, BitSet>> unnamed = new TreeMap<>();
    /** As the last sweep found them. */
    private final Map<LiveTable, UpdateOrder> orders = new HashMap<>();

    /** Blocks the edits that cannot be made, names them, and orders the others. {@code live} is not used afterwards. */
    KeyConflicts(
            List<LiveTable> tables, List<ForeignKey> keys, Session live, SortedRows links, UndoTally tally, Job job) {
        this.tables = tables;
        this.foreignKeys = keys;
        this.live = live;
        this.links = links;
        this.tally = tally;
        this.job = job;
        keys.forEach(this::link);
        tables.forEach(this::linkUniqueKeys);
        tables.forEach(this::linkRekeyedRows);
        spread();
        orders.forEach(this::order);
        if (!unnamed.isEmpty()) {
            spread();
        }
    }

    /** Blocks and names whatever depends on the edits that are blocked by now. */
    void spread() {
        boolean more = true;
        while (more) {
            more = sweep();
        }
        unnamed.forEach((reason, byTable) -> byTable.forEach((table, numbers) -> {
            for (LiveTable.Edit edit : table.edits()) {
                if (numbers.get(edit.number())) {
                    tally.conflict(edit.row(), reason);
                }
            }
        }));
        unnamed.clear();
    }

    /** The foreign keys that some edit's statement cannot check. */
    Set<ForeignKey> unguarded() {
        return unguarded;
    }

    private void order(LiveTable table, UpdateOrder order) {
        int[] turns = order.turns(table.numbers());
        IntStream.range(0, turns.length)
                .filter(edit -> turns[edit] == UpdateOrder.NEVER)
                .forEach(edit ->
                        block(table, edit, "rows have exchanged unique values, so none of them can go back first"));
        table.orderUpdates(turns);
    }

    private void linkRekeyedRows(LiveTable table) {
        if (!table.rekeyed.any()) {
            return;
        }
        int number = reasons.size();
        reasons.add(
                Map.of(
                        Role.FOLLOWS,
                        "the transaction changed it to or from another row, which was changed or deleted since, or has to stay"));
        for (LiveTable.Edit edit : Iterables.concat(table.edits(), table.staying())) {
            for (byte[] group : table.rekeyed.groupsOf(edit.row())) {
                add(number, Collections.singletonList(group), Role.BINDS, table, edit, 0);
                add(number, Collections.singletonList(group), Role.FOLLOWS, table, edit, 0);
            }
        }
    }

    private void add(
            int key, List<byte @Nullable []> value, Role role, LiveTable table, LiveTable.Edit edit, long count) {
        int place = tables.indexOf(table);
        links.add(
                Bytes.concat(Ints.toByteArray(key), Fields.pack(value), new byte[] {(byte) ROLES.indexOf(role)}),
                ByteBuffer.allocate(3 * Integer.BYTES + Long.BYTES)
                        .putInt(place)
                        .putInt(edit.number())
                        .putInt(UndoPlan.phase(place, edit.row().intent()))
                        .putLong(count)
                        .array());
    }

    private void link(ForeignKey key) {
        int number = reasons.size();
        reasons.add(Map.of(
                Role.NEEDS,
                "its parent in %s is gone".formatted(key.parent()),
                Role.CLAIMS,
                "rows of %s refer to it".formatted(key.child())));
        for (LiveTable table : tables) {
            if (table.name().equals(key.child())) {
                link(number, table, key.columns(), true, Role.NEEDS, new Lookup(key.parent(), key.parentColumns()));
                link(number, table, key.columns(), false, Role.RELEASES, null);
            }
            if (table.name().equals(key.parent())) {
                link(number, table, key.parentColumns(), true, Role.GIVES, null);
                link(number, table, key.parentColumns(), false, Role.CLAIMS, new Lookup(key.child(), key.columns()));
            }
        }
    }

    /** A key over prefixes or expressions is left to the server, which refuses a duplicate when the undo is applied. */
    private void linkUniqueKeys(LiveTable table) {
        List<TablePart.Index> indexes = CreateTable.parse(
                        SqlText.of(table.definition.create().bytes(), Dialect.DEFAULT))
                .map(CreateTable::indexes)
                .orElse(List.of());
        for (TablePart.Index index : indexes) {
            // The rows were matched by the bytes of the primary key, and a collation may take other bytes for the same.
            boolean matchedAlready = index.kind() == TablePart.Index.Kind.PRIMARY
                    && table.layout.hasKey()
                    && table.layout.key().stream()
                            .allMatch(
                                    column -> table.layout.columns().get(column).collation() == null);
            boolean unique =
                    index.kind() == TablePart.Index.Kind.UNIQUE || index.kind() == TablePart.Index.Kind.PRIMARY;
            if (table.exists && unique && index.wholeColumns() && !matchedAlready) {
                int number = reasons.size();
                reasons.add(Map.of(
                        Role.CLAIMS,
                        "another row has taken its %s since".formatted(String.join(", ", index.columns()))));
                link(number, table, index.columns(), true, Role.CLAIMS, new Lookup(table.name(), index.columns()));
                link(number, table, index.columns(), false, Role.RELEASES, null);
            }
        }
    }

    /** The cells that an edit gives these columns or takes from them, unless it leaves them alone or one is NULL. */
    static Optional<List<byte @Nullable []>> moved(Reversal row, List<Integer> columns, boolean arriving) {
        RowVersion version = arriving ? row.wanted() : row.now();
        RowVersion other = arriving ? row.now() : row.wanted();
        boolean moves = version.copies() > other.copies()
                || (version.copies() == other.copies()
                        && !columns.stream().allMatch(column -> version.agreesIn(column, other)));
        return moves
                ? Optional.of(Fields.pick(version.fields(), columns)).filter(cells -> !cells.contains(null))
                : Optional.empty();
    }

    private record Value(LiveTable.Edit edit, List<byte @Nullable []> cells) {}

    private void link(
            int key, LiveTable table, List<String> names, boolean arriving, Role role, @Nullable Lookup lookup) {
        List<Integer> columns = table.layout.positions(names).orElse(null);
        if (columns == null) {
            return;
        }
        boolean moves = table.actions().contains(UndoReport.Action.UPDATE)
                || table.actions().contains(arriving ? UndoReport.Action.INSERT : UndoReport.Action.DELETE);
        Iterable<LiveTable.Edit> edits =
                Iterables.concat(moves ? table.edits() : List.of(), role == Role.GIVES ? table.staying() : List.of());
        List<Column> types = columns.stream().map(table.layout.columns()::get).toList();
        Lookup counted = lookup != null && Target.exists(live, lookup.table()) ? lookup : null;
        Iterable<Value> values = Iterables.concat(Iterables.transform(
                edits,
                edit -> moved(edit.row(), columns, arriving)
                        .map(cells -> List.of(new Value(edit, cells)))
                        .orElse(List.of())));
        for (List<Value> some : Iterables.partition(values, VALUES_A_QUERY)) {
            List<Row> answers = counted != null || types.stream().anyMatch(KeyConflicts::isText)
                    ? ask(some, types, counted, role)
                    : List.of();
            for (int i = 0; i < some.size(); i++) {
                Value value = some.get(i);
                List<byte @Nullable []> identity = new ArrayList<>(value.cells());
                for (int column = 0; column < types.size(); column++) {
                    if (isText(types.get(column))) {
                        identity.set(column, answers.get(i).bytesOrNull(2 + column));
                    }
                }
                long count = counted != null
                        ? answers.get(i).number(1)
                        : lookup == null ? value.edit().row().rows() : 0;
                add(key, identity, role, table, value.edit(), count);
            }
            job.advance(0, some.size());
        }
    }

    /** For each value: its place, the live count, and for each text what its collation compares. */
    private List<Row> ask(List<Value> values, List<Column> types, @Nullable Lookup lookup, Role role) {
        StringJoiner query = new StringJoiner(" UNION ALL ", "", " ORDER BY 1");
        for (int i = 0; i < values.size(); i++) {
            List<byte @Nullable []> cells = values.get(i).cells();
            StringJoiner select = new StringJoiner(", ", "SELECT " + i + ", ", "");
            select.add(
                    lookup == null
                            ? "0"
                            : (role == Role.NEEDS ? "EXISTS (SELECT 1" : "(SELECT COUNT(*)") + " FROM "
                                    + lookup.table().sql() + " WHERE " + CellSql.matches(lookup.columns(), types, cells)
                                    + ")");
            for (int column = 0; column < types.size(); column++) {
                select.add(
                        isText(types.get(column))
                                ? "SHA2(WEIGHT_STRING(RTRIM(" + CellSql.comparable(types.get(column), cells.get(column))
                                        + ")), 224)"
                                : "NULL");
            }
            query.add(select.toString());
        }
        return live.query(query.toString());
    }

    /** Returns whether it blocked any more. */
    private boolean sweep() {
        orders.clear();
        boolean more = false;
        Provision value = new Provision(new byte[0]);
        for (SortedRows.Entry link : links) {
            int end = link.key.length - 1;
            if (!Arrays.equals(link.key, 0, end, value.key, 0, value.key.length)) {
                value = new Provision(Arrays.copyOf(link.key, end));
            }
            ByteBuffer fields = ByteBuffer.wrap(link.value);
            LiveTable table = tables.get(fields.getInt());
            int edit = fields.getInt();
            int phase = fields.getInt();
            long count = fields.getLong();
            int key = Ints.fromByteArray(link.key);
            Role role = ROLES.get(link.key[end]);
            if (edit == LiveTable.Edit.NEVER || table.blocked.get(edit)) {
                value.withheld |= role == Role.GIVES || role == Role.BINDS;
            } else if (role == Role.GIVES || role == Role.RELEASES) {
                value.add(role, count, edit, phase);
            } else if (value.rulesOut(role, count)) {
                block(table, edit, requireNonNull(reasons.get(key).get(role)));
                more = true;
            } else if (value.helps(role, count) && value.lastPhase >= phase) {
                awaitHelp(key, table, edit, value.lastEdit);
            }
        }
        return more;
    }

    /** What the edits do for one value of one key. */
    private static final class Provision {
        final byte[] key;
        long given;
        long released;
        /** A parent that stays away leaves its children none, even if a stranger now has its value. */
        boolean withheld;

        int lastPhase = Integer.MIN_VALUE;
        int lastEdit;

        Provision(byte[] key) {
            this.key = key;
        }

        void add(Role role, long count, int edit, int phase) {
            given += role == Role.GIVES ? count : 0;
            released += role == Role.RELEASES ? count : 0;
            if (phase > lastPhase) {
                lastPhase = phase;
                lastEdit = edit;
            }
        }

        /** Whether an edit rests on what other edits do, given the live count. */
        boolean helps(Role role, long count) {
            return role == Role.NEEDS ? count == 0 || given > 0 || withheld : role == Role.CLAIMS && count > 0;
        }

        boolean rulesOut(Role role, long count) {
            return role == Role.FOLLOWS
                    ? withheld
                    : helps(role, count) && given == 0 && (role == Role.NEEDS || count > released);
        }
    }

    /** For an edit whose helper is not in an earlier phase. Under a unique key, that makes both of them updates. */
    private void awaitHelp(int key, LiveTable table, int edit, int helper) {
        if (key < foreignKeys.size()) {
            ForeignKey foreign = foreignKeys.get(key);
            unguarded.add(foreign);
            if (!foreign.child().equals(foreign.parent())) {
                table.dependent.set(edit);
            }
        } else if (helper != edit) {
            orders.computeIfAbsent(table, unused -> new UpdateOrder()).add(helper, edit);
        }
    }

    private void block(LiveTable table, int edit, String reason) {
        table.blocked.set(edit);
        unnamed.computeIfAbsent(reason, unused -> new LinkedHashMap<>())
                .computeIfAbsent(table, unused -> new BitSet())
                .set(edit);
    }

    private static boolean isText(Column column) {
        return column.collation() != null && !CellSql.isNumbered(column);
    }
}
