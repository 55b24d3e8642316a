package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Stage;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs statements one after another on the script's own connection, as the client would, under the target's names. */
final class SerialExecutor {
    /** Statements that cannot commit share a transaction, up to this many. */
    private static final int GROUP_STATEMENTS = 1000;

    private final Stage stage;
    private final Script script;
    private final StatementFilter filter;
    private final Tally tally;
    private final ClientState state;
    private final InsertSender sender;
    private final int groupBytes;
    private final Job job;
    private final LostState lost = new LostState();
    private final List<Statement> group = new ArrayList<>();
    private final Set<ObjectName> transactional = new HashSet<>();
    private long groupedBytes;
    private @Nullable String usedSchema;

    SerialExecutor(ScriptPlan plan, Stage stage, ClientState state, InsertSender sender, Job job) {
        this.stage = stage;
        this.script = plan.script();
        this.filter = plan.filter();
        this.tally = plan.tally();
        this.state = state;
        this.sender = sender;
        this.groupBytes = plan.context().batchBytes();
        this.job = job;
    }

    /** Runs the statement now, or with the next {@link #drain()}. */
    void run(Statement statement) {
        if (!statement.verb().isTransactional()) {
            step(statement.place(), session -> execute(session, statement), () -> skip(statement));
            return;
        }
        group.add(statement);
        groupedBytes += statement.sql().length;
        if (group.size() == GROUP_STATEMENTS
                || groupedBytes >= groupBytes
                || !statement.assignments().session().isEmpty()) {
            drain();
        }
    }

    void drain() {
        if (group.isEmpty()) {
            return;
        }
        List<Statement> statements = List.copyOf(group);
        group.clear();
        groupedBytes = 0;
        transaction(
                statements.get(0).place(),
                session -> {
                    if (!statements.stream().allMatch(statement -> canRollBack(statement, session))) {
                        session.execute("COMMIT");
                    }
                    statements.forEach(statement -> execute(session, statement));
                },
                () -> statements.forEach(this::skip));
    }

    /** Work that commits by itself. If it is interrupted, a resume knows that its outcome is unknown. */
    void step(SourcePosition place, Consumer<Session> work, Runnable ifDoneBefore) {
        transaction(
                place,
                session -> {
                    session.execute("COMMIT");
                    work.accept(session);
                },
                ifDoneBefore);
        usedSchema = null;
        transactional.clear();
    }

    /** Work that is committed together with the record of it. */
    void transaction(SourcePosition place, Consumer<Session> work, Runnable ifDoneBefore) {
        drain();
        AtomicBoolean ran = new AtomicBoolean();
        stage.once("the statement at " + place, session -> {
            ran.set(true);
            work.accept(session);
        });
        if (!ran.get()) {
            ifDoneBefore.run();
        }
    }

    /** Takes note of a statement that an interrupted import had run. */
    void skip(Statement statement) {
        lost.skipped(statement);
        forgetDefinitions(statement);
        job.advance(0, rowBytes(statement));
    }

    void execute(Session session, Statement statement) {
        if (TouchedObject.of(statement).stream().anyMatch(object -> object.isTableLike() && isLeftOut(object.name()))) {
            return;
        }
        lost.require(statement);
        try {
            use(session, statement);
            Optional<Insert> insert = Insert.parse(statement, null);
            if (insert.filter(Insert::isConstant).isPresent()) {
                tally.count(
                        statement,
                        sender.sendAsWritten(RowRange.whole(insert.get()), table(statement), true, session, job));
            } else {
                forTarget(statement).ifPresent(sql -> tally.count(statement, send(session, statement, sql)));
            }
            forgetDefinitions(statement);
            state.assigned(statement.assignments(), session);
        } catch (SqlError e) {
            throw statement.failure(e);
        }
        job.advance(rowBytes(statement));
    }

    /** Tells the policy of stored code that is still to be created. */
    void expect(Statement code) {
        stage.decide(policy -> {
            policy.expect(ScriptPolicy.code(code));
            return code;
        });
    }

    /** The statement as the target must get it, or nothing if the policy leaves it out. */
    Optional<byte[]> forTarget(Statement statement) {
        return ScriptPolicy.covers(statement)
                ? stage.decide(policy -> ScriptPolicy.apply(policy, statement, filter))
                        .map(SqlText::bytes)
                : Optional.of(renamed(statement));
    }

    private void forgetDefinitions(Statement statement) {
        if (!statement.verb().isTransactional()) {
            sender.generated.forget();
        }
    }

    /** The statement's table, as the target must be told it. */
    private byte[] table(Statement statement) {
        return statement.settings().encode(filter.target(statement.subject()).sql());
    }

    private boolean isLeftOut(ObjectName table) {
        return stage.decide(policy -> policy.isLeftOut(table));
    }

    private byte[] renamed(Statement statement) {
        if (statement.noun().equals("INDEX")
                && statement.verb() == Verb.ALTER
                && filter.isRenamedAlone(statement.subject())) {
            Words words = statement.words();
            words.seek("ON");
            int start = words.start();
            words.name();
            ByteArrayOutputStream sql = new ByteArrayOutputStream();
            sql.write(statement.sql(), 0, start);
            sql.writeBytes(table(statement));
            sql.write(statement.sql(), words.previousEnd(), statement.sql().length - words.previousEnd());
            return sql.toByteArray();
        }
        SqlText text = SqlText.of(statement.sql(), statement.settings().dialect());
        return statement.renamed(text, filter.renames()).bytes();
    }

    /** Returns the count of rows affected. */
    private long send(Session session, Statement statement, byte[] sql) {
        if (statement.noun().equals("LOAD") && statement.verb().mayWriteRows()) {
            sender.generated.nameLoadedFields(statement, table(statement), session, job);
        }
        Optional<DumpFile> file = localFile(statement);
        if (file.isPresent()) {
            try (InputStream rows = file.get().open()) {
                StatementResult outcome = session.load(sql, rows);
                sender.report(statement, outcome, session, job);
                return outcome.affectedRows();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        Optional<byte[]> confined = filter.confines()
                ? DynamicSql.read(statement, session).flatMap(dynamic -> confine(dynamic, session))
                : Optional.empty();
        if (confined.isPresent()) {
            return session.execute(confined.get()).affectedRows();
        }
        Optional<Insert> oversized =
                sql.length > session.maxStatementBytes() ? Insert.parse(statement.with(sql), null) : Optional.empty();
        if (oversized.isPresent()) {
            return sender.sendAsWritten(RowRange.whole(oversized.get()), table(statement), false, session, job);
        }
        if (statement.verb() == Verb.CREATE_CODE) {
            create(session, statement, sql);
            return 0;
        }
        if (statement.words().is("RENAME")) {
            stage.uninterrupted(() -> session.execute(sql));
            return 0;
        }
        return statement.verb().mayChangeValues()
                        && !statement.meaning().subjects().isEmpty()
                ? sender.execute(statement, sql, table(statement), session, job)
                : session.execute(sql).affectedRows();
    }

    private void create(Session session, Statement statement, byte[] sql) {

        if (session.execute(sql).warnings() > 0) {
            StoredObject code = ScriptPolicy.code(statement);
            ObjectName name = filter.target(TouchedObject.of(statement).get(0)).name();
            StoredObject created = new StoredObject(code.kind(), code.keyword(), name, code.definition(), null);
            session.warnings()
                    .forEach(warning -> stage.decide(policy -> policy.omission(created, warning))
                            .ifPresent(job::emit));
        }
    }

    /** The file of a LOAD DATA LOCAL comes from the script's folder, or from nowhere. */
    private Optional<DumpFile> localFile(Statement statement) {
        Words words = statement.words();
        words.skip("LOAD", "DATA", "XML", "LOW_PRIORITY", "CONCURRENT");
        if (!words.accept("LOCAL") || !words.accept("INFILE")) {
            return Optional.empty();
        }
        String path = words.text();
        return Optional.of(script.input()
                .find(path)
                .orElseThrow(() -> statement
                        .place()
                        .failure(
                                "LOAD DATA names %s, which is not in the script's folder.".formatted(path),
                                "Put the file there, and name it by a relative path. An import reads nothing else.")));
    }

    /**
     * Stored code in a string gets the rules for a copy like any other. No other statement in one is renamed or left out,
     * so it must need neither. Returns what to run instead, if anything.
     */
    private Optional<byte[]> confine(DynamicSql dynamic, Session session) {
        Statement inner = dynamic.inner();
        boolean code = inner.verb() == Verb.CREATE_CODE || (inner.noun().equals("EVENT") && ScriptPolicy.covers(inner));
        if (!filter.wants(inner)
                || filter.dropsOtherSchema(inner)
                || !(code || Arrays.equals(renamed(inner), inner.sql()))) {
            throw inner.place()
                    .failure(
                            "the prepared statement names something that is renamed or not chosen.",
                            "Change the name in the script, or import it under its own names.");
        }
        if (inner.verb() == Verb.CREATE_CODE) {
            expect(inner);
        }
        byte[] allowed = code ? forTarget(inner).orElse("DO 0".getBytes(UTF_8)) : inner.sql();
        return Arrays.equals(allowed, inner.sql()) ? Optional.empty() : Optional.of(dynamic.with(allowed, session));
    }

    private void use(Session session, Statement statement) {
        String schema = statement
                .currentSchema()
                .filter(name -> filter.reaches(name) || StatementFilter.isSystem(name))
                .map(filter::target)
                .orElse(usedSchema);
        if (schema != null && !schema.equals(usedSchema) && statement.verb() != Verb.CREATE_SCHEMA) {
            try {
                session.execute(statement.settings().encode("USE " + Sql.name(schema)));
                usedSchema = schema;
            } catch (SqlError e) {
                // The script may have dropped it. Without a current schema, only a statement that needs one fails.
                if (e.connectionLost()
                        || !session.row("SELECT DATABASE() LIMIT 1").isNull(0)) {
                    throw e;
                }
            }
        }
    }

    private boolean canRollBack(Statement statement, Session session) {
        if (statement.verb() == Verb.QUERY) {
            return true;
        }
        for (ObjectName subject : statement.subjects()) {
            ObjectName table = filter.target(subject);
            if (!transactional.contains(table)
                    && session.first(
                                    "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s AND ENGINE <> 'InnoDB' LIMIT 1"
                                            .formatted(anyMode(table.schema()), anyMode(table.name())))
                            .isPresent()) {
                return false;
            }
            transactional.add(table);
        }
        return true;
    }

    /** A string in ASCII that means the same under any settings. */
    static String anyMode(String value) {
        return "_utf8mb4 " + Sql.literal(value.getBytes(UTF_8));
    }

    private static long rowBytes(Statement statement) {
        return statement.verb() == Verb.INSERT || statement.verb() == Verb.WRITE ? statement.sql().length : 0;
    }
}
