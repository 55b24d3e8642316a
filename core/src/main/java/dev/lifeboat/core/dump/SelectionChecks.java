package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ExcludedButUsed;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.List;

/** Finds what is wrong with a selection's conditions, and what its exclusions break. */
final class SelectionChecks {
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
        ExcludedButUsed.in(kept, name -> selection.excludes(name) && Inventory.exists(session, name))
                .forEach(job::emit);
    }
}
