package dev.lifeboat.core.source.script;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Yields the statements of a script that the selection includes, and reports those that it leaves out. */
final class SelectedStatements implements AutoCloseable {
    private final ScriptReader reader;
    private final Script script;
    private final StatementFilter filter;
    private final ClientState state;
    private final RestoreOptions options;
    private final @Nullable PipeGuard guard;
    private final Job job;
    private final ScriptContents contents = new ScriptContents();
    private final Set<String> passedOver = new TreeSet<>();
    private final Set<String> said = new HashSet<>();
    private @Nullable Statement unread;
    private boolean onTemporaryTable;
    private boolean choseSchema;
    private boolean usedDestination;
    private boolean codeDropsOtherSchema;

    SelectedStatements(ScriptPlan plan, ClientState state, RestoreOptions options, Job job) {
        this.script = plan.script();
        this.reader = new ScriptReader(script, job, bytes -> {});
        this.filter = plan.filter();
        this.state = state;
        this.options = options;
        this.guard = script.isRepeatable() ? null : new PipeGuard(plan, options, job);
        this.job = job;
    }

    /** Null at the end of a script that is whole. */
    @Nullable
    Statement next() {
        Statement statement = unread;
        unread = null;
        if (statement != null) {
            return statement;
        }
        while ((statement = reader.next(state.settings())) != null) {
            statement = withoutEnginesSettings(statement);
            choseSchema |= statement.verb() == Verb.USE;
            onTemporaryTable =
                    TouchedObject.of(statement).stream().anyMatch(touched -> contents.isTemporary(touched.name()));
            List<ScriptContents.Entry> entries = contents.note(statement);
            if (statement.verb() != Verb.NOTHING && isWanted(statement)) {
                usedDestination |= !choseSchema && !entries.isEmpty() && !statement.isAboutSchema();
                if (guard != null) {
                    guard.admit(statement, entries, contents.unseen());
                }
                return statement;
            }
        }
        return null;
    }

    /** The next call of {@link #next()} gives this statement again. */
    void unread(Statement statement) {
        unread = statement;
    }

    /** Whether the last statement is about a temporary table, which only the script's own connection has. */
    boolean isOnTemporaryTable() {
        return onTemporaryTable;
    }

    boolean isFromProgram() {
        return reader.isFromProgram();
    }

    ScriptContents contents() {
        return contents;
    }

    /** Call it before a step that cannot be taken back. */
    void requireWhole() {
        if (guard != null) {
            guard.requireWhole(reader, state.settings());
        }
    }

    /** Among the schemas of a dump, {@code --database} chooses. A script that needed it as a destination is cut down. */
    void reportPassedOver() {
        for (String schema : passedOver) {
            if (filter.selection().reachesInto(schema)) {
                job.omit(
                        "schema " + schema,
                        "it is the server's own, and is imported only with %s and %s"
                                .formatted(Option.USERS, Option.OVERWRITE));
            } else if (usedDestination && script.schema() != null) {
                job.omit("schema " + schema, "the script's statements for it are outside " + script.schema());
            } else {
                job.note("Left out %s, which is not chosen.".formatted(schema));
            }
        }
    }

    @Override
    public void close() {
        reader.close();
    }

    /** The restore's options decide about the binary log and the GTID set. The other assignments of a SET still run. */
    private Statement withoutEnginesSettings(Statement statement) {
        Assignments assignments = statement.assignments();
        boolean gtids = assignments.global().contains("gtid_purged");
        boolean binlog = assignments.session().contains("sql_log_bin");
        if (gtids && !options.setGtidPurged() && said.add("gtid_purged")) {
            job.note(
                    "The dump's GTID set is not applied. To seed a replica, add %s.".formatted(Option.SET_GTID_PURGED));
        }
        if (binlog && options.binlog() == RestoreOptions.Binlog.AUTO && said.add("sql_log_bin")) {
            job.note(
                    "The script's sql_log_bin is not applied: the plan says whether the import is logged, and %s decides."
                            .formatted(Option.BINLOG));
        }
        return gtids || binlog ? Assignments.without(statement, Set.of("gtid_purged", "sql_log_bin")) : statement;
    }

    private boolean isWanted(Statement statement) {
        if (!onTemporaryTable && !filter.wants(statement)) {
            passOver(statement);
            return false;
        }
        if (statement.verb() == Verb.CREATE_CODE || statement.verb() == Verb.UNKNOWN) {
            codeDropsOtherSchema |= filter.dropsOtherSchema(statement);
            if (codeDropsOtherSchema
                    && (statement.verb() == Verb.UNKNOWN || statement.noun().equals("EVENT"))) {
                throw statement
                        .place()
                        .failure(
                                "this could run code of the script that drops a schema which is not chosen.",
                                "Take that DROP DATABASE out of the script.");
            }
        }
        return true;
    }

    private void passOver(Statement statement) {
        List<TouchedObject> touchedObjects = TouchedObject.of(statement);
        if (statement.isAboutSchema()) {
            passedOver.add(statement.subjectSchema());
        }
        for (TouchedObject touched : touchedObjects) {
            if (!filter.reaches(touched.name().schema())) {
                passedOver.add(touched.name().schema());
            } else if (touched.table() != null && filter.selection().includes(touched.table())) {
                job.omit(touched.toString(), "its table has another name now, and the trigger's own may be in use");
            }
        }
    }
}
