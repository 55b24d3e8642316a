package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/**
 * One server from its start to its stop, as a connection found it. Times are seconds by the server's clock.
 *
 * @param label its own host name and port
 * @param place the label, the server's id and its data directory
 * @param uuid empty on MariaDB
 * @param doubt how far {@code startedAt} may be too early, since it comes from two readings
 */
public record ServerRun(String label, String place, String uuid, long startedAt, long doubt, long seenAt) {
    /** {@code firstRow} runs a query on the connection, and gives the values of its one row. */
    public static ServerRun read(ServerVersion version, Function<String, List<String>> firstRow) {
        long began = System.nanoTime();
        // In hexadecimal, which no character set and no client's escaping changes.
        List<String> about = firstRow.apply(
                "SELECT HEX(CONCAT(@@hostname, ':', @@port)), HEX(CONCAT_WS('/', @@hostname, @@port, @@global.server_id, @@datadir)), %s, UNIX_TIMESTAMP() LIMIT 1"
                        .formatted(version.has(Capability.SERVER_UUID) ? "@@server_uuid" : "''"));
        long uptime = Long.parseLong(
                firstRow.apply("SHOW GLOBAL STATUS LIKE 'Uptime'").get(1));
        long now = Long.parseLong(about.get(3));
        return new ServerRun(
                new String(HexFormat.of().parseHex(about.get(0)), UTF_8),
                about.get(1),
                about.get(2),
                now - uptime,
                Duration.ofNanos(System.nanoTime() - began).toSeconds() + 1,
                now);
    }

    boolean isSameAs(ServerRun other) {
        return place.equals(other.place)
                && uuid.equals(other.uuid)
                && startedAt <= other.startedAt + other.doubt
                && other.startedAt <= startedAt + doubt;
    }

    /** A copy of a server has its names, but was already running when the original was last seen. */
    boolean isRestartOf(ServerRun earlier) {
        return (uuid.isEmpty() ? place.equals(earlier.place) : uuid.equals(earlier.uuid))
                && startedAt + doubt >= earlier.seenAt;
    }
}
