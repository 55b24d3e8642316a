package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.ScheduledEvent;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.EventStatement;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Scheduled events stay disabled from the load to the end of the replay: what they did on the source is in the log.
 * This follows the status that each had there, to give it back in the end. The scheduler itself is left alone, since
 * it serves other schemas too.
 */
public final class HeldEvents {
    private final Map<ObjectName, Boolean> enabled = new TreeMap<>();

    /** Those of a replica, to which the log has given no status yet. */
    private final Set<ObjectName> undecided = new TreeSet<>();

    /** Starts from the events of the backup. */
    public HeldEvents(List<ScheduledEvent> restored, RestoreOptions options) {
        for (ScheduledEvent event : restored) {
            ObjectName name = folded(event.name().schema(), event.name().name());
            SqlText sql = SqlText.of(event.definition().sql().bytes(), Dialect.DEFAULT);
            if (options.events() == RestoreOptions.Events.ENABLE) {
                sql = sql.withReplicatedEventEnabled();
            }
            enabled.put(name, sql.createsEnabledEvent());
            if (sql.createsReplicatedEvent() && !options.setGtidPurged()) {
                undecided.add(name);
            }
        }
    }

    void follow(EventStatement statement) {
        String name = statement.name();
        if (name == null) {
            enabled.keySet().removeIf(event -> event.schema().equals(statement.schema()));
            return;
        }
        ObjectName event = folded(statement.schema(), name);
        if (statement.verb() == EventStatement.Verb.CREATE_IF_NOT_EXISTS && enabled.containsKey(event)) {
            return;
        }
        boolean before = Boolean.TRUE.equals(enabled.remove(event));
        QualifiedName moved = statement.newName();
        boolean wasUndecided = undecided.remove(event);
        if (statement.verb() != EventStatement.Verb.DROP) {
            ObjectName now = moved == null ? event : folded(moved.schemaOr(statement.schema()), moved.name());
            enabled.put(now, Objects.requireNonNullElse(statement.enabled(), before));
            if (wasUndecided && statement.enabled() == null) {
                undecided.add(now);
            }
        }
    }

    /**
     * Gives a status to the events that were enabled on the source.
     *
     * @param reached the time of the last transaction, by which an event of one run has had it
     */
    void release(Session session, String status, Instant reached, Job job) {
        enabled.forEach((event, wasEnabled) -> {
            if (undecided.contains(event)) {
                job.omit("event " + event, Policy.REPLICATED_EVENT);
            } else if (wasEnabled) {
                try {
                    release(session, event, status, reached);
                } catch (SqlError e) {
                    if (e.connectionLost()) {
                        throw e;
                    }
                    job.omit(
                            "event " + event, "it was disabled for the replay, and could not be enabled: " + e.words());
                }
            }
        });
    }

    /** ALTER EVENT would otherwise give it this session's account and character set. */
    private static void release(Session session, ObjectName event, String status, Instant reached) {
        Optional<Row> found = session.first("SELECT EVENT_NAME, DEFINER, CHARACTER_SET_CLIENT, COLLATION_CONNECTION,"
                + " CONVERT_TZ(EXECUTE_AT, TIME_ZONE, '+00:00') <= FROM_UNIXTIME(%d)"
                        .formatted(reached.getEpochSecond())
                + " FROM information_schema.EVENTS WHERE EVENT_SCHEMA = %s AND LOWER(EVENT_NAME) = %s"
                        .formatted(Sql.quoted(event.schema()), Sql.quoted(event.name())));
        if (found.isEmpty() || found.get().number(4) == 1) {
            return;
        }
        Row row = found.get();
        int at = row.text(1).lastIndexOf('@');
        String user = row.text(1).substring(0, at);
        String host = row.text(1).substring(at + 1);
        String alter = "ALTER DEFINER = %s EVENT %s %s"
                .formatted(
                        host.isEmpty() ? Sql.name(user) : Sql.account(user, host),
                        Sql.name(event.schema(), row.text(0)),
                        status);
        session.execute("SET character_set_client = %s, collation_connection = %s"
                .formatted(Sql.quoted(row.text(2)), Sql.quoted(row.text(3))));
        try {
            session.execute(alter.getBytes(new Dialect(false, true, row.text(2)).charset()));
        } finally {
            if (session.isUsable()) {
                session.execute("SET NAMES utf8mb4");
            }
        }
    }

    /** The name of an event has no letter case. */
    private static ObjectName folded(String schema, String name) {
        return new ObjectName(schema, name.toLowerCase(Locale.ROOT));
    }
}
