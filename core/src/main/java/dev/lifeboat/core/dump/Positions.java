package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads where a server's binary log and its replication stand. What the account may not see is absent. */
public final class Positions {
    private Positions() {}

    static Optional<Manifest.Binlog> binlog(Session session) {
        ServerVersion version = session.version();
        String gtids = version.has(Capability.DOMAIN_GTIDS) ? session.text("SELECT @@GLOBAL.gtid_binlog_pos") : "";
        return session.queryIfAllowed(version.showBinlogStatus()).stream()
                .findFirst()
                .map(row -> new Manifest.Binlog(
                        row.text(0),
                        row.number(1),
                        version.has(Capability.DOMAIN_GTIDS) ? gtids : oneLine(row.text(4))));
    }

    /** MariaDB knows the position that belongs to a session's snapshot, whatever was or was not locked. */
    static Optional<Manifest.Binlog> ofSnapshot(Session reader) {
        Map<String, String> status = new HashMap<>();
        reader.query("SHOW SESSION STATUS LIKE 'Binlog\\_snapshot\\_%'")
                .forEach(row -> status.put(row.text(0), row.text(1)));
        String file = status.getOrDefault("Binlog_snapshot_file", "");
        return file.isEmpty()
                ? Optional.empty()
                : Optional.of(new Manifest.Binlog(
                        file, Long.parseLong(status.getOrDefault("Binlog_snapshot_position", "0")), ""));
    }

    /** Adds the GTIDs to a MariaDB position. Unless they are {@code known}, the server reads its log up to there. */
    static Manifest.Binlog withGtids(Session session, Manifest.Binlog at, Optional<Manifest.Binlog> known) {
        return known.filter(other -> other.file().equals(at.file()) && other.position() == at.position())
                .orElseGet(() -> new Manifest.Binlog(
                        at.file(),
                        at.position(),
                        session
                                .queryIfAllowed("SELECT BINLOG_GTID_POS(%s, %d)"
                                        .formatted(Sql.quoted(at.file()), at.position()))
                                .stream()
                                .map(row -> row.text(0))
                                .collect(joining())));
    }

    public static List<ReplicaPosition> replicas(Session session) {
        ServerVersion version = session.version();
        boolean renamed = version.has(Capability.REPLICA_KEYWORDS);
        String source = renamed ? "Source" : "Master";
        return session.queryIfAllowed(version.showReplicaStatus()).stream()
                .map(row -> new ReplicaPosition(
                        row.text(
                                version.has(Capability.NAMED_REPLICATION_CONNECTIONS)
                                        ? "Connection_name"
                                        : "Channel_Name"),
                        row.text(source + "_Host"),
                        (int) row.number(source + "_Port"),
                        row.text("Relay_" + source + "_Log_File"),
                        row.number("Exec_" + source + "_Log_Pos"),
                        oneLine(row.text(
                                version.has(Capability.DOMAIN_GTIDS) ? "Gtid_Slave_Pos" : "Executed_Gtid_Set")),
                        true,
                        row.number(source + "_Server_Id"),
                        !version.has(Capability.SERVER_UUID) ? null : row.text(source + "_UUID"),
                        !row.text((renamed ? "Replica" : "Slave") + "_IO_Running")
                                .equals("No")))
                .toList();
    }

    /**
     * With parallel workers, MySQL's status shows only the last checkpoint. Each worker also records its own position
     * with every transaction, so the snapshot holds the true one: the furthest, provided that they commit in order.
     */
    static ReplicaPosition corrected(Session reader, ReplicaPosition shown) {
        if (!reader.version().has(Capability.WORKER_POSITIONS)
                || variable(reader, "parallel_workers").equals("0")) {
            return shown;
        }
        List<Row> workers = reader.queryIfAllowed(
                "SELECT Master_log_name, Master_log_pos FROM mysql.slave_worker_info WHERE Channel_name = "
                        + Sql.quoted(shown.channel()));
        Map.Entry<String, Long> furthest = Stream.concat(
                        Stream.of(Map.entry(shown.file(), shown.position())),
                        workers.stream().map(row -> Map.entry(row.text(0), row.number(1))))
                .max(Comparator.<Map.Entry<String, Long>>comparingInt(
                                place -> place.getKey().length())
                        .thenComparing(Map.Entry::getKey)
                        .thenComparing(Map.Entry::getValue))
                .orElseThrow();
        boolean exact =
                !workers.isEmpty() && variable(reader, "preserve_commit_order").equals("ON");
        return exact
                ? shown.at(furthest.getKey(), furthest.getValue(), true)
                : shown.at(shown.file(), shown.position(), false);
    }

    /**
     * What the reader's snapshot holds by replication. MariaDB commits that to a table with each transaction, and keeps
     * it after replication is removed.
     */
    static Manifest.Replication replication(Session reader, List<ReplicaPosition> sources) {
        GtidSet applied = new GtidSet();
        sources.forEach(source -> applied.addAll(GtidSet.parse(source.gtids())));
        if (reader.version().has(Capability.DOMAIN_GTIDS)) {
            reader.queryIfAllowed(
                            "SELECT CONCAT_WS('-', domain_id, server_id, seq_no) FROM mysql.gtid_slave_pos last"
                                    + " WHERE sub_id = (SELECT MAX(sub_id) FROM mysql.gtid_slave_pos WHERE domain_id = last.domain_id)")
                    .forEach(row -> applied.addAll(GtidSet.parse(row.text(0))));
            if (applied.isEmpty() && sources.isEmpty() && !isReplicating(reader)) {
                applied.addAll(GtidSet.parse(reader.text("SELECT @@GLOBAL.gtid_slave_pos")));
            }
        }
        return new Manifest.Replication(
                serverId(reader),
                applied.toString(),
                sources.stream().map(ReplicaPosition::upstream).toList());
    }

    /** For a backup whose moment is not this one, so without any position. */
    public static Manifest.Replication topology(Session session) {
        return new Manifest.Replication(
                serverId(session),
                null,
                replicas(session).stream()
                        .map(source -> source.at("", 0, false).upstream())
                        .toList());
    }

    /** Any account may ask this, but it does not see a replica that is stopped. */
    public static boolean isReplicating(Session session) {
        return session.query("SHOW GLOBAL STATUS WHERE Variable_name IN ('Slave_running', 'Slaves_running')").stream()
                .anyMatch(row -> !Set.of("OFF", "0").contains(row.text(1)));
    }

    private static long serverId(Session session) {
        return session.number("SELECT @@GLOBAL.server_id");
    }

    private static String variable(Session session, String suffix) {
        return session.globalVariable("replica_" + suffix)
                .or(() -> session.globalVariable("slave_" + suffix))
                .orElse("");
    }

    private static String oneLine(String gtids) {
        return gtids.replace("\n", "");
    }
}
