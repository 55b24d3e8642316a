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
import dev.lifeboat.core.server.StatementRouting;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One connection's share of the work: it copies ranges of tables until none is left. */
final class TableReader {
    /** Going back to this keeps the snapshot, and releases the metadata locks taken since. */
    private static final String SAVEPOINT = "lifeboat";

    /** A reader without work uses its connection this often, so that no timeout or firewall ends it. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(5);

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
        try {
            if (!shared.keepLocks()) {
                session.execute("SAVEPOINT " + SAVEPOINT);
            }
            while (!shared.queue().isFinished()) {
                shared.queue().take(KEEP_ALIVE).ifPresent(this::perform);
                session.execute(shared.keepLocks() ? "DO 0" : "ROLLBACK TO SAVEPOINT " + SAVEPOINT);
                if (!session.inTransaction()) {
                    throw Failure.failed(
                            Subject.SERVER,
                            "The server ended the snapshot's transaction.",
                            "Look in its error log, then run the backup again.");
                }
            }
            session.execute("ROLLBACK");
        } catch (SqlError e) {
            // No new connection can join the snapshot, so the others have to do.
            if (!e.connectionLost() || !shared.queue().loseReader()) {
                throw e;
            }
            session.abort();
        }
    }

    private void perform(CopyQueue.Work work) {
        TableCopy table = work.table();
        Ranges.Range range = work.range();
        try {
            range = range == null ? claimRange(table) : range;
            copy(table, range);
        } catch (SqlError e) {
            if (e.connectionLost()) {
                shared.queue().add(new CopyQueue.Work(table, range));
                throw e;
            }
            UnreadableObjects.requireOwnFault("table " + table.source().name(), e);
            if (table.abandon()) {
                UnreadableObjects.omit("table " + table.source().name(), e, job);
                report(table, Step.FAILED, 0);
            }
        } finally {
            current = null;
            shared.queue().putDown();
        }
    }

    private Ranges.Range claimRange(TableCopy table) {
        TableToDump source = table.source();
        if (!table.isDefined()) {
            table.define(TableDefinition.read(session, source.table(), shared.members(), job));
            report(table, Step.ROWS, 0);
        }
        current = source.name();
        boolean read = source.hasRowsToRead() && !shared.snapshot().frozen().containsKey(source.name());
        Ranges.Range range = read ? table.ranges().next(session) : new Ranges.Range(0, "", true);
        if (!range.last()) {
            shared.queue().add(new CopyQueue.Work(table, null));
        }
        return range;
    }

    /** A reader that was lost may have got as far as the last checks of the table. */
    private void copy(TableCopy table, Ranges.Range range) {
        current = table.source().name();
        Snapshot.Frozen frozen = shared.snapshot().frozen().get(table.source().name());
        if (!table.hasEnded(range)) {
            read(table, range, frozen);
        }
        if (table.wasCompletedBy(range)) {
            finish(table, frozen != null);
        }
    }

    private void read(TableCopy table, Ranges.Range range, Snapshot.@Nullable Frozen frozen) {
        TableToDump source = table.source();
        try (ChunkSink.Writer chunks = shared.sink().open(table::nextPath)) {
            CountingSink sink = new CountingSink(table, chunks);
            long inexact = 0;
            RowDigest computed = RowDigest.EMPTY;
            try {
                if (frozen != null) {
                    inexact = frozen.inexactRows();
                    computed = frozen.computed();
                    if (frozen.digest().rows() > 0) {
                        sink.accept(frozen.text().toByteArray(), frozen.text().size(), frozen.digest());
                    }
                } else if (source.hasRowsToRead()) {
                    inexact = scanner.scan(source.table(), range.from(), sink);
                    requireSnapshot(source);
                    computed = Computed.read(scanner, source, range.from());
                }
            } catch (SqlError e) {
                table.count(-sink.rows);
                job.addWork(sink.rows);
                throw e;
            }
            table.endRange(range, chunks.finish(), inexact, computed);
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
        if (source.hasRowsToRead() && !table.transactional() && !frozen && !isUntouched(table)) {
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
        if (source.historyLost() && source.hasRowsToRead()) {
            job.omit(
                    object,
                    "Saved without its history, which is kept by transaction id and cannot be loaded anywhere.");
        }
        copy.cuts().ifPresent(shared.sink()::wasCut);
        job.addWork(rows - source.estimatedRows());
        job.advance(0, 1);
        report(copy, Step.DONE, 0);
    }

    /** Whichever server sent the rows has said with the last of them whether it is in a transaction. */
    private void requireSnapshot(TableToDump source) {
        if (!session.inTransaction()) {
            throw Failure.failed(
                    Subject.SERVER,
                    "The rows of %s did not come from the snapshot. A proxy may have sent the query to another server."
                            .formatted(source.name()),
                    StatementRouting.REMEDY);
        }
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

    /** Passes the rows of one range on, and reports them as progress. */
    private final class CountingSink implements RowScanner.PartSink {
        private final TableCopy table;
        private final ChunkSink.Writer chunks;
        private long rows;

        CountingSink(TableCopy table, ChunkSink.Writer chunks) {
            this.table = table;
            this.chunks = chunks;
        }

        @Override
        public void accept(byte[] text, int length, RowDigest digest) {
            chunks.accept(text, length, digest);
            rows += digest.rows();
            job.advance(length, digest.rows());
            report(table, Step.ROWS, digest.rows());
        }

        @Override
        public void acceptPart(byte[] text, int length) {
            chunks.acceptPart(text, length);
            job.advance(length, 0);
        }

        @Override
        public void atCutPoint() {
            chunks.atCutPoint();
        }
    }
}
