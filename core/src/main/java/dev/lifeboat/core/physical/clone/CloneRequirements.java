package dev.lifeboat.core.physical.clone;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Session;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a server and an account must be like for CLONE to copy all of it, and no key with it. */
public final class CloneRequirements {
    /** All on {@code *.*}. Without SELECT the account cannot see which tables CLONE would leave empty. */
    private static final List<String> PRIVILEGES = List.of("BACKUP_ADMIN", "SELECT", "PROCESS", "RELOAD");

    private static final long SMALLEST_PACKET = 2L * Units.MIB;
    private static final String OTHER_WAYS = "Use xtrabackup on the server's host, or take a logical backup.";

    private CloneRequirements() {}

    /** A refusal for each requirement that is not met. */
    public static List<Failure> unmet(Session session) {
        if (!session.version().has(Capability.CLONE_PLUGIN)) {
            return List.of(Failure.refused(
                    Subject.SERVER,
                    "%s has no CLONE plugin, which came with MySQL 8.0.17.".formatted(session.version()),
                    "Use %s vendor on the server's host, or take a logical backup.".formatted(Option.METHOD)));
        }
        Privileges privileges = Privileges.of(session);
        return Stream.of(
                        plugin(session),
                        grants(privileges),
                        packetSize(session),
                        redoLog(session),
                        privileges.global("PROCESS") ? encryption(session) : Optional.<Failure>empty())
                .flatMap(Optional::stream)
                .toList();
    }

    static void require(Session session) {
        List<Failure> unmet = unmet(session);
        if (!unmet.isEmpty()) {
            throw Failure.refused(
                    Subject.SERVER,
                    unmet.stream().map(Failure::problem).collect(Collectors.joining(" ")),
                    unmet.stream().map(Failure::remedy).collect(Collectors.joining(" ")));
        }
    }

    /** The server sends the key of whatever is encrypted in clear, for a recipient to wrap with its own keyring. */
    static Failure encrypted(String what) {
        return Failure.refused(
                Subject.SERVER,
                "%s is encrypted, and CLONE would put its key into the backup in clear.".formatted(what),
                OTHER_WAYS);
    }

    private static Optional<Failure> plugin(Session session) {
        List<String> status =
                session.column("SELECT PLUGIN_STATUS FROM information_schema.PLUGINS WHERE PLUGIN_NAME = 'clone'");
        if (status.contains("ACTIVE")) {
            return Optional.empty();
        }
        return Optional.of(
                status.isEmpty()
                        ? Failure.refused(
                                Subject.SERVER,
                                "The server has not loaded the CLONE plugin.",
                                "Run this on it once: INSTALL PLUGIN clone SONAME 'mysql_clone.so';")
                        : Failure.refused(
                                Subject.SERVER,
                                "The server's CLONE plugin is turned off.",
                                "Start the server with --clone=ON."));
    }

    private static Optional<Failure> grants(Privileges privileges) {
        String missing = PRIVILEGES.stream()
                .filter(privilege -> !privileges.global(privilege))
                .collect(Collectors.joining(", "));
        if (!missing.isEmpty()) {
            return Optional.of(Failure.refused(
                    Subject.SERVER,
                    "The account lacks %s, which a backup by CLONE needs.".formatted(missing),
                    "GRANT %s ON *.* TO %s;".formatted(missing, privileges.account())));
        }
        return privileges.partlyRevoked().stream()
                .filter(schema -> !privileges.onSchema("SELECT", schema))
                .findFirst()
                .map(schema -> Failure.refused(
                        Subject.SERVER,
                        "The account cannot see whether schema %s has tables that CLONE would leave empty."
                                .formatted(schema),
                        "GRANT SELECT ON %s TO %s;".formatted(privileges.grantTarget(schema), privileges.account())));
    }

    private static Optional<Failure> packetSize(Session session) {
        if (session.number("SELECT @@GLOBAL.max_allowed_packet") < SMALLEST_PACKET) {
            return Optional.of(Failure.refused(
                    Subject.SERVER,
                    "CLONE needs a max_allowed_packet of at least 2 MiB.",
                    "SET PERSIST max_allowed_packet = 67108864;"));
        }
        return Optional.empty();
    }

    private static Optional<Failure> redoLog(Session session) {
        return session.first("SHOW GLOBAL STATUS LIKE 'Innodb_redo_log_enabled'")
                .filter(row -> row.text(1).equals("OFF"))
                .map(row -> Failure.refused(
                        Subject.SERVER,
                        "CLONE needs the redo log, which is disabled.",
                        "ALTER INSTANCE ENABLE INNODB REDO_LOG;"));
    }

    private static Optional<Failure> encryption(Session session) {
        return Stream.of("redo", "undo")
                .filter(log -> session.number("SELECT @@innodb_%s_log_encrypt".formatted(log)) != 0)
                .map(log -> "The %s log".formatted(log))
                .findFirst()
                .or(() -> session.first(
                                "SELECT NAME FROM information_schema.INNODB_TABLESPACES WHERE ENCRYPTION = 'Y' LIMIT 1")
                        .map(row -> "Tablespace " + row.text(0)))
                .map(CloneRequirements::encrypted);
    }
}
