package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.dump.Positions;
import dev.lifeboat.core.dump.ReplicaFilters;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.ReplicaLag;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a server's binary log stands.
 *
 * @param files the names of those that it still has, by number
 * @param now the server's time just before it was asked, so that every earlier commit lies before {@code head}
 * @param clockAhead how far our clock is ahead of the server's
 * @param filter which schemas the server leaves out of its log
 * @param executed no more than it had at {@code head}: MySQL's {@code gtid_executed}, or MariaDB's {@code gtid_slave_pos}
 * @param sources empty unless it is a replica, and the account may see that
 */
record ServerLog(
        NavigableMap<Long, String> files,
        Position head,
        Instant now,
        Duration clockAhead,
        LogFilter filter,
        boolean mariaDb,
        long serverId,
        GtidSet executed,
        boolean logsReplicated,
        List<ReplicaPosition> sources,
        @Nullable ReplicaLag lag) {

    static ServerLog read(Session session, Clock clock) {
        boolean mariaDb = session.version().has(Capability.DOMAIN_GTIDS);
        Instant ours = clock.instant();
        Row facts = session.row(
                "SELECT FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000), @@global.server_id, @@global.binlog_format, @@global."
                        + (mariaDb ? "gtid_slave_pos" : "gtid_executed"));
        Instant now = Instant.ofEpochMilli(facts.number(0));
        ReplicaLag lag = ReplicaLag.read(session).orElse(null);
        Row status = session.first(session.version().showBinlogStatus())
                .orElseThrow(() -> Failure.refused(
                        Subject.SERVER,
                        "The server keeps no binary log.",
                        "Start it with --log-bin, and preferably --binlog-format=ROW."));
        NavigableMap<Long, String> files = new TreeMap<>();
        for (String name : session.column("SHOW BINARY LOGS")) {
            files.put(position(name, 0).file(), name);
        }
        String logsReplicated = session.globalVariable("log_slave_updates")
                .or(() -> session.globalVariable("log_replica_updates"))
                .orElse("ON");
        ReplicaFilters dropped = ReplicaFilters.read(session);
        return new ServerLog(
                files,
                position(status.text(0), status.number(1)),
                now,
                Duration.between(now, ours),
                new LogFilter(
                        status.text(2),
                        status.text(3),
                        dropped.isEmpty() ? null : dropped,
                        (status.text(2) + status.text(3)).isEmpty() ? null : facts.text(2)),
                mariaDb,
                facts.number(1),
                GtidSet.parse(facts.text(3)),
                logsReplicated.equals("ON"),
                Positions.replicas(session),
                lag);
    }

    static void requireFiles(Session session) {
        session.globalVariable("binlog_storage_engine")
                .filter(engine -> !engine.isEmpty())
                .ifPresent(engine -> {
                    throw Failure.refused(
                            Subject.SERVER,
                            "The server has binlog_storage_engine=%s, and a binary log in that form cannot be archived."
                                    .formatted(engine),
                            "Start it without that option.");
                });
    }

    /** A replica's log lacks what it replicates unless it is told otherwise. */
    void requireComplete(Session session) {
        if (!logsReplicated && Cluster.of(session).isPresent()) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The server is a cluster's node that leaves the other nodes' changes out of its binary log.",
                    "Start it with --log-slave-updates.");
        }
        if (!logsReplicated
                && (!sources.isEmpty() || Positions.isReplicating(session) || mayBeStoppedReplica(session))) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The server is a replica that leaves replicated changes out of its binary log.",
                    "Archive from its source, or start it with --log-slave-updates."
                            + (sources.isEmpty()
                                    ? " If it is a replica no longer, grant this account SLAVE MONITOR to see that."
                                    : ""));
        }
    }

    /** MariaDB logs nothing for what a replication filter drops, and that is no loss to the replica's own data. */
    boolean executedMustBeLogged() {
        return !mariaDb || !logsReplicated;
    }

    @Nullable
    String baseName() {
        String name = files.get(head.file());
        return name == null ? null : name.substring(0, name.lastIndexOf('.'));
    }

    boolean replicatesUnlogged() {
        return !logsReplicated && !executed.isEmpty();
    }

    /** For an account that may not see the status of replication: the last that the server did was to replicate. */
    private boolean mayBeStoppedReplica(Session session) {
        if (!mariaDb
                || GtidSet.parse(session.text("SELECT @@global.gtid_binlog_pos"))
                        .containsAll(executed)) {
            return false;
        }
        try {
            return session.first(session.version().showReplicaStatus()).isPresent();
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
            return true;
        }
    }

    private static Position position(String file, long offset) {
        return Position.of(file, offset)
                .orElseThrow(() -> Failure.failed(
                        Subject.SERVER,
                        "The binary log %s has no number.".formatted(file),
                        "Check the server's --log-bin."));
    }
}
