package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.LogFilter;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.ReplicaFilters;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a restore brings back, and so which transactions belong to its replay.
 *
 * @param schemas says which users' schemas are restored, each of them whole; null if all are
 * @param restored the schemas that a logical backup brings back; null after a physical one
 * @param accounts whether accounts and the rest of the {@code mysql} schema are restored
 * @param restoringUser the account that a replay must not change, because it runs as it; empty if there is none
 * @param tables null unless the replay is cut down to these tables of the restored schemas. What a transaction did to
 *     others is then left out of it, which suits only a server that is thrown away.
 */
public record Scope(
        @Nullable Predicate<String> schemas,
        @Nullable List<String> restored,
        boolean accounts,
        String restoringUser,
        @Nullable Predicate<ObjectName> tables) {
    private static final String JOURNALS = "_lifeboat_";

    /** The one journal that outlasts its job. No logical backup has it. */
    public static final String UNDO_JOURNAL = JOURNALS + "undo";

    /** Everything, as after a physical backup. */
    public static final Scope SERVER = new Scope(null, null, true, "", null);

    boolean isPartial() {
        return schemas != null;
    }

    boolean includes(String schema) {
        return schema.equals("mysql") ? accounts : schemas == null || schemas.test(schema);
    }

    /** Whether the schema holds the journal of a restore, whose rows are logged along with those that it loads. */
    public static boolean isJournal(String schema) {
        return schema.startsWith(JOURNALS);
    }

    /** Whether this table's rows are taken out of a transaction that is replayed. */
    boolean drops(ObjectName table) {
        return (isPartial() && isJournal(table.schema()))
                || (restored != null && table.schema().equals(UNDO_JOURNAL))
                || (tables != null && !(includes(table.schema()) && tables.test(table)));
    }

    /** Whether the statement is taken out of a transaction that is replayed. */
    public boolean drops(LoggedStatement statement) {
        if (!statement.changesSchemas() || !(isPartial() || (restored != null && statement.mentions(UNDO_JOURNAL)))) {
            return false;
        }
        Set<String> named = statement.schemas();
        if (tables == null) {
            return !named.isEmpty() && named.stream().allMatch(Scope::isJournal);
        }
        Set<ObjectName> inside = statement.tables();
        return named.stream().noneMatch(this::includes)
                || (!inside.isEmpty() && inside.stream().allMatch(this::drops));
    }

    /** Refuses to replay onto a schema whose changes the source did not log. */
    void requireLogged(LogFilter filter, Job job) {
        ReplicaFilters replication = filter.replication();
        if (replication != null && restored == null) {
            replication.report(job);
        } else if (replication != null && restored != null && !restored.isEmpty()) {
            replication.report(
                    isPartial() ? Selection.exactly(restored, List.of()) : Selection.all(), restored, List.of(), job);
        }
        if (filter.isEmpty()) {
            return;
        }
        if (restored == null) {
            job.omit(
                    "the schemas that %s leaves out".formatted(filter),
                    "their changes were not logged, so they stay as the backup has them");
            return;
        }
        List<String> unlogged = restored.stream().filter(filter::leavesOut).toList();
        if (!unlogged.isEmpty()) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The source ran with %s, so its binary log lacks the changes to %s."
                            .formatted(filter, String.join(", ", unlogged)),
                    "Recover the other schemas with %s, and restore these without %s."
                            .formatted(Option.DATABASE, Option.UNTIL));
        }
        String unseen = "if their session's current schema was not a logged one, whichever tables they changed";
        if (filter.judgesWritesBySession()) {
            job.omit(
                    "statements that %s dropped".formatted(filter),
                    "with binlog_format=%s, the source did not log writes %s. Set binlog_format=ROW there, or remove the filter"
                            .formatted(filter.format(), unseen));
        } else {
            job.note("The source ran with %s, so it did not log DDL statements %s.".formatted(filter, unseen));
        }
        if (accounts && filter.leavesOut("mysql")) {
            job.omit("changes to accounts", "the source ran with %s, and may not have logged them".formatted(filter));
        }
    }
}
