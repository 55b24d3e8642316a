package dev.lifeboat.core.compare.undo;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The changes of rows in an {@link UndoScript}. A file cannot take a statement back as {@link UndoApplier} does, so it stops
 * where passing over one would make others wrong: at half of a changed key, and at a parent whose key another row has taken.
 */
final class ScriptRows {
    private static final String DUE = "@lifeboat_due";
    private static final String STOPPED = "@lifeboat_stopped";
    private static final String HALVES_MADE = "@lifeboat_halves";
    private static final Pattern INSERT_OR_UPDATE = Pattern.compile("^(INSERT|UPDATE) ");

    private final UndoPlan plan;
    private final SqlSink sink;
    /** The foreign keys by which some edits may give their rows a parent that other edits provide. */
    private final List<ForeignKey> referring;
    /** Whether some edits are halves of {@link RekeyedRows}, so that all go into one transaction. */
    private final boolean atOnce;

    private long halves;

    /** Refuses halves that no transaction can hold together. */
    ScriptRows(UndoPlan plan, SqlSink sink) {
        this.plan = plan;
        this.sink = sink;
        Set<ObjectName> gaining = plan.tables().stream()
                .filter(table -> table.actions().stream().anyMatch(action -> action != UndoReport.Action.DELETE))
                .map(LiveTable::name)
                .collect(Collectors.toSet());
        this.referring = plan.keys().stream()
                .filter(key -> gaining.contains(key.parent()) && gaining.contains(key.child()))
                .toList();
        List<LiveTable> halved = plan.tables().stream()
                .filter(table -> table.rekeyed.any()
                        && Iterables.any(
                                table.edits(), edit -> !table.blocked.get(edit.number()) && isHalf(table, edit)))
                .toList();
        for (LiveTable table : halved) {
            if (!table.definition.transactional()) {
                throw Failure.refused(
                        Subject.INPUT,
                        "Rows of %s go back by a delete and an insert. Its engine cannot roll back, so a file might make only one of them. Nothing was changed."
                                .formatted(table.name()),
                        "Apply the undo without %s.".formatted(Option.OUTPUT));
            }
        }
        this.atOnce = !halved.isEmpty();
    }

    void write(Job job) {
        if (unfinished().isPresent()) {
            sink.run("SET %s = FALSE, %s = 0".formatted(STOPPED, HALVES_MADE));
        }
        // Tables without transactions have no foreign keys, so they can go first. Their journal must not be rolled
        // back.
        write(table -> !atOnce || !table.definition.transactional(), true, job);
        if (atOnce) {
            sink.run("START TRANSACTION");
            write(table -> table.definition.transactional(), false, job);
            // A second run makes none.
            sink.run("SET %1$s = %1$s OR %2$s NOT IN (0, %3$d)".formatted(STOPPED, HALVES_MADE, halves));
            sink.run("SET @lifeboat_statement = IF(%s, 'ROLLBACK', 'COMMIT')".formatted(STOPPED));
            sink.run("PREPARE lifeboat FROM @lifeboat_statement");
            sink.run("EXECUTE lifeboat");
        }
    }

    /** The condition that the file has stopped changing rows. Empty if it never does. */
    Optional<String> unfinished() {
        return atOnce || !referring.isEmpty() ? Optional.of(STOPPED) : Optional.empty();
    }

    private void write(Predicate<LiveTable> wanted, boolean commitsEach, Job job) {
        plan.forEachPhase((table, action) ->
                plan.inBatches(table, wanted.test(table) ? table.edits(action) : List.of(), batch -> {
                    if (commitsEach) {
                        sink.run("START TRANSACTION");
                    }
                    write(batch);
                    if (commitsEach) {
                        sink.run("COMMIT");
                    }
                    job.checkCancelled();
                    job.advance(0, batch.edits().size());
                }));
    }

    private void write(UndoPlan.Batch batch) {
        GuardedStatements statements = batch.statements();
        String[] conditions = Stream.of(batch.isJournaled() ? DUE : "", referring.isEmpty() ? "" : "NOT " + STOPPED)
                .filter(condition -> !condition.isEmpty())
                .toArray(String[]::new);
        statements
                .deleteByHashes(batch.edits(), conditions)
                .ifPresentOrElse(
                        all -> write(all, batch.edits(), batch),
                        () -> batch.edits()
                                .forEach(edit -> write(statements.of(edit, conditions), List.of(edit), batch)));
    }

    /** A statement that makes all of these edits or none, unless another run has. */
    private void write(GuardedStatements.Guarded guarded, List<LiveTable.Edit> edits, UndoPlan.Batch batch) {
        LiveTable table = batch.table();
        List<String> after = new ArrayList<>();
        if (batch.isJournaled()) {
            sink.run("SET " + DUE + " = " + table.journal.isDue(edits.get(0).row()));
            edits.forEach(edit -> after.add(table.journal.entryIf(DUE, edit.row())));
        }
        if (edits.stream().anyMatch(edit -> isHalf(table, edit))) {
            halves++;
            after.add("SET %1$s = %1$s + %2$s".formatted(HALVES_MADE, DUE));
        }
        List<ForeignKey> children = referring.stream()
                .filter(key -> key.parent().equals(table.name()))
                .toList();
        batch.statements().strangers(edits.get(0), children).stream()
                .distinct()
                .forEach(taken -> after.add("SET %1$s = %1$s OR (NOT %2$s AND %3$s)".formatted(STOPPED, DUE, taken)));

        guarded.setUp().forEach(sink::run);
        // An error would end the client, with the triggers still suspended.
        String statement = INSERT_OR_UPDATE.matcher(guarded.statement()).replaceFirst("$0IGNORE ");
        LongStream.range(0, guarded.times()).forEach(time -> sink.run(statement));
        if (!after.isEmpty()) {
            sink.run("SET " + DUE + " = ROW_COUNT() > 0");
            after.forEach(sink::run);
        }
    }

    private static boolean isHalf(LiveTable table, LiveTable.Edit edit) {
        return !table.rekeyed.groupsOf(edit.row()).isEmpty();
    }
}
