package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** An undo as a file of SQL, to review and to run with the vendor's client. It gets its name only when it is complete. */
final class UndoScript implements SqlSink, AutoCloseable {
    private static final String DUE = "@lifeboat_due";
    private static final Pattern INSERT_OR_UPDATE = Pattern.compile("^(INSERT|UPDATE) ");

    private final Path file;
    private final Path partial;
    private final OutputStream out;

    /** Refuses to replace a file. */
    UndoScript(Path file, String transactions) {
        if (Files.exists(file)) {
            throw Failure.refused(
                    Subject.DISK, file + " exists.", "Remove it, or give %s another name.".formatted(Option.OUTPUT));
        }
        this.file = file;
        try {
            // It holds rows, so only its owner may read it.
            this.partial =
                    Files.createTempFile(requireNonNull(file.toAbsolutePath().getParent()), "undo", ".partial");
            this.out = new BufferedOutputStream(Files.newOutputStream(partial), 64 * Units.KIB);
        } catch (IOException e) {
            throw failure(e);
        }
        comment(
                "Reverses " + transactions
                        + ". Each statement changes nothing if its row has moved since this was written, or its unique value is taken.");
        comment(
                "It can be run again. Afterwards, `lifeboat undo` with the same transactions lists what it passed over.");
        comment("Run it with `mysql --comments`, or the triggers and routines that it creates lose their comments.");
    }

    /** One that shows only while the undo is applied is added at the end. */
    void conflict(UndoReport.RowChange conflict) {
        comment("Conflict: %s, %s: %s. Left as it is: %s. Before the transaction: %s"
                .formatted(
                        conflict.table(),
                        conflict.key(),
                        conflict.reason(),
                        conflict.left(),
                        conflict.cells().stream()
                                .map(cell -> cell.column() + "=" + Objects.requireNonNullElse(cell.before(), "NULL"))
                                .collect(Collectors.joining(", "))));
    }

    void write(UndoPlan plan, long token, Job job) {
        job.phase("Writing " + file, plan.editCount());
        run(SESSION);
        run(UNCHECKED);
        plan.prepare(this, true);
        if (!plan.suspensions().isEmpty()) {
            comment("Until the end of this file, these triggers do not fire for this session: "
                    + String.join(", ", plan.suspendedTriggers()));
            run(TriggerSuspension.exemption(token));
        }
        plan.suspensions().forEach(triggers -> triggers.suspend(this, token));
        plan.forEachPhase((table, action) -> plan.inBatches(table, table.edits(action), batch -> {
            write(batch);
            job.checkCancelled();
            job.advance(0, batch.edits().size());
        }));
        plan.suspensions().forEach(triggers -> triggers.resume(this));
        plan.creations().forEach(objects -> DroppedObjects.createEvents(objects, this, true));
        for (ForeignKey key : plan.conflicts().unguarded()) {
            comment(
                    "Some rows had to go before those that they depend on. This prints nothing if all have their parents.");
            run(key.countOrphans());
        }
        try {
            out.flush();
            Files.move(partial, file);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void write(UndoPlan.Batch batch) {
        run("START TRANSACTION");
        if (!batch.isJournaled()) {
            batch.edits().forEach(edit -> write(batch.statements().of(edit)));
        } else {
            UndoJournal journal = batch.table().journal;
            batch.statements()
                    .deleteByHashes(batch.edits(), DUE)
                    .ifPresentOrElse(
                            all -> write(all, batch.edits(), journal),
                            () -> batch.edits()
                                    .forEach(edit -> write(batch.statements().of(edit, DUE), List.of(edit), journal)));
        }
        run("COMMIT");
    }

    /** A statement that makes all of these edits or none, unless another run has. */
    private void write(GuardedStatements.Guarded guarded, List<LiveTable.Edit> edits, UndoJournal journal) {
        run("SET " + DUE + " = " + journal.isDue(edits.get(0).row()));
        write(guarded);
        run("SET " + DUE + " = ROW_COUNT() > 0");
        edits.forEach(edit -> run(journal.entryIf(DUE, edit.row())));
    }

    /** An error would end the client, with the triggers still suspended. */
    private void write(GuardedStatements.Guarded guarded) {
        guarded.setUp().forEach(this::run);
        String statement = INSERT_OR_UPDATE.matcher(guarded.statement()).replaceFirst("$0IGNORE ");
        LongStream.range(0, guarded.times()).forEach(time -> run(statement));
    }

    @Override
    public void run(RawSql statement) {
        append(statement.bytes());
        append(";\n".getBytes(UTF_8));
    }

    @Override
    public void runCompound(RawSql statement) {
        append(statement.delimited());
    }

    @Override
    public void close() {
        try (out) {
            Files.deleteIfExists(partial);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Names and values come from a database, and must not end the comment. */
    private void comment(String text) {
        append(("-- " + text.replaceAll("\\p{Cc}", " ") + "\n").getBytes(UTF_8));
    }

    private void append(byte[] bytes) {
        try {
            out.write(bytes);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private Failure failure(IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Could not write %s: %s.".formatted(file, IoErrors.reason(cause)),
                        "Check its folder's free space and permissions.")
                .because(cause);
    }
}
