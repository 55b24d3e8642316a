package dev.lifeboat.core.server;

import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** How far a cluster's node is behind the others. It is given a moment to apply what they have committed. */
final class NodeLag {
    private static final String APPLIER = "group_replication_applier";
    private static final int GROUP_WAIT_SECONDS = 5;

    private NodeLag() {}

    /** Empty if the server now has all that its cluster had committed before the call, or is in none. */
    static Optional<ReplicaLag> read(Session session) {
        return Cluster.of(session).flatMap(cluster -> switch (cluster) {
            case GALERA -> ofGalera(session);
            case GROUP_REPLICATION -> ofGroup(session);
        });
    }

    /** Galera counts what a node has yet to apply, but does not date it. */
    private static Optional<ReplicaLag> ofGalera(Session session) {
        // A node that is cut off still sends its log and, with wsrep_dirty_reads, its rows.
        if (!session.row("SHOW GLOBAL STATUS LIKE 'wsrep_ready'").text(1).equals("ON")) {
            return fault(null, "the node is not in the primary component of its Galera cluster");
        }
        // It waits for as long as the provider's repl.causal_read_timeout.
        return runsWith(session, "SELECT 1", Map.of("wsrep_sync_wait", "1", "wsrep_dirty_reads", "0"))
                ? Optional.empty()
                : fault(null, "the node has not caught up with its Galera cluster");
    }

    private static Optional<ReplicaLag> ofGroup(Session session) {
        if (Cluster.GROUP_REPLICATION.hasLost(session)) {
            return fault(
                    ReplicaLag.sinceLastApplied(session, APPLIER), "the server is not ONLINE in its replication group");
        }
        if (session
                .queryIfAllowed(
                        "SELECT 2 * SUM(MEMBER_STATE = 'UNREACHABLE') >= COUNT(*) FROM performance_schema.replication_group_members")
                .stream()
                .anyMatch(members -> members.number(0) == 1)) {
            return fault(
                    ReplicaLag.sinceLastApplied(session, APPLIER),
                    "the server cannot reach a majority of its replication group");
        }
        if (catchesUpWithGroup(session)) {
            return Optional.empty();
        }

        Duration applying = UnseenReplication.applying(session, APPLIER);
        Duration behind = applying.isZero() ? ReplicaLag.sinceLastApplied(session, APPLIER) : applying;
        return behind == null
                ? fault(null, "the server has not caught up with its replication group, or has left it")
                : Optional.of(new ReplicaLag(behind, null, ReplicaLag.Kind.NODE));
    }

    private static boolean catchesUpWithGroup(Session session) {
        List<Row> received = session.queryIfAllowed(
                "SELECT RECEIVED_TRANSACTION_SET FROM performance_schema.replication_connection_status WHERE CHANNEL_NAME = "
                        + Sql.quoted(APPLIER));
        if (!received.isEmpty()) {
            return session.number("SELECT WAIT_FOR_EXECUTED_GTID_SET(%s, %d)"
                            .formatted(Sql.quoted(received.get(0).text(0)), GROUP_WAIT_SECONDS))
                    == 0;
        }
        if (session.globalVariable("group_replication_consistency").isEmpty()) {
            return true;
        }
        // Neither takes a privilege. The first fails unless the member is ONLINE with a majority, and the second
        // waits for as long as wait_timeout.
        return runs(session, "SELECT group_replication_get_write_concurrency()")
                && runsWith(
                        session,
                        "BEGIN",
                        Map.of("group_replication_consistency", "'BEFORE'", "wait_timeout", "" + GROUP_WAIT_SECONDS));
    }

    /** Whether the statement succeeds under these settings of the session, which are then put back. */
    private static boolean runsWith(Session session, String statement, Map<String, String> settings) {
        StringJoiner changed = new StringJoiner(", ", "SET SESSION ", "");
        StringJoiner original = new StringJoiner(", ", "SET SESSION ", "");
        settings.forEach((name, value) -> {
            String before = session.text("SELECT @@session." + name);
            changed.add(name + " = " + value);
            original.add(name + " = " + (before.matches("\\d+") ? before : Sql.quoted(before)));
        });

        session.execute(changed.toString());
        try {
            return runs(session, statement);
        } finally {
            if (session.isUsable()) {
                if (session.inTransaction()) {
                    session.execute("ROLLBACK");
                }
                session.execute(original.toString());
            }
        }
    }

    private static boolean runs(Session session, String statement) {
        try {
            session.execute(statement);
            return true;
        } catch (SqlError e) {
            if (e.connectionLost() || e.denied()) {
                throw e;
            }
            return false;
        }
    }

    private static Optional<ReplicaLag> fault(@Nullable Duration behind, String clause) {
        return Optional.of(new ReplicaLag(behind, clause, ReplicaLag.Kind.NODE));
    }
}
