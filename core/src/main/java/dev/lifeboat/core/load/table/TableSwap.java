package dev.lifeboat.core.load.table;

import com.google.common.collect.Lists;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.AttemptContext;
import dev.lifeboat.core.load.Fingerprints;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Replaces live tables with their fully loaded shadow tables by RENAME TABLE. Every step can be resumed. */
public final class TableSwap {
    private static final String INCOMING = "_lifeboat_new_";
    private static final String OUTGOING = "_lifeboat_old_";
    private static final int TABLES_A_STATEMENT = 500;
    /** A statement that waits for a table makes every query on that table wait behind it. */
    private static final List<RawSql> IMPATIENT = List.of(RawSql.of("SET lock_wait_timeout = 2"));

    private TableSwap() {}

    public static ObjectName incoming(ObjectName table) {
        return new ObjectName(table.schema(), INCOMING + Fingerprints.of(table.name()));
    }

    public static boolean isOurs(String name) {
        return name.startsWith(INCOMING) || name.startsWith(OUTGOING);
    }

    static void swap(TargetConnection connection, List<TableTask> tables, AttemptContext run) {
        mark(connection, tables, JournalEntry.SWAPPING, run);
        List<List<TableTask>> groups =
                groups(tables, run.logged() && run.target().hasReplicas(connection.session()));
        for (int group = 0; group < groups.size(); group++) {
            List<TableTask> some = groups.get(group);
            boolean first = group == 0;
            try {
                connection.retry("swap the new tables in", IMPATIENT, (session, inDoubt) -> {
                    run.cancel().defer();
                    try {
                        rename(connection, session, some);
                    } catch (SqlError e) {
                        if (first && e.lockConflict()) {
                            run.cancel().allow(); // The old tables are all still in place.
                        }
                        throw e;
                    }
                });
            } catch (SqlError e) {
                Failure failure = e.failure("put the new tables in place of the old");
                throw e.lockConflict()
                        ? Failure.failed(
                                Subject.SERVER,
                                failure.problem(),
                                "End the transactions that are using the old tables.")
                        : failure;
            }

            some.forEach(table -> table.place = table.name);
            mark(connection, some, JournalEntry.SWAPPED, run);
            if (run.logged()) {
                stopReplicasThatSkipped(connection, some);
            }
        }
        dropOutgoing(connection, tables.stream().map(table -> table.name).toList(), run.target(), run.job());
    }

    /** The tables of each statement. A replica that filters by schema takes or skips a statement as a whole. */
    private static List<List<TableTask>> groups(List<TableTask> tables, boolean bySchema) {
        return tables.stream()
                .collect(Collectors.groupingBy(
                        table -> bySchema ? table.name.schema() : "", TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(together -> Lists.partition(together, TABLES_A_STATEMENT).stream())
                .toList();
    }

    /**
     * A replica that ignores one of the tables skips the whole RENAME TABLE, and would keep all the old ones in silence.
     * This logs, for each schema, a statement that changes nothing and fails there.
     */
    private static void stopReplicasThatSkipped(TargetConnection connection, List<TableTask> swapped) {
        Set<String> marked = new HashSet<>();
        for (TableTask table : swapped) {
            ObjectName old = outgoing(table.name);
            try {
                connection.retry("log the swap of " + table.name, IMPATIENT, (session, inDoubt) -> {
                    if (!marked.contains(old.schema()) && Target.exists(session, old)) {
                        session.executeIn(
                                old.schema(),
                                "ALTER TABLE /* Lifeboat replaced tables by a RENAME TABLE that filters must not skip */ "
                                        + old.sql());
                        marked.add(old.schema());
                    }
                });
            } catch (SqlError e) {
                // An old table that is damaged, or is a view, leaves it to the next.
                if (ServerErrors.isPassing(e)) {
                    throw e.failure("log the swap of " + table.name);
                }
            }
        }
    }

    /** For a shadow that is gone, which someone may also have dropped. The old table stays until the swap has its mark. */
    static boolean wasSwapped(Session session, TableTask table) {
        return Target.exists(session, table.name)
                && (table.past.has(JournalEntry.SWAPPED)
                        || (table.past.has(JournalEntry.SWAPPING) && Target.exists(session, outgoing(table.name))));
    }

    /** Removes what an interrupted restore of these tables left beside them. */
    public static void discard(TargetConnection connection, List<ObjectName> tables, Target target, Job job) {
        for (ObjectName table : tables) {
            connection.retry("drop the shadow of " + table, (session, inDoubt) -> drop(session, incoming(table)));
        }
        dropOutgoing(connection, tables, target, job);
    }

    /** Drops a table, view or sequence if there is one. */
    public static void drop(Session session, ObjectName name) {
        Target.typeOf(session, name)
                .ifPresent(type -> session.executeIn(
                        name.schema(), (type.equals("VIEW") ? "DROP VIEW " : "DROP TABLE ") + name.sql()));
    }

    private static void mark(TargetConnection connection, List<TableTask> tables, int step, AttemptContext run) {
        run.journal()
                .record(
                        connection.session(),
                        tables.stream()
                                .filter(table -> !table.past.has(step))
                                .map(table -> JournalEntry.of(table.item, step, 0, ""))
                                .toList());
    }

    /** One statement, so that clients see all the old tables or all the new ones, and never none. */
    private static void rename(TargetConnection connection, Session session, List<TableTask> tables) {
        StringJoiner moves = new StringJoiner(", ");
        for (TableTask table : tables) {
            if (Target.exists(session, incoming(table.name))) {
                if (Target.exists(session, table.name)) {
                    drop(session, outgoing(table.name));
                    moves.add(table.name.sql() + " TO " + outgoing(table.name).sql());
                }
                moves.add(incoming(table.name).sql() + " TO " + table.name.sql());
            }
        }
        if (moves.length() > 0) {
            session.use(tables.get(0).name.schema());
            connection.rename(moves.toString());
        }
    }

    /**
     * The foreign keys of other tables followed the old table to its outgoing name. Once that name is free, the new
     * table passes through it and back in one statement, and they follow it home.
     */
    private static void dropOutgoing(TargetConnection connection, List<ObjectName> tables, Target target, Job job) {
        for (ObjectName table : tables) {
            connection.retry("drop the old " + table, IMPATIENT, (session, inDoubt) -> drop(session, outgoing(table)));
        }
        Set<String> referredTo = new HashSet<>(connection
                .session()
                .column("SELECT REFERENCED_TABLE_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS"
                        + " WHERE REFERENCED_TABLE_NAME LIKE '" + OUTGOING + "%'"));
        for (ObjectName table : tables) {
            ObjectName aside = outgoing(table);
            if (referredTo.contains(aside.name()) || !target.grants().seesEverything()) {
                try {
                    connection.retry("point foreign keys at " + table, IMPATIENT, (session, inDoubt) -> {
                        if (Target.exists(session, table)) {
                            session.use(table.schema());
                            connection.rename("%1$s TO %2$s, %2$s TO %1$s".formatted(table.sql(), aside.sql()));
                        }
                    });
                } catch (SqlError e) {
                    if (ServerErrors.endsRestore(e)) {
                        throw e.failure("point other tables' foreign keys at the new " + table);
                    }
                    job.omit(
                            table.toString(),
                            "other tables' foreign keys do not fit it, and now refer to %s, which does not exist: %s"
                                    .formatted(aside, e.words()));
                }
            }
        }
    }

    private static ObjectName outgoing(ObjectName table) {
        return new ObjectName(table.schema(), OUTGOING + Fingerprints.of(table.name()));
    }
}
