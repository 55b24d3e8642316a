package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.util.HashSet;
import java.util.Set;

/**
 * Stops a resumed script at a statement that could depend on variables or temporary tables of the interrupted
 * connection.
 */
final class LostState {
    private final Set<ObjectName> temporaryTables = new HashSet<>();
    private boolean anySkipped;
    private boolean userVariables;

    void skipped(Statement statement) {
        anySkipped = true;
        userVariables |= statement.verb() == Verb.UNKNOWN || usesVariables(statement);
        if (statement.verb() == Verb.CREATE_TEMPORARY) {
            temporaryTables.add(statement.subject());
        }
        if (!statement.assignments().session().isEmpty()) {
            throw refusal(statement, "a setting");
        }
    }

    void require(Statement statement) {
        if (!anySkipped || statement.verb() == Verb.CREATE_CODE) {
            return;
        }
        if (userVariables && usesVariables(statement)) {
            throw refusal(statement, "a variable");
        }
        if (statement.words().seek("LAST_INSERT_ID", "ROW_COUNT", "FOUND_ROWS", "LASTVAL")) {
            throw refusal(statement, "an earlier result");
        }
        boolean temporary = !temporaryTables.isEmpty()
                && statement.currentSchema().isPresent()
                && StatementSubject.tables(statement.text()).stream()
                        .map(statement::resolve)
                        .anyMatch(temporaryTables::contains);
        if (temporary) {
            throw refusal(statement, "a temporary table");
        }
    }

    private static boolean usesVariables(Statement statement) {
        return statement.verb() != Verb.ADMINISTER && statement.words().seek("@");
    }

    private static Failure refusal(Statement statement, String what) {
        return statement
                .place()
                .failure(
                        "the script relies on %s that was lost with the interrupted connection.".formatted(what),
                        "Start again, with %s instead of %s.".formatted(Option.OVERWRITE, Option.RESUME));
    }
}
