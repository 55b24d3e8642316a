package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.util.List;
import java.util.function.Predicate;

/** Finds what is wrong with a selection's conditions, and what its exclusions break. */
public final class SelectionChecks {
    private SelectionChecks() {}

    static void requireValidConditions(Session session, Selection selection) {
        if (selection.filter().isEmpty()) {
            return;
        }
        for (ObjectName table : Inventory.selectedNames(session, selection)) {
            for (String condition : selection.filter().conditions(table)) {
                try {
                    // Only one whole expression parses both ways: neither "1 LIMIT 5" nor "a) OR (b" does.
                    for (String spelling : List.of("(" + condition + "\n)", condition + "\n")) {
                        session.query("SELECT 1 FROM " + table.sql() + " WHERE " + spelling + " LIMIT 0");
                    }
                } catch (SqlError e) {
                    if (e.connectionLost() || e.lockConflict()) {
                        throw e;
                    }
                    throw Failure.usage(
                                    "The server refuses the %s of %s: %s.".formatted(Option.WHERE, table, e.words()),
                                    "Give one condition on the table's columns, without ORDER BY or LIMIT.")
                            .because(e);
                }
            }
        }
    }

    static void reportExcludedButUsed(Session session, Catalog kept, Selection selection, Job job) {
        // A name in a trigger may also be that of a temporary table, or of nothing.
        reportExcludedButUsed(kept, name -> selection.excludes(name) && Inventory.exists(session, name), job);
    }

    /** Names each view and trigger that uses an {@code excluded} table, and so would fail once it is restored. */
    public static void reportExcludedButUsed(Catalog kept, Predicate<ObjectName> excluded, Job job) {
        kept.views().forEach(view -> report("view", view.name(), view.definition(), excluded, job));
        kept.triggers().forEach(trigger -> report("trigger", trigger.name(), trigger.definition(), excluded, job));
    }

    private static void report(
            String kind, ObjectName name, Definition definition, Predicate<ObjectName> excluded, Job job) {
        List<String> missing = SqlText.of(
                        definition.sql().bytes(), Dialect.of(definition.sqlMode(), definition.characterSet()))
                .tables(name.schema())
                .stream()
                .map(used -> new ObjectName(used.schemaOr(name.schema()), used.name()))
                .filter(excluded)
                .map(ObjectName::toString)
                .toList();
        if (!missing.isEmpty()) {
            job.omit(
                    kind + " " + name,
                    "It uses %s, which %s leaves out, so it will fail once restored. Give %s instead, which keeps a table's definition."
                            .formatted(String.join(", ", missing), Option.EXCLUDE, Option.NO_ROWS));
        }
    }
}
