package dev.lifeboat.core.dump;

import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.ServerIdentity;
import org.jspecify.annotations.Nullable;

/**
 * How far a replica had applied the binary log of one of its sources at the snapshot.
 *
 * @param channel empty for the default one
 * @param gtids MariaDB's {@code gtid_slave_pos}, or MySQL's {@code gtid_executed}; empty without GTIDs
 * @param exact false where workers apply in parallel and their own positions could not be used. The file and position may
 *     then be too early, while the GTIDs are still right.
 * @param serverId the source's; 0 if that is unknown, as in a backup of release 1.0.0
 * @param serverUuid the source's, if it is known and has one
 * @param running whether replication from it was switched on
 */
public record ReplicaPosition(
        String channel,
        String host,
        int port,
        String file,
        long position,
        String gtids,
        boolean exact,
        long serverId,
        @Nullable String serverUuid,
        boolean running) {

    ReplicaPosition at(String otherFile, long otherPosition, boolean isExact) {
        return new ReplicaPosition(
                channel, host, port, otherFile, otherPosition, gtids, isExact, serverId, serverUuid, running);
    }

    /** Without the names, which a manifest does not hold. */
    public Manifest.Upstream upstream() {
        String server = serverUuid == null || serverUuid.isEmpty() ? "" : ServerIdentity.ofUuid(serverUuid);
        return new Manifest.Upstream(serverId, server, file, position, exact, running);
    }
}
