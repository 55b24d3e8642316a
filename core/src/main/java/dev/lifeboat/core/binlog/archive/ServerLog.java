package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Where a server's binary log stands.
 *
 * @param files the names of those that it still has, by number
 * @param now the server's time just before it was asked, so that every earlier commit lies before {@code head}
 * @param clockAhead how far our clock is ahead of the server's
 * @param filter which schemas the server leaves out of its log
 */
record ServerLog(NavigableMap<Long, String> files, Position head, Instant now, Duration clockAhead, LogFilter filter) {
    static ServerLog read(Session session, Clock clock) {
        Instant ours = clock.instant();
        Instant now = Instant.ofEpochMilli(session.number("SELECT FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000)"));
        Row status = session.first(session.version().showBinlogStatus())
                .orElseThrow(() -> Failure.refused(
                        Subject.SERVER,
                        "The server keeps no binary log.",
                        "Start it with --log-bin, and preferably --binlog-format=ROW."));
        NavigableMap<Long, String> files = new TreeMap<>();
        for (String name : session.column("SHOW BINARY LOGS")) {
            files.put(position(name, 0).file(), name);
        }
        LogFilter filter = new LogFilter(status.text(2), status.text(3));
        return new ServerLog(
                files, position(status.text(0), status.number(1)), now, Duration.between(now, ours), filter);
    }

    /** A replica's log lacks what it replicates unless it is told otherwise, and replaying it would lose that in silence. */
    static void requireComplete(Session session) {
        String logged = session.globalVariable("log_replica_updates")
                .or(() -> session.globalVariable("log_slave_updates"))
                .orElse("ON");
        if (logged.equals("OFF") && isReplica(session)) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The server is a replica that leaves replicated changes out of its binary log.",
                    "Archive from its source, or start it with --log-slave-updates.");
        }
    }

    private static boolean isReplica(Session session) {
        try {
            return session.first(session.version().showReplicaStatus()).isPresent();
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
            return session.first("SHOW GLOBAL STATUS LIKE 'Slave_running'")
                    .filter(row -> row.text(1).equals("ON"))
                    .isPresent();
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
