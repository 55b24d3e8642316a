package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.journal.Journal;
import dev.lifeboat.core.load.journal.JournalEntries;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.table.TableSwap;
import dev.lifeboat.core.load.table.TableTask;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * Triggers that refuse other clients' writes to a replaced table from the swap, or from its creation if the old one was
 * dropped first, until its foreign keys and triggers are there. Those cannot be added before the swap, because the old table holds their names, and MariaDB cannot rename a
 * table that is locked. The guards outlast a restore that dies. The one that resumes it removes them, and any other
 * leaves them unless it replaces their table.
 */
public final class WriteGuards {

    /** The user variable that lets the restore's own connections through. */
    static final String PASS = "@lifeboat_restore";

    private static final String PREFIX = "_lifeboat_guard_";

    private final Set<ObjectName> unguarded = ConcurrentHashMap.newKeySet();
    private String ownPrefix = PREFIX;
    private volatile boolean raised;
    private boolean inherited;
    private boolean liftedEarly;

    public static boolean isGuard(String trigger) {
        return trigger.startsWith(PREFIX);
    }

    /** Takes up the guards of the restore that is being resumed, or else a name for new ones, which it records. */
    void open(Session session, Journal journal, JournalEntries past) {
        inherited = past.get(JournalEntry.GUARDS).isPresent();
        String tag = past.get(JournalEntry.GUARDS).map(JournalEntry::note).orElseGet(() -> {
            String fresh = "%08x".formatted(ThreadLocalRandom.current().nextInt());
            journal.record(session, JournalEntry.of(JournalEntry.RUN, JournalEntry.GUARDS, 0, fresh));
            return fresh;
        });
        ownPrefix = PREFIX + tag + "_";
    }

    boolean areRaised() {
        return raised;
    }

    /** Whether the table has been without its guards, so that writes may have got in. */
    boolean missed(ObjectName table) {
        return liftedEarly || unguarded.contains(table);
    }

    /** Call it before the swap, or before the first rows of a table that has none. Safe for many threads. */
    public void raise(TargetConnection connection, TableTask table, Job job) {
        raised = true;
        List<String> events = new ArrayList<>(List.of("INSERT", "UPDATE", "DELETE"));
        try {
            if (table.place.equals(table.name)) {
                // It is in view already. If an interrupted restore put it there, its guards may have been removed
                // since.
                connection.retry(
                        "find the guards of " + table.name,
                        (session, inDoubt) -> session
                                .query(
                                        "SELECT TRIGGER_NAME, EVENT_MANIPULATION FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %s AND EVENT_OBJECT_TABLE = %s"
                                                .formatted(
                                                        Sql.quoted(table.name.schema()), Sql.quoted(table.name.name())))
                                .stream()
                                .filter(trigger -> isGuard(trigger.text(0)))
                                .forEach(guard -> events.remove(guard.text(1))));
            }
            for (String event : events) {
                // The old table may still have the guards of another restore, so no name is used twice.
                connection.retry(
                        "guard " + table.name,
                        (session, inDoubt) -> session.executeIn(
                                table.name.schema(),
                                ("CREATE TRIGGER %s BEFORE %s ON %s FOR EACH ROW IF %s IS NULL THEN SIGNAL SQLSTATE '45000'"
                                                + " SET MESSAGE_TEXT = 'Lifeboat is restoring this table. Try again soon. If the restore has stopped, resume it.'; END IF")
                                        .formatted(
                                                Sql.name(
                                                        table.name.schema(),
                                                        ownPrefix
                                                                + UUID.randomUUID()
                                                                        .toString()
                                                                        .replace("-", "")),
                                                event,
                                                table.place.sql(),
                                                PASS)));
            }
            if (table.place.equals(table.name) && !events.isEmpty()) {
                noteLateGuards(connection.session(), table, job);
            }
        } catch (SqlError e) {
            if (ServerErrors.endsRestore(e)) {
                throw e.failure("guard " + table.name);
            }
            unguarded.add(table.name);
        }
    }

    private void noteLateGuards(Session session, TableTask table, Job job) {
        if (table.placement == TableTask.Placement.SHADOW || table.rows.get() > 0) {
            unguarded.add(table.name);
        } else if (table.exact && Target.hasRows(session, table.name)) {
            unguarded.add(table.name);
            job.omit(table.name.toString(), "another client wrote to it before it had its foreign keys and triggers");
        }
    }

    /** Removes any that stand while a script is still running. */
    public void liftEarly(TargetConnection connection, Supplier<Set<String>> schemas) {
        if (raised || inherited) {
            inherited = false;
            liftedEarly = true;
            lift(connection, schemas.get());
        }
    }

    /** Removes this restore's guards in these schemas. They are found by name, since a script may rename a table. */
    void lift(TargetConnection connection, Collection<String> schemas) {
        for (String schema : schemas) {
            connection.retry(
                    "let writes into " + schema,
                    (session, inDoubt) -> session
                            .column("SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = "
                                    + Sql.quoted(schema))
                            .stream()
                            .filter(trigger -> trigger.startsWith(ownPrefix))
                            .forEach(guard ->
                                    session.executeIn(schema, "DROP TRIGGER IF EXISTS " + Sql.name(schema, guard))));
        }
        raised = false;
    }

    /** Call it after {@link #lift}. */
    static void warnOfOthers(TargetConnection connection, Collection<String> schemas, Job job) {
        for (String schema : schemas) {
            connection.retry(
                    "look for guards in " + schema,
                    (session, inDoubt) -> session
                            .column(
                                    "SELECT DISTINCT EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %s AND LOCATE(%s, TRIGGER_NAME) = 1"
                                            .formatted(Sql.quoted(schema), Sql.quoted(PREFIX)))
                            .stream()
                            .filter(table -> !TableSwap.isOurs(table))
                            .forEach(table -> job.warn(
                                    "%s refuses writes, because another restore of it is unfinished. Restore it again with %s."
                                            .formatted(new ObjectName(schema, table), Option.OVERWRITE))));
        }
    }
}
