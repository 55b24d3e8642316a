package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.compare.RowText;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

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

    private static final String REWRITTEN = "the row was written again while the undo ran";

    private final UndoPlan plan;
    private final ConcurrentWrites concurrent;
    private final Server server;
    private final UndoTally tally;
    private final Job job;
    private final Map<LiveTable, BitSet> applied = new HashMap<>();

    UndoApplier(UndoPlan plan, ConcurrentWrites concurrent, Server server, UndoTally tally, Job job) {
        this.concurrent = concurrent;
        this.plan = plan;
        this.server = server;
        this.tally = tally;
        this.job = job;
    }

    void run(long token) {
        job.phase("Undoing", plan.editCount());
        List<TriggerSuspension> suspended = new ArrayList<>();
        try (AutoCloseable resuming =
                () -> suspended.forEach(triggers -> define("put the triggers back", ATTEMPTS, triggers::resume))) {
            define("create what was dropped, or the journal", 1, sink -> plan.prepare(sink, false));
            for (TriggerSuspension triggers : plan.suspensions()) {
                job.checkCancelled();
                define("suspend the triggers", ATTEMPTS, sink -> triggers.suspend(sink, token));
                suspended.add(triggers);
            }
            changeRows(token);
            plan.creations()
                    .forEach(objects -> define(
                            "create the dropped events", 1, sink -> DroppedObjects.createEvents(objects, sink, false)));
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
            plan.forEachPhase((table, action) -> {
                int blocked = table.blocked.cardinality();
                plan.inBatches(table, table.edits(action), batch -> apply(batch, session));
                if (table.blocked.cardinality() > blocked) {
                    plan.conflicts().spread();
                }
            });
            blockOverwriting(session);
            takeBackBlocked(session);
        }
    }

    private void apply(UndoPlan.Batch batch, Session session) {
        LiveTable table = batch.table();
        Map<Integer, String> left = commit(batch, 1, session);
        for (LiveTable.Edit edit : batch.edits()) {
            String reason = left.get(edit.number());
            if (reason == null) {
                applied.computeIfAbsent(table, unused -> new BitSet()).set(edit.number());
            } else {
                table.blocked.set(edit.number());
                tally.conflict(edit.row(), reason);
            }
        }
        job.advance(0, batch.edits().size());
    }

    private void blockOverwriting(Session session) {
        boolean[] any = {false};
        concurrent.findOverwriting(session, (table, edit) -> {
            table.blocked.set(edit.number());
            tally.conflict(edit.row(), REWRITTEN);
            any[0] = true;
        });
        if (any[0]) {
            plan.conflicts().spread();
        }
    }

    /** Edits that had to go before one that then failed, such as the first half of a changed key, or a child before its parent. */
    private void takeBackBlocked(Session session) {
        List<Runnable> phases = new ArrayList<>();
        plan.forEachPhase((table, action) -> {
            BitSet numbers = (BitSet) table.blocked.clone();
            numbers.and(applied.getOrDefault(table, new BitSet()));
            if (!numbers.isEmpty()) {
                table.dependent.or(numbers);
                Iterable<LiveTable.Edit> made = Iterables.filter(
                        table.edits(),
                        edit -> numbers.get(edit.number()) && edit.row().intent() == action);
                phases.add(() -> plan.inBatches(table, made, batch -> takeBack(batch, session)));
            }
        });
        Lists.reverse(phases).forEach(Runnable::run);
    }

    private void takeBack(UndoPlan.Batch batch, Session session) {
        Map<Integer, String> left = commit(batch, -1, session);
        batch.edits().stream()
                .filter(edit -> left.containsKey(edit.number()))
                .forEach(edit -> job.omit(
                        "row %s of %s"
                                .formatted(
                                        new RowText(batch.table().layout)
                                                .key(edit.row().row()),
                                        batch.table().name()),
                        "it was undone before that proved to be a conflict, and stays undone: "
                                + left.get(edit.number())));
    }

    /**
     * Makes the edits if {@code sign} is 1, and takes them back if it is -1. Returns why some changed nothing, by number.
     */
    private Map<Integer, String> commit(UndoPlan.Batch batch, int sign, Session session) {
        LiveTable table = batch.table();
        Map<Integer, String> left = new HashMap<>();
        // A table that cannot roll back does not commit along with the journal.
        boolean apart = batch.isJournaled() && !table.definition.transactional();
        List<Reversal> rows = Lists.transform(batch.edits(), LiveTable.Edit::row);
        retrying("change " + table.name(), ATTEMPTS, job, () -> {
            left.clear();
            session.execute("ROLLBACK");
            if (apart) {
                session.execute(table.journal.entries(rows, 0, 1));
            }
            if (sign < 0 || !appliesInBulk(batch, session)) {
                session.execute("START TRANSACTION");
                for (LiveTable.Edit edit : batch.edits()) {
                    LiveTable.Edit change = sign > 0
                            ? edit
                            : new LiveTable.Edit(edit.number(), edit.row().inverse());
                    attempt(batch.statements().of(change), session)
                            .ifPresent(reason -> left.put(edit.number(), reason));
                }
            }
            if (sign > 0) {
                concurrent.noteUncommitted(batch, session);
            }
            if (apart) {
                session.execute("COMMIT");
            }
            List<Reversal> made = batch.edits().stream()
                    .filter(edit -> !left.containsKey(edit.number()))
                    .map(LiveTable.Edit::row)
                    .toList();
            if (batch.isJournaled() && !made.isEmpty()) {
                session.execute(table.journal.entries(made, sign, 0));
            }
            if (apart) {
                session.execute(table.journal.entries(rows, 0, -1));
            }
            if (batch.isJournaled()) {
                table.journal.commit(session);
            } else {
                session.execute("COMMIT");
            }
        });
        return left;
    }

    /** Leaves the transaction open if it does. Without transactions, only a table that rejects no row can take the risk. */
    private static boolean appliesInBulk(UndoPlan.Batch batch, Session session) {
        Table table = batch.table().definition;
        boolean inserts = batch.action() == UndoReport.Action.INSERT;
        boolean safe =
                table.transactional() || (inserts && !table.create().toString().contains(" KEY "));
        List<GuardedStatements.Guarded> bulk = safe ? batch.statements().inBulk(batch.edits()) : List.of();
        if (bulk.isEmpty()) {
            return false;
        }
        // An insert cascades nowhere, so the server can check for its parents.
        boolean checked = inserts
                && batch.edits().stream()
                        .anyMatch(edit -> !batch.statements().keyGuards(edit).isEmpty());
        session.execute("START TRANSACTION");
        session.execute("SET foreign_key_checks = " + checked);
        try {
            if (bulk.stream().allMatch(statement -> attempt(statement, session).isEmpty())) {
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
