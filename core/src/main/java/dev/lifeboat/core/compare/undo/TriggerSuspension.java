package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.primitives.Bytes;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Trigger;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Fingerprints;
import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Keeps a table's triggers from firing for the undo's statements, while they go on firing for everyone else's. No server
 * has a switch for that, so each trigger is replaced, under a brief lock, by one that first looks at a session variable.
 * Meanwhile an idle trigger beside it holds its own text, from which the next undo puts it back if this one is killed.
 */
final class TriggerSuspension {
    private static final String VARIABLE = "@lifeboat_undo";
    private static final String HOLDER = "_lifeboat_undo_";

    private final ObjectName table;

    /** As their owners wrote them, in the order of firing. */
    private final List<Trigger> originals;

    private final List<String> leftHolders;

    private TriggerSuspension(ObjectName table, List<Trigger> originals, List<String> leftHolders) {
        this.table = table;
        this.originals = originals;
        this.leftHolders = leftHolders;
    }

    /** {@code present} are the triggers that the table has, or is about to be given. */
    static TriggerSuspension of(ObjectName table, List<Trigger> present, Session live) {
        List<Row> holders = live
                .query(
                        "SELECT TRIGGER_NAME, ACTION_STATEMENT FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %s AND EVENT_OBJECT_TABLE = %s ORDER BY 1"
                                .formatted(Sql.quoted(table.schema()), Sql.quoted(table.name())))
                .stream()
                .filter(row -> row.text(0).startsWith(holderPrefix(table)))
                .toList();
        Map<ObjectName, Trigger> byName = new LinkedHashMap<>();
        for (Row holder : holders) {
            Trigger held = StoredJson.read(
                    HexFormat.of().parseHex(holder.text(1).replaceAll("^DO X'|'$", "")),
                    Trigger.class,
                    "trigger " + holder.text(0));
            byName.put(held.name(), held);
        }
        // Holders are made last to first and dropped first to last, so those that exist are of the last triggers.
        List<Trigger> originals = new ArrayList<>(present.stream()
                .filter(trigger -> !byName.containsKey(trigger.name()))
                .toList());
        present.stream()
                .filter(trigger -> !trigger.definition().sql().toString().contains(VARIABLE))
                .forEach(trigger -> byName.replace(trigger.name(), trigger));
        originals.addAll(byName.values());
        return new TriggerSuspension(
                table, originals, holders.stream().map(row -> row.text(0)).toList());
    }

    List<Trigger> triggers() {
        return originals;
    }

    /** Whether an earlier undo was killed before it had put the triggers back. */
    boolean wasLeftSuspended() {
        return !leftHolders.isEmpty();
    }

    /** The lock holds on one node, so a write on another may come between a trigger's DROP and its CREATE. */
    void nameOtherWriters(Session live, Job job) {
        Cluster.of(live)
                .filter(cluster -> cluster == Cluster.GALERA
                        || live.globalVariable("group_replication_single_primary_mode")
                                .equals(Optional.of("OFF")))
                .ifPresent(cluster -> job.omit(
                        "triggers of " + table,
                        "the undo replaces them twice, and in %s a write on another node may miss them just then"
                                .formatted(cluster)));
    }

    /** What the undo's own session runs. */
    static String exemption(long token) {
        return "SET " + VARIABLE + " = " + token;
    }

    /** The server refuses a definer that the account may not use before any trigger is dropped. */
    void suspend(SqlSink sink, long token) {
        locked(sink, () -> {
            String probe = Sql.name(table.schema(), HOLDER + "probe_" + Fingerprints.of(table.name()));
            for (Trigger trigger : originals) {
                text(trigger).definer().ifPresent(definer -> {
                    sink.run("DROP TRIGGER IF EXISTS " + probe);
                    sink.run("CREATE DEFINER = %s TRIGGER %s AFTER DELETE ON %s FOR EACH ROW DO X''"
                            .formatted(definer.sql(), probe, table.sql()));
                    sink.run("DROP TRIGGER " + probe);
                });
            }
            for (int i = originals.size() - 1; i >= 0; i--) {
                if (!leftHolders.contains(holder(i))) {
                    // A file of these statements may have been interrupted before.
                    sink.run("DROP TRIGGER IF EXISTS " + Sql.name(table.schema(), holder(i)));
                    sink.run("CREATE TRIGGER %s AFTER DELETE ON %s FOR EACH ROW DO %s"
                            .formatted(
                                    Sql.name(table.schema(), holder(i)),
                                    table.sql(),
                                    Sql.literal(StoredJson.write(originals.get(i)))));
                }
            }
            try {
                originals.forEach(trigger -> replace(trigger, guarded(trigger, token), sink));
            } catch (SqlError e) {
                putBack(sink);
                throw e;
            }
        });
    }

    void resume(SqlSink sink) {
        locked(sink, () -> putBack(sink));
    }

    private void putBack(SqlSink sink) {
        originals.forEach(trigger -> replace(trigger, trigger.definition().sql(), sink));
        Set<String> holders = new TreeSet<>(leftHolders);
        IntStream.range(0, originals.size()).forEach(i -> holders.add(holder(i)));
        holders.forEach(holder -> sink.run("DROP TRIGGER IF EXISTS " + Sql.name(table.schema(), holder)));
    }

    private void locked(SqlSink sink, Runnable changes) {
        sink.run("LOCK TABLES " + table.sql() + " WRITE");
        try {
            changes.run();
        } finally {
            sink.run("UNLOCK TABLES");
        }
    }

    private void replace(Trigger trigger, RawSql sql, SqlSink sink) {
        Definition own = trigger.definition();
        sink.run("DROP TRIGGER IF EXISTS " + trigger.name().sql());
        sink.define(
                table.schema(),
                new Definition(sql, own.sqlMode(), own.characterSet(), own.collation(), own.databaseCollation(), null));
    }

    private static RawSql guarded(Trigger trigger, long token) {
        SqlText text = text(trigger);
        byte[] sql = text.bytes();
        Words words = new Words(sql, text.dialect());
        words.seek("EACH");
        words.advance();
        int body = words.previousEnd();
        boolean terminated = false; // MySQL keeps the semicolon of a trigger that came among several statements.
        for (; !words.atEnd(); words.advance()) {
            terminated = words.is(";");
        }
        return RawSql.of(Bytes.concat(
                Arrays.copyOf(sql, body),
                " IF NOT (%s <=> %d) THEN ".formatted(VARIABLE, token).getBytes(UTF_8),
                Arrays.copyOfRange(sql, body, sql.length),
                (terminated ? "\nEND IF" : "\n; END IF").getBytes(UTF_8)));
    }

    private static SqlText text(Trigger trigger) {
        Definition own = trigger.definition();
        return SqlText.of(own.sql().bytes(), Dialect.of(own.sqlMode(), own.characterSet()));
    }

    private String holder(int index) {
        return holderPrefix(table) + Strings.padStart(Integer.toString(index), 4, '0');
    }

    private static String holderPrefix(ObjectName table) {
        return HOLDER + Fingerprints.of(table.name()) + "_";
    }
}
