package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Trigger;
import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.sql.Sql;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An undo as a file of SQL, to review and to run with the vendor's client. It gets its name only when it is complete. */
final class UndoScript implements SqlSink, AutoCloseable {
    /** Stored code that has none of these has no comment to lose. */
    private static final Pattern COMMENT = Pattern.compile("/\\*|--|#");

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
        comment("Run it with `mysql --comments`.");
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
        ScriptRows rows = new ScriptRows(plan, this);
        run(SESSION);
        run(UNCHECKED);
        requireComments(plan);
        plan.prepare(this, true);
        if (!plan.suspensions().isEmpty()) {
            comment("Until the end of this file, these triggers do not fire for this session: "
                    + String.join(", ", plan.suspendedTriggers()));
            run(TriggerSuspension.exemption(token));
        }
        plan.suspensions().forEach(triggers -> triggers.suspend(this, token));
        rows.write(job);
        plan.suspensions().forEach(triggers -> triggers.resume(this));
        rows.unfinished()
                .ifPresent(
                        condition -> failIf(
                                condition,
                                "Rows have changed since this file was written. The undo is unfinished. Run lifeboat undo again."));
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

    /** Some clients strip comments unless they are told not to. A statement can look at its own text to see that. */
    private void requireComments(UndoPlan plan) {
        Stream<Definition> code = Stream.concat(
                plan.creations().stream()
                        .flatMap(objects -> StoredObject.of(objects).stream())
                        .map(StoredObject::definition),
                plan.suspensions().stream()
                        .flatMap(each -> each.triggers().stream())
                        .map(Trigger::definition));
        if (code.anyMatch(each -> COMMENT.matcher(each.sql().toString()).find())) {
            run(
                    "SET @lifeboat_stripped = (SELECT /* kept */ INFO NOT LIKE CONCAT('%ke', 'pt%') FROM information_schema.PROCESSLIST WHERE ID = CONNECTION_ID())");
            failIf(
                    "@lifeboat_stripped",
                    "Stored code would lose its comments. Nothing was changed. Run this file with mysql --comments.");
        }
    }

    /** Only stored code can SIGNAL on MySQL. The server's error quotes a mode that it does not know, up to a comma. */
    private void failIf(String condition, String message) {
        run("SET sql_mode = IF(%s, %s, @@sql_mode)".formatted(condition, Sql.quoted(message)));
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
