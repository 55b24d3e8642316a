package dev.lifeboat.core.server;

import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a server shows of its replication to an account that may not run SHOW REPLICA STATUS. */
final class UnseenReplication {
    private UnseenReplication() {}

    static Optional<ReplicaLag> lag(Session session) {
        if (session.version().has(Capability.DOMAIN_GTIDS)) {
            return seemsStopped(session)
                    ? Optional.of(
                            new ReplicaLag(
                                    ReplicaLag.sinceLastApplied(session, ""),
                                    "replication seems to have stopped, which only an account with SLAVE MONITOR can see for sure"))
                    : Optional.empty();
        }
        try {
            return session.query("""
                            SELECT CHANNEL_NAME, receiver.SERVICE_STATE = 'ON' AND applier.SERVICE_STATE = 'ON'
                            FROM performance_schema.replication_connection_status receiver
                            JOIN performance_schema.replication_applier_status applier USING (CHANNEL_NAME)
                            WHERE CHANNEL_NAME NOT LIKE 'group\\_replication\\_%'""").stream()
                    .map(channel -> channel.number(1) == 1
                            ? ReplicaLag.running(applying(session, channel.text(0)), channel.text(0), Set.of(), session)
                            : new ReplicaLag(
                                    ReplicaLag.sinceLastApplied(session, channel.text(0)),
                                    "replication is not running"))
                    .reduce(ReplicaLag::worse);
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
            return seemsToBeAReplica(session)
                    ? Optional.of(
                            new ReplicaLag(
                                    null,
                                    "the server seems to be a replica, and only an account with REPLICATION CLIENT can see whether it has stopped"))
                    : Optional.empty();
        }
    }

    /** The age of the oldest transaction that MySQL is applying. */
    static Duration applying(Session session, String channel) {
        return !session.version().has(Capability.APPLIED_COMMIT_TIMES)
                ? Duration.ZERO
                : Duration.ofSeconds(session.queryIfAllowed("""
                        SELECT GREATEST(0, UNIX_TIMESTAMP() - FLOOR(MIN(NULLIF(UNIX_TIMESTAMP(APPLYING_TRANSACTION_ORIGINAL_COMMIT_TIMESTAMP), 0))))
                        FROM performance_schema.replication_applier_status_by_worker WHERE CHANNEL_NAME = %s""".formatted(Sql.quoted(channel))).stream()
                        .mapToLong(age -> age.number(0))
                        .sum());
    }

    /**
     * What MariaDB shows to any account: it has a source, whose heartbeat is set, one of its two threads is down, and
     * it has logged nothing of its own since it last applied anything. Of named connections it shows only how many
     * apply, so there it takes {@code read_only} as the sign of a source.
     */
    private static boolean seemsStopped(Session session) {
        String status = "(SELECT VARIABLE_VALUE FROM information_schema.GLOBAL_STATUS WHERE VARIABLE_NAME = '%s')";
        Row facts = session.row(
                "SELECT @@global.gtid_slave_pos, @@global.gtid_current_pos, COALESCE(%s > 0 AND %s = 'OFF', 0), %s = 0"
                        .formatted(
                                status.formatted("SLAVE_HEARTBEAT_PERIOD"),
                                status.formatted("SLAVE_RUNNING"),
                                status.formatted("SLAVES_RUNNING")));
        boolean down = facts.number(2) == 1
                || (facts.number(3) == 1
                        && !session.globalVariable("read_only").orElse("OFF").equals("OFF")
                        && Cluster.of(session).isEmpty());
        GtidSet replicated = GtidSet.parse(facts.text(0));
        return down && !replicated.isEmpty() && replicated.containsAll(GtidSet.parse(facts.text(1)));
    }

    /**
     * What MySQL shows to any account: it is read-only, it hands out GTIDs and has only those of other servers, or replication was started or
     * stopped since the server's own start and nothing was reset.
     */
    private static boolean seemsToBeAReplica(Session session) {
        if (Cluster.of(session).isPresent()) {
            return false;
        }
        Map<String, Long> counts = new HashMap<>();
        session.query("SHOW GLOBAL STATUS WHERE Variable_name REGEXP '^Com_(reset|(replica|slave)_(start|stop))$'")
                .forEach(row -> counts.put(row.text(0), row.number(1)));
        return session.number(
                                "SELECT @@global.read_only OR (@@global.gtid_mode LIKE 'ON%' AND @@global.gtid_executed <> '' AND INSTR(@@global.gtid_executed, @@server_uuid) = 0)")
                        == 1
                || (counts.getOrDefault("Com_reset", 0L) == 0
                        && counts.values().stream().anyMatch(count -> count > 0));
    }
}
