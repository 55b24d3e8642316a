package dev.lifeboat.core.server;

import com.google.common.collect.Comparators;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a server is behind those that it gets its writes from.
 *
 * @param behind null if that is unknown; where replication has stopped, the time since it last applied a transaction
 * @param fault why it gets no further, as a clause; null while it does
 */
public record ReplicaLag(
        @Nullable Duration behind, @Nullable String fault) {
    public static final String REMEDY =
            "Get replication going again. If the server is a replica no longer, run RESET REPLICA ALL on it.";

    /** That of the source that it is furthest behind. Empty unless it is a replica, and the account may see that. */
    public static Optional<ReplicaLag> read(Session session) {
        if (Cluster.of(session).filter(cluster -> cluster.hasLost(session)).isPresent()) {
            return Optional.of(new ReplicaLag(
                    sinceLastApplied(session, "group_replication_applier"),
                    "the server is not ONLINE in its replication group"));
        }
        List<Row> sources;
        try {
            sources = session.query(session.version().showReplicaStatus());
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
            return seemsStopped(session)
                    ? Optional.of(
                            new ReplicaLag(
                                    sinceLastApplied(session, ""),
                                    "replication seems to have stopped, which only an account with SLAVE MONITOR can see for sure"))
                    : Optional.empty();
        }
        return sources.stream().map(source -> of(source, session)).reduce(ReplicaLag::worse);
    }

    /**
     * What MariaDB shows to any account: it has a source, whose heartbeat is set, applies nothing, and has logged
     * nothing of its own since it last did.
     */
    private static boolean seemsStopped(Session session) {
        if (!session.version().has(Capability.DOMAIN_GTIDS)) {
            return false;
        }
        String status = "(SELECT VARIABLE_VALUE FROM information_schema.GLOBAL_STATUS WHERE VARIABLE_NAME = '%s')";
        Row facts =
                session.row("SELECT @@global.gtid_slave_pos, @@global.gtid_current_pos, COALESCE(%s > 0 AND %s = 0, 0)"
                        .formatted(status.formatted("SLAVE_HEARTBEAT_PERIOD"), status.formatted("SLAVES_RUNNING")));
        GtidSet replicated = GtidSet.parse(facts.text(0));
        return facts.number(2) == 1 && !replicated.isEmpty() && replicated.containsAll(GtidSet.parse(facts.text(1)));
    }

    /** Refuses a server that is not known to be within the limit. */
    public static void require(Session session, Duration limit) {
        try {
            session.query(session.version().showReplicaStatus());
        } catch (SqlError e) {
            throw e.failure("see how far behind the server is, as %s asks".formatted(Option.MAX_LAG));
        }
        read(session).ifPresent(lag -> {
            if (lag.fault != null) {
                throw Failure.refused(Subject.SERVER, "No backup was taken: %s.".formatted(lag), REMEDY);
            }
            if (lag.behind != null && lag.behind.compareTo(limit) > 0) {
                throw Failure.refused(
                        Subject.SERVER,
                        "No backup was taken: %s, and %s is %s.".formatted(lag, Option.MAX_LAG, Units.duration(limit)),
                        "Let it catch up, or back up another server.");
            }
        });
    }

    public Manifest.Lag stored() {
        return new Manifest.Lag(behind == null ? null : behind.toSeconds(), fault != null);
    }

    /** As a clause. */
    @Override
    public String toString() {
        if (fault == null) {
            return "the replica is %s behind its source".formatted(Units.duration(Objects.requireNonNull(behind)));
        }
        return behind == null
                ? fault + ", and the age of its data is unknown"
                : "%s, and its last replicated transaction is %s old".formatted(fault, Units.duration(behind));
    }

    private static ReplicaLag of(Row status, Session session) {
        boolean renamed = session.version().has(Capability.REPLICA_KEYWORDS);
        String source = renamed ? "Source" : "Master";
        String receiver = status.text((renamed ? "Replica" : "Slave") + "_IO_Running");
        if (receiver.equals("Yes") && status.textOrNull("Seconds_Behind_" + source) != null) {
            return new ReplicaLag(Duration.ofSeconds(Math.max(0, status.number("Seconds_Behind_" + source))), null);
        }
        // The server's own words may quote a row.
        long error = Math.max(status.number("Last_SQL_Errno"), status.number("Last_IO_Errno"));
        return new ReplicaLag(
                sinceLastApplied(session, status.has("Channel_Name") ? status.text("Channel_Name") : ""),
                "replication from %s %s"
                        .formatted(
                                status.text(source + "_Host"),
                                error == 0 ? "is not running" : "has failed with error " + error));
    }

    /** Servers forget it when they restart. MariaDB knows only when it applied the transaction, not when it was committed. */
    private static @Nullable Duration sinceLastApplied(Session session, String channel) {
        String last;
        if (session.version().has(Capability.APPLIED_COMMIT_TIMES)) {
            last =
                    "MAX(LAST_APPLIED_TRANSACTION_ORIGINAL_COMMIT_TIMESTAMP)) FROM performance_schema.replication_applier_status_by_worker WHERE CHANNEL_NAME = "
                            + Sql.quoted(channel);
        } else {
            last =
                    "UPDATE_TIME) FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'mysql' AND TABLE_NAME = 'gtid_slave_pos'";
        }
        return session.queryIfAllowed("SELECT UNIX_TIMESTAMP(), UNIX_TIMESTAMP(" + last).stream()
                .filter(times -> !times.isNull(1) && Double.parseDouble(times.text(1)) > 0)
                .map(times ->
                        Duration.ofSeconds(Math.max(0, times.number(0) - (long) Double.parseDouble(times.text(1)))))
                .findFirst()
                .orElse(null);
    }

    private ReplicaLag worse(ReplicaLag other) {
        return new ReplicaLag(
                behind == null || other.behind == null ? null : Comparators.max(behind, other.behind),
                fault == null ? other.fault : fault);
    }
}
