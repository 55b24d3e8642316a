package dev.lifeboat.core.source.script;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A first pass over the whole script that changes nothing. It detects truncation before any table is touched, and lists
 * the script's objects for the plan.
 *
 * @param commitsAll whether every transaction is committed whole
 * @param gtidSet what it would give to {@code gtid_purged}
 * @param definitions the statements in which the policy has a say
 * @param choosesSchema whether it has a USE, or creates or drops a schema
 * @param preparesServer whether it may create accounts or change globals
 */
record ScriptScan(
        ScriptContents contents,
        CalledCode called,
        int statements,
        boolean commitsAll,
        @Nullable String gtidSet,
        List<Statement> definitions,
        boolean choosesSchema,
        boolean preparesServer) {
    static ScriptScan of(Script script, Job job) {
        job.phase(
                "Reading the script",
                script.files().stream()
                        .mapToLong(file -> Math.max(file.size(), 0))
                        .sum());
        try (ScriptReader reader = new ScriptReader(script, quiet(job), job::advance)) {
            return of(reader, script, null);
        }
    }

    /** Reads on from where {@code reader} is, under {@code settings} if the script has already changed them. */
    static ScriptScan of(ScriptReader reader, Script script, @Nullable SessionSettings settings) {
        ScriptContents contents = new ScriptContents();
        ClientState state = new ClientState(script.options());
        int statements = 0;
        boolean commitsAll = true;
        boolean uncommitted = false;
        String gtidSet = null;
        List<Statement> definitions = new ArrayList<>();
        boolean choosesSchema = false;
        boolean preparesServer = false;
        CalledCode called;
        try (Session session = script.server().open()) {
            called = new CalledCode(session);
            state.start(session);
            if (settings != null) {
                session.execute(settings.restoring());
                state.assigned(new Assignments(Verb.SET, Set.of("sql_mode"), Set.of()), session);
            }
            for (Statement next = reader.next(state.settings()); next != null; next = reader.next(state.settings())) {
                statements++;
                contents.note(next);
                called.note(next);
                Verb verb = next.verb();
                if (ScriptPolicy.covers(next)) {
                    definitions.add(next);
                }
                choosesSchema |= next.isAboutSchema() && verb != Verb.ALTER_SCHEMA;
                preparesServer |= next.assignments().global().contains("log_bin_trust_function_creators")
                        || (verb == Verb.ADMINISTER && next.words().seek("USER", "ROLE", "GRANT", "PRIVILEGES"));
                commitsAll &= verb != Verb.ROLLBACK && verb != Verb.SAVEPOINT;
                uncommitted =
                        state.isEndedBy(next) ? false : uncommitted || (verb.mayWriteRows() && state.inTransaction());
                state.passed(next);
                if (verb == Verb.SET && trySet(next, state, session)) {
                    uncommitted = false;
                } else if (next.assignments().global().contains("gtid_purged")) {
                    gtidSet = lastString(next);
                }
            }
        }
        return new ScriptScan(
                contents,
                called,
                statements,
                commitsAll && !uncommitted,
                gtidSet,
                definitions,
                choosesSchema,
                preparesServer);
    }

    /** A job that drops its events, because the run itself will report the same ones. */
    static Job quiet(Job job) {
        Job quiet = new Job(event -> {}, job.clock());
        job.onCancel(quiet::cancel);
        return quiet;
    }

    /** Says whether it committed. */
    private static boolean trySet(Statement statement, ClientState state, Session session) {
        try {
            return state.set(statement, session, Job.silent());
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return false; // It may need a variable from a query that has not run. If not, it fails again in its turn.
        }
    }

    private static String lastString(Statement statement) {
        String last = "";
        Words words = statement.words();
        while (!words.atEnd()) {
            boolean string = words.kind() == Lexer.Kind.STRING;
            String text = words.text();
            last = string ? text : last;
        }
        return last.replaceAll("\\s", "");
    }
}
