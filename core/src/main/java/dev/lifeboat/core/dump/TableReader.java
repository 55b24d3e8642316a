package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Event.TableProgress.Step;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One connection's share of the work: it copies ranges of tables until none is left. */
final class TableReader {
    /** Going back to this keeps the snapshot, and releases the metadata locks taken since. */
    private static final String SAVEPOINT = "lifeboat";

    private final Session session;
    private final Shared shared;
    private final Job job;
    private final RowScanner scanner;
    private volatile @Nullable ObjectName current;

    /**
     * What all readers of a backup have in common.
     *
     * @param quietSince by the server's clock, a second that ended before the snapshot
     * @param keepLocks whether a reader keeps its metadata lock on a table that it has finished
     */
    record Shared(
            Snapshot snapshot,
            CopyQueue queue,
            ChunkSink sink,
            EnumMembers members,
            String quietSince,
            boolean keepLocks) {}

    TableReader(Session session, Shared shared, Job job) {
        this.session = session;
        this.shared = shared;
        this.job = job;
        this.scanner = new RowScanner(session, shared.sink().chunkSize());
    }

    /** The table on which this reader has, or is about to have, a metadata lock. */
    Optional<ObjectName> current() {
        return Optional.ofNullable(current);
    }

    void run() throws InterruptedException {
        if (!shared.keepLocks()) {
            session.execute("SAVEPOINT " + SAVEPOINT);
        }
        for (TableCopy table = shared.queue().take();
                table != null;
                table = shared.queue().take()) {
            try {
                Ranges.Range range = claimRange(table);
                copy(table, range);
            } catch (SqlError e) {
                UnreadableObjects.requireOwnFault("table " + table.source().name(), e);
                if (table.abandon()) {
                    UnreadableObjects.omit("table " + table.source().name(), e, job);
                    report(table, Step.FAILED, 0);
                }
            }
            current = null;
            session.execute(shared.keepLocks() ? "DO 0" : "ROLLBACK TO SAVEPOINT " + SAVEPOINT);
            if (!session.inTransaction()) {
                throw Failure.failed(
                        Subject.SERVER,
                        "The server ended the snapshot's transaction.",
                        "Look in its error log, then run the backup again.");
            }
        }
        session.execute("ROLLBACK");
    }

    private Ranges.Range claimRange(TableCopy table) {
        TableToDump source = table.source();
        boolean hasMore = false;
        try {
            if (!table.isDefined()) {
                table.define(TableDefinition.read(session, source.table(), shared.members(), job));
                report(table, Step.ROWS, 0);
            }
            current = source.name();
            boolean read =
                    source.table().holdsRows() && !shared.snapshot().frozen().containsKey(source.name());
            Ranges.Range range = read ? table.ranges().next(session) : new Ranges.Range(0, "", true);
            hasMore = !range.last();
            return range;
        } finally {
            shared.queue().giveBack(table, hasMore);
        }
    }

    private void copy(TableCopy table, Ranges.Range range) {
        TableToDump source = table.source();
        Snapshot.Frozen frozen = shared.snapshot().frozen().get(source.name());
        boolean complete;
        try (ChunkSink.Writer chunks = shared.sink().open(table::nextPath)) {
            RowScanner.Sink sink = (text, length, digest) -> {
                chunks.accept(text, length, digest);
                job.advance(length, digest.rows());
                report(table, Step.ROWS, digest.rows());
            };
            long inexact = 0;
            RowDigest computed = RowDigest.EMPTY;
            if (frozen != null) {
                inexact = frozen.inexactRows();
                computed = frozen.computed();
                if (frozen.digest().rows() > 0) {
                    sink.accept(frozen.text().toByteArray(), frozen.text().size(), frozen.digest());
                }
            } else if (source.table().holdsRows()) {
                inexact = scanner.scan(source.table(), range.from(), sink);
                computed = Computed.read(scanner, source, range.from());
            }
            complete = table.endRange(range, chunks.finish(), inexact, computed);
        }
        if (complete) {
            finish(table, frozen != null);
        }
    }

    private void finish(TableCopy copy, boolean frozen) {
        TableToDump source = copy.source();
        Table table = source.table();
        String object = "table " + table.name();
        long rows = copy.count(0);
        if (table.transactional() && copy.ranges().dependsOnCollation()) {
            requireCount(table, rows);
        }
        if (table.holdsRows() && !table.transactional() && !frozen && !isUntouched(table)) {
            copy.markOutsideSnapshot();
            job.omit(
                    object,
                    "Saved, but outside the snapshot: %s has no transactions, so its rows may be of a later moment."
                            .formatted(table.engine()));
        }
        if (copy.inexactRows() > 0) {
            job.omit(
                    object,
                    ("Saved, but the JSON of %s may not come back exactly. JSON text cannot carry a DECIMAL, a time, a"
                                    + " binary string or whether an integer is UNSIGNED, and the server may misread the last digit of a double.")
                            .formatted(Units.count(copy.inexactRows(), "row")));
        }
        if (source.historyLost()) {
            job.omit(
                    object,
                    "Saved without its history, which is kept by transaction id and cannot be loaded anywhere.");
        }
        job.addWork(rows - source.estimatedRows());
        job.advance(0, 1);
        report(copy, Step.DONE, 0);
    }

    private void requireCount(Table table, long rows) {
        long actual =
                session.number("SELECT COUNT(*) FROM " + RowFormat.of(table).source(table.name()));
        if (actual != rows) {
            throw Failure.failed(
                    Subject.SERVER,
                    "Table %s has %s, but reading it by ranges of its key gave %,d."
                            .formatted(table.name(), Units.count(actual, "row"), rows),
                    "Run CHECK TABLE on it. With %s 1, tables are read in one piece.".formatted(Option.THREADS));
        }
    }

    /** MyISAM writes straight to its data file, so the time of that file shows whether anything has changed. */
    private boolean isUntouched(Table table) {
        return table.engine().equalsIgnoreCase("MyISAM")
                && session.column(
                                "SELECT UPDATE_TIME <= %s FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                                        .formatted(
                                                Sql.quoted(shared.quietSince()),
                                                Sql.quoted(table.name().schema()),
                                                Sql.quoted(table.name().name())))
                        .equals(List.of("1"));
    }

    private void report(TableCopy table, Step step, long moreRows) {
        long rows = table.count(moreRows);
        long total = step == Step.DONE ? rows : Math.max(rows, table.source().estimatedRows());
        job.emit(new Event.TableProgress(table.source().name().toString(), step, rows, total));
    }
}
