package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.binlog.archive.UnarchivedLog;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the writes that came after the plan had read the log, and before the undo's own statement for their row. That
 * statement's guard stops it unless they left the accident's value. Once a batch holds its rows' locks, the end of the log
 * parts the writes that it overwrote from those that will overwrite it.
 */
final class ConcurrentWrites {
    private final LaterWrites laterWrites;
    private final Server live;
    private final Job job;
    /** The end of the log at each batch. */
    private final List<Position> ends = new ArrayList<>();
    /** By an edit's number, its batch's place in {@link #ends}; -1 if it has none. */
    private final Map<LiveTable, int[]> batches = new LinkedHashMap<>();

    private UnarchivedLog.@Nullable Head start;
    private @Nullable SqlError unreadable;

    ConcurrentWrites(LaterWrites laterWrites, Server live, Job job) {
        this.laterWrites = laterWrites;
        this.live = live;
        this.job = job;
    }

    /** Before the plan's last look at the log. */
    void begin() {
        try (Session session = live.open()) {
            start = UnarchivedLog.head(session).orElse(null);
        } catch (SqlError e) {
            unreadable = e;
        }
    }

    /** Between a batch's statements and its commit. */
    void noteUncommitted(UndoPlan.Batch batch, Session session) {
        if (batch.action() == UndoReport.Action.INSERT) {
            return;
        }
        int[] places = batches.computeIfAbsent(
                batch.table(),
                table -> IntStream.generate(() -> -1).limit(table.numbers()).toArray());
        if (start != null) {
            batch.edits().forEach(edit -> places[edit.number()] = ends.size());
            ends.add(UnarchivedLog.head(session).orElseThrow().position());
        }
    }

    /** Shows the edits that were made over such a write. {@code session} has made them. */
    void findOverwriting(Session session, BiConsumer<LiveTable, LiveTable.Edit> found) {
        Set<ObjectName> names = batches.keySet().stream().map(LiveTable::name).collect(Collectors.toSet());
        OthersEvents others = new OthersEvents(session.number("SELECT @@pseudo_thread_id"));
        Map<ObjectName, WatchedTable> watched = laterWrites.followAgain(names, events -> {
            if (unreadable != null) {
                throw unreadable.failure("read the server's log");
            }
            if (start != null && !ends.isEmpty()) {
                job.phase("Looking for writes made meanwhile", 0);
                UnarchivedLog.read(
                        live,
                        start,
                        ends.get(ends.size() - 1),
                        (event, checksums, end) -> others.pass(event, checksums, end, events),
                        job);
            }
        });
        batches.forEach((table, places) -> {
            WatchedTable writes = watched.get(table.name());
            if (writes != null) {
                writes.findOverwriting(
                        Iterables.filter(table.edits(), edit -> !table.blocked.get(edit.number())),
                        edit -> places[edit.number()],
                        // Without transactions, the undo's own rows are logged before their batch ends.
                        !table.definition.transactional() && others.sawUnknownAuthor,
                        edit -> found.accept(table, edit));
            }
        });
    }

    /** Leaves out the undo's own. MySQL logs the connection that wrote some rows, and MariaDB by default their statement. */
    private final class OthersEvents {
        private final long ownThread;
        private ReturnedRows.Author author = ReturnedRows.Author.UNKNOWN;
        private boolean sawUnknownAuthor;
        private int batch;

        OthersEvents(long ownThread) {
            this.ownThread = ownThread;
        }

        void pass(LogEvent event, boolean checksums, Position end, LaterWrites.LiveEvents events) {
            if (event.beginsTransaction()) {
                author = ReturnedRows.Author.UNKNOWN;
            } else if (event.isStatement()) {
                author = event.threadId() == ownThread ? ReturnedRows.Author.UNDO : ReturnedRows.Author.OTHER;
            } else {
                author =
                        event.annotation(checksums).map(ReturnedRows.Author::of).orElse(author);
            }
            sawUnknownAuthor |= event.isRows() && author == ReturnedRows.Author.UNKNOWN;
            while (batch < ends.size() && ends.get(batch).compareTo(end) < 0) {
                batch++;
            }
            if (author != ReturnedRows.Author.UNDO) {
                events.add(event, checksums, batch);
            }
        }
    }
}
