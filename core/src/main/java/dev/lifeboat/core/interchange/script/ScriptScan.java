package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.interchange.Words;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Lexer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A first pass over the whole script that changes nothing. It detects truncation before any table is touched, and lists
 * the script's objects for the plan.
 *
 * @param commitsAll whether every transaction is committed whole
 * @param gtidSet what it would give to {@code gtid_purged}
 */
record ScriptScan(
        ScriptContents contents,
        int statements,
        boolean commitsAll,
        @Nullable String gtidSet) {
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
        try (Session session = script.server().open()) {
            state.start(session);
            if (settings != null) {
                session.execute(settings.restoring());
                state.assigned(new Assignments(Verb.SET, Set.of("sql_mode"), Set.of()), session);
            }
            for (Statement next = reader.next(state.settings()); next != null; next = reader.next(state.settings())) {
                statements++;
                contents.note(next);
                Verb verb = next.verb();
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
        return new ScriptScan(contents, statements, commitsAll && !uncommitted, gtidSet);
    }

    /** A job for a reading ahead: what it has to say is said when the script runs. */
    static Job quiet(Job job) {
        Job quiet = new Job(event -> {}, job.clock());
        job.onCancel(quiet::cancel);
        return quiet;
    }

    /** Says whether it committed. */
    private static boolean trySet(Statement statement, ClientState state, Session session) {
        try {
            session.execute(statement.sql());
            return state.assigned(statement.assignments(), session);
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
