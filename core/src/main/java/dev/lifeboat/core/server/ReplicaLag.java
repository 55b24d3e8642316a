package dev.lifeboat.core.server;

import com.google.common.collect.Comparators;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a server is behind those that it gets its writes from.
 *
 * @param behind null if that is unknown; where replication has stopped, the time since it last applied a transaction
 * @param fault why it gets no further, as a clause; null while it does
 */
public record ReplicaLag(
        @Nullable Duration behind, @Nullable String fault, Kind kind) {
    public enum Kind {
        REPLICA,
        /** Its source is a replica too, so that {@code behind} is only the most that it can be. */
        RELAYED,
        /** Of a cluster. */
        NODE
    }

    /** A chain that has passed on nothing for this long is more likely broken than idle. */
    private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

    ReplicaLag(@Nullable Duration behind, @Nullable String fault) {
        this(behind, fault, Kind.REPLICA);
    }

    /** That of the source that it is furthest behind. Empty unless it is or seems to be a replica, or trails its cluster. */
    public static Optional<ReplicaLag> read(Session session) {
        return Stream.concat(NodeLag.read(session).stream(), ofReplica(session).stream())
                .reduce(ReplicaLag::worse);
    }

    private static Optional<ReplicaLag> ofReplica(Session session) {
        List<Row> sources;
        try {
            sources = session.query(session.version().showReplicaStatus());
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
            return UnseenReplication.lag(session);
        }
        Set<Long> sourceIds = new HashSet<>();
        sources.forEach(source ->
                sourceIds.add(source.number(source.has("Source_Server_Id") ? "Source_Server_Id" : "Master_Server_Id")));
        return sources.stream().map(source -> of(source, sourceIds, session)).reduce(ReplicaLag::worse);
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
                throw Failure.refused(Subject.SERVER, "No backup was taken: %s.".formatted(lag), lag.remedy());
            }
            if (lag.behind != null && lag.behind.compareTo(limit) > 0) {
                throw Failure.refused(
                        Subject.SERVER,
                        "No backup was taken: %s, and %s is %s.".formatted(lag, Option.MAX_LAG, Units.duration(limit)),
                        "Let it catch up, or back up another server.");
            }
        });
    }

    /** For its {@code fault}. */
    public String remedy() {
        return kind == Kind.NODE
                ? "Let the server rejoin its cluster and catch up, or use another node."
                : "Get replication going again. If the server is a replica no longer, run RESET REPLICA ALL on it.";
    }

    public Manifest.Lag stored() {
        return new Manifest.Lag(behind == null ? null : behind.toSeconds(), fault != null);
    }

    /** As a clause. */
    @Override
    public String toString() {
        if (fault == null) {
            String time = Units.duration(Objects.requireNonNull(behind));
            return switch (kind) {
                case REPLICA -> "the replica is %s behind its source".formatted(time);
                case RELAYED ->
                    "the replica's source is a replica too, and the last transaction through it is %s old"
                            .formatted(time);
                case NODE -> "the server is %s behind its cluster".formatted(time);
            };
        }
        return behind == null
                ? fault + ", and the age of its data is unknown"
                : "%s, and its last replicated transaction is %s old".formatted(fault, Units.duration(behind));
    }

    /**
     * A replica cannot tell a source that has stopped replicating from an idle one. So in a chain its data is known to
     * be only as recent as the last transaction that came through.
     */
    static ReplicaLag running(Duration shown, String channel, Set<Long> sourceIds, Session session) {
        Duration silence = cameFromFurtherUp(session, channel, sourceIds) ? sinceLastApplied(session, channel) : null;
        if (silence == null || silence.compareTo(shown) <= 0) {
            return new ReplicaLag(shown, null);
        }
        return new ReplicaLag(
                silence,
                silence.compareTo(LONGEST_SILENCE) > 0 && shown.isZero()
                        ? "the server's source is a replica too, which has either stopped or had nothing to pass on"
                        : null,
                Kind.RELAYED);
    }

    /** Whether the last transaction began on another server than the source. */
    private static boolean cameFromFurtherUp(Session session, String channel, Set<Long> sourceIds) {
        if (session.version().has(Capability.DOMAIN_GTIDS)) {
            Row own = session.row("SELECT @@global.gtid_slave_pos, @@global.server_id");
            List<Long> origins = Stream.of(own.text(0).split(",", -1))
                    .flatMap(text -> Gtid.parse(text).stream())
                    .map(gtid -> Long.valueOf(gtid.origin()))
                    .toList();
            return !origins.isEmpty() && !origins.contains(own.number(1)) && Collections.disjoint(origins, sourceIds);
        }
        return session.version().has(Capability.APPLIED_COMMIT_TIMES)
                && session.queryIfAllowed("""
                        SELECT LAST_APPLIED_TRANSACTION_ORIGINAL_COMMIT_TIMESTAMP <> LAST_APPLIED_TRANSACTION_IMMEDIATE_COMMIT_TIMESTAMP
                        FROM performance_schema.replication_applier_status_by_worker WHERE CHANNEL_NAME = %s
                        ORDER BY LAST_APPLIED_TRANSACTION_IMMEDIATE_COMMIT_TIMESTAMP DESC LIMIT 1""".formatted(Sql.quoted(channel))).stream()
                        .anyMatch(last -> last.number(0) == 1);
    }

    private static ReplicaLag of(Row status, Set<Long> sourceIds, Session session) {
        String channel = status.has("Channel_Name") ? status.text("Channel_Name") : "";
        boolean renamed = session.version().has(Capability.REPLICA_KEYWORDS);
        String source = renamed ? "Source" : "Master";
        String receiver = status.text((renamed ? "Replica" : "Slave") + "_IO_Running");
        if (receiver.equals("Yes") && status.textOrNull("Seconds_Behind_" + source) != null) {
            return running(
                    Duration.ofSeconds(Math.max(0, status.number("Seconds_Behind_" + source))),
                    channel,
                    sourceIds,
                    session);
        }
        // The server's own words may quote a row.
        long error = Math.max(status.number("Last_SQL_Errno"), status.number("Last_IO_Errno"));
        return new ReplicaLag(
                sinceLastApplied(session, channel),
                "replication from %s %s"
                        .formatted(
                                status.text(source + "_Host"),
                                error == 0 ? "is not running" : "has failed with error " + error));
    }

    /** Servers forget it when they restart. MariaDB knows only when it applied the transaction, not when it was committed. */
    static @Nullable Duration sinceLastApplied(Session session, String channel) {
        String last;
        if (session.version().has(Capability.APPLIED_COMMIT_TIMES)) {
            last =
                    "MAX(LAST_APPLIED_TRANSACTION_ORIGINAL_COMMIT_TIMESTAMP)) FROM performance_schema.replication_applier_status_by_worker WHERE CHANNEL_NAME = "
                            + Sql.quoted(channel);
        } else {
            // With gtid_pos_auto_engines there is such a table for each engine.
            last =
                    "MAX(UPDATE_TIME)) FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'mysql' AND TABLE_NAME LIKE 'gtid_slave_pos%'";
        }
        return session.queryIfAllowed("SELECT UNIX_TIMESTAMP(), UNIX_TIMESTAMP(" + last).stream()
                .filter(times -> !times.isNull(1) && Double.parseDouble(times.text(1)) > 0)
                .map(times ->
                        Duration.ofSeconds(Math.max(0, times.number(0) - (long) Double.parseDouble(times.text(1)))))
                .findFirst()
                .orElse(null);
    }

    ReplicaLag worse(ReplicaLag other) {
        return new ReplicaLag(
                behind == null || other.behind == null ? null : Comparators.max(behind, other.behind),
                fault == null ? other.fault : fault,
                fault != null ? kind : other.fault != null ? other.kind : Comparators.max(kind, other.kind));
    }
}
