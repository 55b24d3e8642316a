package dev.lifeboat.core.load.table;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.AttemptContext;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.journal.ServerJournal;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.rows.Versioning;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.TablePart;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** The steps of one table: create it, load each batch in a transaction that records itself, build its indexes. */
public final class TableLoader implements LoadScheduler.Steps {

    private static final String UNCREATABLE =
            "Remove that obstacle, or leave the table out with %s.".formatted(Option.EXCLUDE);

    private final AttemptContext run;
    private final Job job;
    private final TableCreator creator;
    private final IndexProgress indexProgress;
    private final Queue<Failure> failures = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean proxyRefusesLoadData = new AtomicBoolean();

    public TableLoader(AttemptContext run) {
        this.run = run;
        this.job = run.job();
        this.creator = new TableCreator(run);
        this.indexProgress = new IndexProgress(job);
    }

    /** The tables that failed while the others went on. */
    public List<Failure> failures() {
        return List.copyOf(failures);
    }

    /** Decides what is added after the rows, and counts that into the job's work. */
    void prepare(TableTask table) {
        creator.prepare(table);

        if (run.knowsSize()) {
            table.indexWork = table.indexProgress() + TableTask.FIXED_WORK;
            job.addWork(table.indexWork);
        }
        table.report(Event.TableProgress.Step.WAITING, job);
    }

    /** Refuses if the table could not be created, while the one that it replaces is still there. */
    void rehearse(TargetConnection connection, TableTask table) {
        TableDdl ddl = table.ddl;
        if (ddl == null) {
            return;
        }
        try {
            connection.retry(
                    "try the definition of " + table.name,
                    table.ddlSession(),
                    (session, inDoubt) -> TableCreator.rehearse(session, table.name, ddl));
        } catch (SqlError e) {
            if (e.connectionLost() || e.lockConflict()) {
                throw e.failure("try the definition of " + table.described());
            }
            // Dropping the old table makes room, and a grant on its name alone does not cover the trial's.
            if (!e.denied() && !ServerErrors.endsRestore(e)) {
                throw Failure.refused(
                        Subject.SERVER,
                        "%s was not dropped, since its replacement cannot be created: %s"
                                .formatted(table.described(), e.words()),
                        UNCREATABLE);
            }
        }
    }

    @Override
    public void create(TargetConnection connection, TableTask table) {
        if (table.abandoned) {
            return;
        }
        try {
            connection.retry(
                    "create " + table.name,
                    table.ddlSession(),
                    (session, inDoubt) -> creator.create(session, table, inDoubt));
            if (table.guarded && !table.past.has(JournalEntry.SETTLED)) {
                run.guards().raise(connection, table, job);
            }
            table.report(Event.TableProgress.Step.ROWS, job);
        } catch (SqlError e) {
            if (run.stopsAtFirstError() || table.ddl == null || ServerErrors.endsRestore(e)) {
                throw e.failure("create " + table.described());
            }
            if (table.placement == TableTask.Placement.SHADOW) {
                throw Failure.failed(
                                Subject.SERVER,
                                e.failure("create " + table.described()).problem(),
                                UNCREATABLE)
                        .because(e);
            }
            table.abandoned = true;
            table.report(Event.TableProgress.Step.FAILED, job);
            job.omit(table.name.toString(), "the table could not be created: " + e.words());
        }
    }

    @Override
    public void skip(TableTask table, Batch batch) {
        table.bytes.addAndGet(batch.bytes());
        job.advance(0, batch.bytes());
    }

    @Override
    public void load(TargetConnection connection, TableTask table, int number, Batch batch, Batch.Rows rows) {
        if (table.abandoned) {
            skip(table, batch);
            return;
        }
        String action = "load %s into %s".formatted(batch.name(), table.name);
        long started = System.nanoTime();
        Optional.ofNullable(table.reload).ifPresent(reload -> reload.note(batch));
        try {
            Iterator<Batch.Rows> parts = batch.bytes() > run.splitAt()
                    ? rows.split(run.splitAt())
                    : List.of(rows).iterator();
            int loadedBefore = table.past.parts(number).size();
            for (int part = 0; parts.hasNext(); part++) {
                Batch.Rows next = parts.next();
                JournalEntry mark =
                        new JournalEntry(table.item, number, part, 0, parts.hasNext() ? "" : JournalEntry.DONE);
                if (part >= loadedBefore) {
                    connection.retry(
                            action, batch.session(), (session, inDoubt) -> commit(session, table, next, mark, inDoubt));
                }
            }
        } catch (SqlError e) {
            fail(table, e, explain(e, action));
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.FAILED || run.stopsAtFirstError()) {
                throw e;
            }
            fail(table, e, new Failure(e.kind(), "Could not %s: %s".formatted(action, e.problem()), e.remedy(), e));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        table.bytes.addAndGet(batch.bytes());
        indexProgress.loaded(batch.bytes(), System.nanoTime() - started);
        job.advance(batch.bytes());
        if (!table.abandoned) {
            table.report(Event.TableProgress.Step.ROWS, job);
        }
    }

    @Override
    public void finish(TargetConnection connection, TableTask table) {
        table.past.omissions().forEach(job::emit);
        boolean versioned = table.ddl != null && table.ddl.isVersioned();
        // The plan has named the history that such a server cannot load.
        long expected = versioned && !run.target().version().has(Capability.INSERTS_HISTORY)
                ? SourceTable.UNKNOWN
                : table.source.rows();
        if (!table.abandoned && expected != SourceTable.UNKNOWN && expected != table.rows.get()) {
            Failure wrong = Failure.failed(
                    Subject.SERVER,
                    "%s got %s, but the source has %,d."
                            .formatted(table.name, Units.count(table.rows.get(), "row"), expected),
                    "Check the source for missing or repeated parts.");
            fail(table, wrong, wrong);
        }
        Reload reload = table.reload;
        if (!table.abandoned) {
            if (reload == null
                    && !table.exact
                    && !table.past.has(JournalEntry.LOADED)
                    && !table.past.has(JournalEntry.SETTLED)) {
                recordLoaded(connection.session(), table);
            }
            buildIndexes(connection, table);
            if (reload != null && !table.abandoned) {
                finishReload(connection, table, reload);
            }
        }
        if (!table.abandoned) {
            if (versioned && run.stopsAtFirstError()) {
                nameRowsThatEnded(connection, table);
            }
            // InnoDB samples small tables by itself, soon enough.
            if (table.ddl != null && !TableCreator.isSmall(table.source) && !table.past.has(JournalEntry.SETTLED)) {
                connection.retry("analyze " + table.name, (session, inDoubt) -> analyze(session, table));
            }
            table.report(Event.TableProgress.Step.DONE, job);
        }
        indexProgress.ended(table);
    }

    @Override
    public void tick() {
        indexProgress.tick();
    }

    private void commit(Session session, TableTask table, Batch.Rows rows, JournalEntry mark, boolean inDoubt)
            throws IOException {
        if (inDoubt) {
            if (!table.exact || !(run.journal() instanceof ServerJournal journal)) {
                throw Failure.unreachable(
                        Subject.SERVER,
                        "Lost the connection while loading %s.".formatted(table.name),
                        "Check the network and the server's error log.");
            }
            Optional<JournalEntry> committed = journal.find(session, mark.item(), mark.step(), mark.part());
            if (committed.isPresent()) {
                table.rows.addAndGet(committed.get().value());
                return;
            }
        }

        if (!table.transactional) {
            try {
                table.rows.addAndGet(send(rows, session, table));
                return;
            } catch (SqlError e) {
                throw Failure.of(e); // Never tried again: the rows so far cannot be taken back.
            }
        }
        session.execute("START TRANSACTION");
        long count = send(rows, session, table);
        if (table.exact) {
            run.journal().record(session, new JournalEntry(mark.item(), mark.step(), mark.part(), count, mark.note()));
        }
        session.execute("COMMIT");
        table.rows.addAndGet(count);
    }

    private long send(Batch.Rows rows, Session session, TableTask table) throws IOException {
        Batch.Destination destination = new Batch.Destination(
                session,
                table.place,
                run.canLoadData() && !proxyRefusesLoadData.get(),
                table.guarded || table.ddl == null,
                job.uncancellable());
        long count;
        try {
            count = rows.load(destination);
        } catch (SqlError e) {
            // ProxySQL answers so in the server's place, before any row is sent.
            if (!destination.canLoadData()
                    || e.errorCode() != ErrorCode.UNKNOWN_COMMAND
                    || !e.words().contains("LOAD DATA")) {
                throw e;
            }
            if (!proxyRefusesLoadData.getAndSet(true)) {
                job.note("A proxy refuses LOAD DATA LOCAL, so rows load as INSERT statements, which is slower.");
            }
            return send(rows, session, table);
        }
        run.journal()
                .record(
                        destination.session(),
                        JournalEntry.omitted(table.item, destination.job().omissions()));
        return count;
    }

    private void finishReload(TargetConnection connection, TableTask table, Reload reload) {
        AtomicBoolean loses = new AtomicBoolean();
        try {
            connection.retry("compare " + table.name, (session, inDoubt) -> loses.set(reload.wouldLoseRows(session)));
            if (!loses.get()) {
                reload.replace(connection, run.journal(), () -> recordLoaded(connection.session(), table));
                return;
            }
            connection.retry("drop " + table.place, (session, inDoubt) -> TableSwap.drop(session, table.place));
        } catch (SqlError e) {
            fail(table, e, e.failure("compare and replace " + table.name));
            return;
        }
        Failure written = Failure.failed(
                Subject.SERVER, "%s holds rows that the source does not have.".formatted(table.name), Reload.REMEDY);
        fail(table, written, written);
    }

    private void recordLoaded(Session session, TableTask table) {
        if (!table.transactional) {
            try {
                session.execute("FLUSH NO_WRITE_TO_BINLOG TABLES " + table.place.sql());
            } catch (SqlError e) {
                if (!e.denied()) {
                    throw e;
                }
            }
        }
        run.journal().record(session, JournalEntry.of(table.item, JournalEntry.LOADED, table.rows.get(), ""));
    }

    private void buildIndexes(TargetConnection connection, TableTask table) {
        if (!table.deferredIndexes.isEmpty()) {
            table.report(Event.TableProgress.Step.INDEXES, job);
            indexProgress.started(table);
        }
        for (List<TablePart.Index> indexes : TableDdl.builds(table.deferredIndexes)) {
            String action = "build the %s %s of %s"
                    .formatted(
                            indexes.size() == 1 ? "index" : "indexes",
                            indexes.stream().map(TablePart.Index::name).collect(joining(", ")),
                            table.described());
            try {
                connection.retry(action, table.ddlSession(), (session, inDoubt) -> {
                    Set<String> present = inDoubt || table.isResumed()
                            ? TableDdl.read(session, table.place).indexNames()
                            : Set.of();
                    List<TablePart.Index> missing = indexes.stream()
                            .filter(index -> !present.contains(index.name()))
                            .toList();
                    if (!missing.isEmpty()) {
                        session.use(table.place.schema());
                        session.execute(TableDdl.add(table.place, missing));
                    }
                });
            } catch (SqlError e) {
                fail(table, e, e.failure(action));
                return;
            }
        }
    }

    /** A script's history is loaded as it is written, with the end that an earlier release gives to current rows. */
    private void nameRowsThatEnded(TargetConnection connection, TableTask table) {
        if (run.target().version().has(Capability.ROWS_END_IN_2106)) {
            connection.retry(
                    "check " + table.name,
                    (session, inDoubt) -> session.first("SELECT 1 FROM %s FOR SYSTEM_TIME ALL WHERE %s = '%s' LIMIT 1"
                                    .formatted(
                                            table.place.sql(),
                                            Sql.name(Objects.requireNonNull(table.ddl)
                                                    .rowEnd()),
                                            Versioning.END_2038))
                            .ifPresent(row -> job.omit(
                                    table.name.toString(),
                                    "its current rows end in 2038, so %s takes them for history. Dump it with mariadb-dump 11.5 or later, and its option update-history"
                                            .formatted(session.version()))));
        }
    }

    private static void analyze(Session session, TableTask table) {
        try {
            session.executeIn(table.place.schema(), "ANALYZE TABLE " + table.place.sql());
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
        }
    }

    private void fail(TableTask table, RuntimeException cause, Failure failure) {
        table.report(Event.TableProgress.Step.FAILED, job);
        if (run.stopsAtFirstError() || (cause instanceof SqlError error && ServerErrors.endsRestore(error))) {
            throw failure;
        }
        Failure advised = new Failure(
                failure.kind(),
                failure.problem(),
                "%s To go on without it, restore again with %s %s %s."
                        .formatted(failure.remedy(), Option.EXCLUDE, table.source.name(), Option.OVERWRITE),
                failure);
        // Replacements are swapped in all together or not at all.
        if (table.placement == TableTask.Placement.SHADOW) {
            throw advised;
        }
        table.abandoned = true;
        failures.add(advised);
        job.warn(failure.problem() + " The other tables go on.");
    }

    private static Failure explain(SqlError error, String action) {
        Failure failure = error.failure(action);
        return error.errorCode() == ErrorCode.BINLOG_CACHE_FULL
                ? Failure.failed(Subject.SERVER, failure.problem(), "Raise max_binlog_cache_size on the server.")
                        .because(error)
                : failure;
    }
}
