package dev.lifeboat.core.server;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;

/** Tells one server from another, however it is reached. Backups record it, and binary logs are archived under it. */
public final class ServerIdentity {
    private ServerIdentity() {}

    /** Letters, digits and dashes. MariaDB has no UUID, so there it changes with host name, port, id or data directory. */
    public static String of(Session session) {
        boolean mariaDb = session.version().mariaDb();
        Row row = session.row(
                mariaDb
                        ? "SELECT CONCAT_WS('/', @@hostname, @@port, @@global.server_id, @@datadir)"
                        : "SELECT @@server_uuid");
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(row.bytes(0));
            return (mariaDb ? "mariadb-" : "mysql-") + HexFormat.of().formatHex(hash, 0, 8);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has SHA-256", e);
        }
    }
}
