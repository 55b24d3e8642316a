package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.RowImage;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.KeyJoin;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table in which the undo would overwrite or delete rows, and the cells that later transactions wrote in it. */
final class WatchedTable {
    /** Where the private server's triggers note what replayed statements write. */
    static final ObjectName NOTES = new ObjectName("_lifeboat_watch", "writes");
    /** How many of the undone transactions lie before the statement that runs. NULL during one of them. */
    static final String STEP = "@lifeboat_step";

    private static final String WHOLE_ROW = "*";

    private final int number;
    private final ComparedColumns layout;
    private final LoggedColumns logged;
    private final BitSet watched = new BitSet();
    /** By a row's identity, a step and the columns written. */
    private final SortedRows writes;

    private boolean mayHaveLostRows;
    private boolean hasHadDeletes;
    private boolean hidesAssignments;
    private boolean updating;
    private @Nullable String doubt;

    WatchedTable(int number, TableDelta delta, List<String> liveColumns, SortedRows writes) {
        this(number, delta.layout(), new LoggedColumns(delta, liveColumns), writes);
    }

    private WatchedTable(int number, ComparedColumns layout, LoggedColumns logged, SortedRows writes) {
        this.number = number;
        this.layout = layout;
        this.logged = logged;
        this.writes = writes;
    }

    /** The same cells, with nothing known of their writes. */
    WatchedTable afresh(SortedRows notes) {
        WatchedTable fresh = new WatchedTable(number, layout, logged, notes);
        fresh.watch(watched);
        return fresh;
    }

    ObjectName name() {
        return layout.name();
    }

    void watch(BitSet columns) {
        watched.or(columns);
    }

    /** Why some later writes are unknown, if they are. */
    Optional<String> doubt() {
        return Optional.ofNullable(doubt);
    }

    void doubt(String reason) {
        doubt = doubt == null ? reason : doubt;
    }

    /** Whether an update was logged with whole rows and no statement, which does not show all the columns that it set. */
    boolean hidesAssignments() {
        return hidesAssignments;
    }

    /** From here on, an insert may take an old row's place. */
    void noteDelete() {
        hasHadDeletes = true;
        mayHaveLostRows = true;
    }

    /** For a statement that reaches the table and is not replayed. {@code assigned} are the columns that it may set there. */
    boolean mayBeOverwrittenBy(LoggedStatement statement, Set<String> assigned) {
        BitSet columns = columnsNamed(assigned);
        Words verb = statement.words();
        return columns.intersects(watched)
                || layout.key().stream().anyMatch(columns::get)
                || verb.is("REPLACE", "LOAD")
                || (hasHadDeletes && verb.is("INSERT"));
    }

    /** {@code statement} is the one behind the rows, where the log has it. */
    void addRows(TableMap map, LogEvent event, boolean checksums, int step, Supplier<Optional<SqlText>> statement) {
        TableMap.Change change = TableMap.Change.of(event);
        // An update of a versioned table also logs the old row, as an insert.
        boolean history = layout.table().history() && updating && change == TableMap.Change.INSERT;
        updating = (updating || change == TableMap.Change.UPDATE) && !event.endsStatement();
        mayHaveLostRows |= change != TableMap.Change.INSERT;
        if (change == TableMap.Change.DELETE && !hasHadDeletes) {
            hasHadDeletes = statement
                    .get()
                    .filter(sql -> GuardedStatements.isOwn(new String(sql.bytes(), UTF_8)))
                    .isEmpty();
        }
        if (change == TableMap.Change.DELETE || history) {
            return;
        }
        BitSet stated = change == TableMap.Change.INSERT
                ? watched
                : statement.get().map(this::setBy).orElse(null);
        if (!logged.read(map, event, checksums, (before, after) -> addRow(before, after, stated, step))) {
            doubt("its logged rows cannot be read");
        }
    }

    /** What the session sets before a statement that assigns to these columns. */
    String announcement(Set<String> assigned) {
        BitSet columns = columnsNamed(assigned);
        return layout.all().stream()
                .map(column -> columns.get(column) ? "1" : "0")
                .collect(Collectors.joining("", variable() + " = '", "'"));
    }

    /** For the private server. Unlike the log, a trigger also sees an update that changes nothing. */
    List<String> createTriggers() {
        String keepsKey = layout.key().stream()
                .map(column -> " AND OLD.%1$s <=> NEW.%1$s"
                        .formatted(Sql.name(layout.columns().get(column).name())))
                .collect(Collectors.joining("", "TRUE", ""));
        return List.of(
                createTrigger("INSERT", Sql.quoted(WHOLE_ROW)),
                createTrigger("UPDATE", "IF(%s, %s, '%s')".formatted(keepsKey, variable(), WHOLE_ROW)));
    }

    /** They go along with a table that is dropped or swapped for another. */
    boolean hasTriggers(Session server) {
        return server.first(
                        "SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %s AND EVENT_OBJECT_TABLE = %s AND TRIGGER_NAME = %s"
                                .formatted(
                                        Sql.quoted(name().schema()),
                                        Sql.quoted(name().name()),
                                        Sql.quoted(triggerName("UPDATE"))))
                .isPresent();
    }

    /** Takes in what the triggers have noted. */
    void addNotes(Session server) {
        try (RowStream notes =
                server.stream("SELECT step, written, cells FROM %s WHERE number = %d".formatted(NOTES.sql(), number))) {
            while (notes.next()) {
                Row note = notes.row();
                String flags = note.text(1);
                BitSet written = new BitSet();
                layout.all()
                        .forEach(column ->
                                written.set(column, flags.equals(WHOLE_ROW) || flags.startsWith("1", column)));
                List<byte @Nullable []> identifying = new ArrayList<>();
                for (String cell : note.text(2).split(",", -1)) {
                    identifying.add(cell.equals("-") ? null : HexFormat.of().parseHex(cell));
                }
                add(identifying, written, (int) note.number(0));
            }
        }
    }

    /** The delta of one of the undone transactions, counted from 1, with the cells that were written after it. */
    TableDelta mark(TableDelta delta, int step, SortedRows marked) {
        return delta.withNotes(writes, step, marked, (row, columns) -> {
            row.written().or(BitSet.valueOf(columns));
            return row;
        });
    }

    /**
     * Shows each edit that replaces a cell which was written no later than the edit's own step. They come in the order of their keys.
     *
     * @param withOwn whether one of those writes is the edit itself, if it is an update
     */
    void findOverwriting(
            Iterable<LiveTable.Edit> edits,
            ToIntFunction<LiveTable.Edit> step,
            boolean withOwn,
            Consumer<LiveTable.Edit> found) {
        if (writes.isEmpty()) {
            return;
        }
        KeyJoin.Alongside notes = new KeyJoin.Alongside(writes);
        for (LiveTable.Edit edit : edits) {
            Reversal row = edit.row();
            boolean updates = row.intent() == UndoReport.Action.UPDATE;
            List<Integer> replaced = updates ? layout.differing(row.now(), row.wanted()) : layout.all();
            int[] times = {0};
            notes.forEachUnder(row.identity(), note -> {
                ByteBuffer fields = ByteBuffer.wrap(note);
                if (fields.getInt() <= step.applyAsInt(edit)
                        && replaced.stream().anyMatch(BitSet.valueOf(fields)::get)) {
                    times[0]++;
                }
            });
            if (times[0] > (withOwn && updates ? 1 : 0)) {
                found.accept(edit);
            }
        }
    }

    /** {@code stated} are the columns that its statement sets; null if that is not logged. */
    private void addRow(RowImage before, RowImage after, @Nullable BitSet stated, int step) {
        List<Integer> places = logged.placesIn(after).orElse(null);
        if (places == null) {
            doubt("its columns have changed places");
            return;
        }
        BitSet changed = after.writtenSince(before);
        BitSet written = stated == null ? new BitSet() : (BitSet) stated.clone();
        layout.all().stream().filter(column -> changed.get(places.get(column))).forEach(written::set);
        if (layout.key().stream().anyMatch(column -> changed.get(places.get(column)))) {
            written.or(watched);
        }
        if (!written.intersects(watched)) {
            hidesAssignments |= stated == null && watched.stream().anyMatch(column -> after.has(places.get(column)));
            return;
        }
        List<byte @Nullable []> identifying = new ArrayList<>();
        for (int column : layout.identifying()) {
            int place = places.get(column);
            RowImage image = after.has(place) ? after : before;
            byte[] stored = image.has(place) ? image.cell(place) : null;
            byte[] cell =
                    stored == null ? null : logged.cell(column).read(stored).orElse(null);
            if (!image.has(place) || (stored != null && cell == null)) {
                // While no row has gone, a new one cannot pass for an old one.
                if (mayHaveLostRows) {
                    doubt("the log does not tell its rows apart by "
                            + layout.columns().get(column).name());
                }
                return;
            }
            identifying.add(cell);
        }
        add(identifying, written, step);
    }

    private void add(List<byte @Nullable []> identifying, BitSet written, int step) {
        if (written.intersects(watched)) {
            writes.add(layout.identity(identifying), Bytes.concat(Ints.toByteArray(step), written.toByteArray()));
        }
    }

    private BitSet setBy(SqlText statement) {
        if (!statement.words().contains(name().name().toLowerCase(Locale.ROOT))) {
            return new BitSet(); // The rows are a trigger's.
        }
        return new Words(statement.bytes(), statement.dialect()).is("REPLACE")
                ? watched
                : columnsNamed(statement.assignedNames());
    }

    private BitSet columnsNamed(Set<String> names) {
        BitSet columns = new BitSet();
        layout.all()
                .forEach(column -> columns.set(
                        column,
                        names.contains(layout.columns().get(column).name().toLowerCase(Locale.ROOT))));
        return columns;
    }

    private String createTrigger(String event, String written) {
        String identifying = layout.identifying().stream()
                .map(layout.columns()::get)
                .map(column ->
                        RowFormat.select(column).replace(Sql.name(column.name()), "NEW." + Sql.name(column.name())))
                .map(", IFNULL(HEX(CAST(%s AS BINARY)), '-')"::formatted)
                .collect(Collectors.joining("", "CONCAT_WS(',', NULL", ")"));
        return "CREATE TRIGGER %s AFTER %s ON %s FOR EACH ROW IF %s IS NOT NULL THEN INSERT INTO %s (number, step, written, cells) VALUES (%d, %s, %s, %s); END IF"
                .formatted(
                        Sql.name(name().schema(), triggerName(event)),
                        event,
                        name().sql(),
                        STEP,
                        NOTES.sql(),
                        number,
                        STEP,
                        written,
                        identifying);
    }

    /** Readers of definitions pass over names that begin like this. */
    private String triggerName(String event) {
        return NOTES.schema() + "_" + event + "_" + number;
    }

    private String variable() {
        return "@lifeboat_written_" + number;
    }
}
