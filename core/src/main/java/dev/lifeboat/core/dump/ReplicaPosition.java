package dev.lifeboat.core.dump;

/**
 * How far a replica had applied the binary log of one of its sources at the snapshot.
 *
 * @param channel empty for the default one
 * @param gtids MariaDB's {@code gtid_slave_pos}, or MySQL's {@code gtid_executed}; empty without GTIDs
 * @param exact false where workers apply in parallel and their own positions could not be used. The file and position may
 *     then be too early, while the GTIDs are still right.
 */
public record ReplicaPosition(
        String channel, String host, int port, String file, long position, String gtids, boolean exact) {}
