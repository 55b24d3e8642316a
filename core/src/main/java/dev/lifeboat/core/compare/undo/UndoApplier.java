package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs an undo on the live server, in short transactions. Whatever it has committed, a second run finds undone. */
final class UndoApplier {
    private static final int ATTEMPTS = 8;
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Set<ErrorCode> DUPLICATE =
            Set.of(ErrorCode.DUPLICATE_ENTRY, ErrorCode.DUPLICATE_ENTRY_NAMED, ErrorCode.DUPLICATE_KEY);
    private static final Set<ErrorCode> REJECTED = Set.of(
            ErrorCode.CHECK_VIOLATED,
            ErrorCode.NO_PARTITION_FOR_VALUE,
            ErrorCode.NO_REFERENCED_ROW,
            ErrorCode.NO_REFERENCED_ROW_NAMED);
    private static final String MOVED = "the row, or one that it refers to or from, changed while the undo ran";
    private static final String TAKEN = "another row has one of its unique values";

    private final UndoPlan plan;
    private final Server server;
    private final Supplier<SortedRows> scratch;
    private final UndoTally tally;
    private final Job job;

    /** Edits whose unique value another edit may yet free, by table, to be tried again in the opposite order. */
    private Map<LiveTable, SortedRows> waiting = new LinkedHashMap<>();

    private long waited;
    private long applied;

    UndoApplier(UndoPlan plan, Server server, Supplier<SortedRows> scratch, UndoTally tally, Job job) {
        this.plan = plan;
        this.server = server;
        this.scratch = scratch;
        this.tally = tally;
        this.job = job;
    }

    void run(long token) {
        job.phase("Undoing", plan.editCount());
        List<TriggerSuspension> suspended = new ArrayList<>();
        try (AutoCloseable resuming =
                () -> suspended.forEach(triggers -> define("put the triggers back", ATTEMPTS, triggers::resume))) {
            plan.creations()
                    .forEach(objects ->
                            define("create what was dropped", 1, sink -> DroppedObjects.create(objects, sink)));
            for (TriggerSuspension triggers : plan.suspensions()) {
                job.checkCancelled();
                define("suspend the triggers", ATTEMPTS, sink -> triggers.suspend(sink, token));
                suspended.add(triggers);
            }
            changeRows(token);
            plan.creations()
                    .forEach(objects ->
                            define("create the dropped events", 1, sink -> DroppedObjects.createEvents(objects, sink)));
        } catch (Exception e) {
            Failure failure = Failure.of(e);
            Failure restated = new Failure(
                    failure.kind(),
                    failure.problem(),
                    failure.remedy() + " The undo is unfinished: the same command does what is left.",
                    failure);
            Arrays.stream(e.getSuppressed()).forEach(restated::addSuppressed);
            throw restated;
        }
    }

    private void changeRows(long token) {
        try (Session session = open(job)) {
            session.execute(TriggerSuspension.exemption(token));
            plan.forEachBatch(batch -> apply(batch, session));
            for (long before = -1; applied > before && !waiting.isEmpty(); ) {
                before = applied;
                takeWaiting((table, edits) -> plan.inBatches(table, edits, batch -> apply(batch, session)));
            }
            takeWaiting((table, edits) -> edits.forEach(edit -> tally.conflict(edit.row(), TAKEN)));
        }
    }

    private void takeWaiting(BiConsumer<LiveTable, Iterable<LiveTable.Edit>> consumer) {
        Map<LiveTable, SortedRows> taken = waiting;
        waiting = new LinkedHashMap<>();
        taken.forEach((table, rows) -> {
            try (rows) {
                consumer.accept(
                        table,
                        Iterables.transform(
                                rows,
                                entry -> new LiveTable.Edit(
                                        ByteBuffer.wrap(entry.key).getInt(Long.BYTES),
                                        Reversal.unpack(table.layout, entry.value))));
            }
        });
    }

    private void apply(UndoPlan.Batch batch, Session session) {
        Map<Integer, String> left = new HashMap<>();
        retrying("change " + batch.table().name(), ATTEMPTS, job, () -> {
            left.clear();
            session.execute("ROLLBACK");
            if (!appliesInBulk(batch, session)) {
                session.execute("START TRANSACTION");
                batch.edits()
                        .forEach(edit -> attempt(batch.statements().of(edit), session)
                                .ifPresent(reason -> left.put(edit.number(), reason)));
            }
            session.execute("COMMIT");
        });
        for (LiveTable.Edit edit : batch.edits()) {
            String reason = left.get(edit.number());
            if (TAKEN.equals(reason)) {
                byte[] order = ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                        .putLong(Long.MAX_VALUE - waited++)
                        .putInt(edit.number())
                        .array();
                waiting.computeIfAbsent(batch.table(), table -> scratch.get())
                        .add(order, edit.row().pack());
            } else if (reason != null) {
                tally.conflict(edit.row(), reason);
            } else {
                tally.change(edit.row());
                applied++;
            }
        }
        job.advance(0, batch.edits().size() - Collections.frequency(left.values(), TAKEN));
    }

    /** Leaves the transaction open if it does. Without transactions, only a table that rejects no row can take the risk. */
    private static boolean appliesInBulk(UndoPlan.Batch batch, Session session) {
        Table table = batch.table().definition;
        boolean safe = table.transactional()
                || (batch.edits().get(0).row().intent() == UndoReport.Action.INSERT
                        && !table.create().toString().contains(" KEY "));
        Optional<GuardedStatements.Guarded> bulk = safe ? batch.statements().inBulk(batch.edits()) : Optional.empty();
        if (bulk.isEmpty()) {
            return false;
        }
        // Only inserts get here with guards, and an insert cascades nowhere, so the server can check for their parents.
        boolean checked = batch.edits().stream()
                .anyMatch(edit -> !batch.statements().keyGuards(edit).isEmpty());
        session.execute("START TRANSACTION");
        session.execute("SET foreign_key_checks = " + checked);
        try {
            if (attempt(bulk.get(), session).isEmpty()) {
                return true;
            }
        } finally {
            if (session.isUsable()) {
                session.execute("SET foreign_key_checks = 0");
            }
        }
        session.execute("ROLLBACK");
        return false;
    }

    /** Returns why it changed nothing, if so. */
    private static Optional<String> attempt(GuardedStatements.Guarded guarded, Session session) {
        guarded.setUp().forEach(session::execute);
        try {
            for (long time = 0; time < guarded.times(); time++) {
                if (session.execute(guarded.statement()).affectedRows() != guarded.rows()) {
                    return Optional.of(MOVED);
                }
            }
            return Optional.empty();
        } catch (SqlError e) {
            if (DUPLICATE.contains(e.errorCode())) {
                return Optional.of(TAKEN);
            }
            if (REJECTED.contains(e.errorCode())) {
                return Optional.of("the server rejects it: " + e.words());
            }
            throw e;
        }
    }

    /** Cancelling does not stop this half-way, and no query waits long behind its locks. */
    private void define(String action, int attempts, Consumer<SqlSink> statements) {
        Job uncancellable = job.uncancellable();
        retrying(action, attempts, uncancellable, () -> {
            try (Session session = open(uncancellable)) {
                session.execute("SET lock_wait_timeout = 2");
                statements.accept(statement -> session.execute(statement.bytes()));
            }
        });
    }

    private Session open(Job owner) {
        Session session = server.open(owner);
        session.execute(SqlSink.SESSION);
        session.execute(SqlSink.UNCHECKED);
        return session;
    }

    private static void retrying(String action, int attempts, Job job, Runnable work) {
        for (int attempt = 1; ; attempt++) {
            try {
                work.run();
                return;
            } catch (SqlError e) {
                if (!e.lockConflict() || attempt == attempts) {
                    throw e.failure(action);
                }
                job.emit(new Event.Retry(action, attempt, PAUSE, e.words()));
                job.sleep(PAUSE);
            }
        }
    }
}
