package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.repository.Layout;

/** Tells one server from another, however it is reached. Backups record it, and binary logs are archived under it. */
public final class ServerIdentity {
    private ServerIdentity() {}

    /** Letters, digits and dashes. MariaDB has no UUID, so there it changes with host name, port, id or data directory. */
    public static String of(Session session) {
        boolean lacksUuid = !session.version().has(Capability.SERVER_UUID);
        Row row = session.row(
                lacksUuid
                        ? "SELECT CONCAT_WS('/', @@hostname, @@port, @@global.server_id, @@datadir)"
                        : "SELECT @@server_uuid");
        return of(session.version().flavour(), row.bytes(0));
    }

    /** That of the MySQL server with this UUID. */
    public static String ofUuid(String uuid) {
        return of(ServerVersion.Flavour.MYSQL, uuid.getBytes(UTF_8));
    }

    private static String of(ServerVersion.Flavour flavour, byte[] traits) {
        return flavour.key() + "-" + Layout.sha256(traits).substring(0, 16);
    }

    /** Its own host name and port, which tell it from others in the name of a series. */
    public static String label(Session session) {
        return session.text("SELECT CONCAT(@@hostname, '-', @@port)");
    }
}
