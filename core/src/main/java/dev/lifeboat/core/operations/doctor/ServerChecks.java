package dev.lifeboat.core.operations.doctor;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.doctor.Doctor.Purpose;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.Tls;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The server's version, the connection to it, and its settings. */
final class ServerChecks {
    private ServerChecks() {}

    static List<Finding> run(Session session, Doctor.Options options) {
        List<Finding> findings =
                new ArrayList<>(List.of(version(session, options.server()), connection(session, options.server())));
        if (options.purposes().contains(Purpose.BACKUP) || options.purposes().contains(Purpose.BINLOG)) {
            findings.add(binaryLog(session, options.purposes().contains(Purpose.BINLOG)));
        }
        if (options.purposes().contains(Purpose.BACKUP)) {
            outsideTheSnapshot(session, options.selection()).ifPresent(findings::add);
        }
        if (options.purposes().contains(Purpose.RESTORE)
                && !session.globalVariable("read_only").orElse("OFF").equals("OFF")) {
            findings.add(Finding.warning(
                    "server",
                    "It is read-only, as a replica would be.",
                    "Make sure that this is the server to restore into."));
        }
        return findings;
    }

    private static Finding version(Session session, ServerSettings settings) {
        ServerVersion version = session.version();
        String detail =
                "%s at %s, as %s.".formatted(version, settings.address(), session.text("SELECT CURRENT_USER()"));
        return version.has(Capability.SUPPORTED)
                ? Finding.ok("server", detail)
                : Finding.warning("server", detail, "Lifeboat is made for MySQL from 5.7 and MariaDB from 10.5 on.");
    }

    private static Finding connection(Session session, ServerSettings settings) {
        if (settings.socket() != null) {
            return Finding.ok("connection", "A Unix socket.");
        }
        String protocol = session.first("SHOW SESSION STATUS LIKE 'Ssl_version'")
                .map(row -> row.text(1))
                .orElse("");
        Tls.Mode mode = settings.tls().mode();
        if (mode == Tls.Mode.VERIFY_CA || mode == Tls.Mode.VERIFY_IDENTITY) {
            return Finding.ok("connection", protocol + ", with the server's certificate verified.");
        }
        String detail = protocol.isEmpty() ? "Not encrypted" : protocol + ", without checking who the server is";
        return settings.host().matches("localhost|127\\.[\\d.]+|::1")
                ? Finding.ok("connection", detail + ", on this machine.")
                : Finding.warning(
                        "connection",
                        detail + ".",
                        "Use %s VERIFY_IDENTITY, with %s if need be.".formatted(Option.SSL_MODE, Option.SSL_CA));
    }

    private static Finding binaryLog(Session session, boolean needed) {
        if (!session.globalVariable("log_bin").orElse("OFF").equals("ON")) {
            String detail = "Off, so there is no recovery to a point in time.";
            String remedy = "Start the server with --log-bin and --binlog-format=ROW.";
            return needed
                    ? Finding.problem("binary log", detail, remedy)
                    : Finding.warning("binary log", detail, remedy);
        }
        String format = session.globalVariable("binlog_format").orElse("ROW");
        return format.equals("ROW") || !needed
                ? Finding.ok("binary log", "On, in the format %s.".formatted(format))
                : Finding.warning(
                        "binary log",
                        "In the format %s, which cannot always be replayed exactly.".formatted(format),
                        "Set binlog_format to ROW.");
    }

    private static Optional<Finding> outsideTheSnapshot(Session session, Selection selection) {
        List<ObjectName> tables = session.query("""
                        SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES
                        WHERE ENGINE IN ('MyISAM', 'Aria', 'MEMORY', 'CSV', 'ARCHIVE')
                          AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')""").stream()
                .map(row -> new ObjectName(row.text(0), row.text(1)))
                .filter(selection::includes)
                .toList();
        return tables.stream()
                .findFirst()
                .map(first -> Finding.warning(
                        "tables",
                        "%s without transactions, such as %s, cannot be read from a snapshot."
                                .formatted(Units.count(tables.size(), "table"), first),
                        "Convert them to InnoDB."));
    }
}
