package dev.lifeboat.core.operations.doctor;

import dev.lifeboat.core.binlog.archive.Archiver;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.doctor.Doctor.Purpose;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ReplicaLag;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What stands in front of the server, whom it replicates from, and who hosts it. */
final class TopologyChecks {
    private TopologyChecks() {}

    static List<Finding> run(Session session, Doctor.Options options, Job job) {
        List<Finding> findings = new ArrayList<>();
        Set<String> servers = Server.allAt(options.server(), job).keySet();
        if (servers.size() > 1) {
            findings.add(Finding.warning(
                    "topology",
                    "The address leads to several servers: %s. Each job keeps to whichever it reaches first."
                            .formatted(String.join(", ", servers)),
                    "Give the address of one server, so that every job reaches the same."));
        }
        ReplicaLag.read(session)
                .ifPresent(lag -> findings.add(
                        lag.fault() == null
                                ? Finding.ok("topology", "Now %s.".formatted(lag))
                                : Finding.warning("topology", "Now %s.".formatted(lag), lag.remedy())));
        if (options.purposes().contains(Purpose.BINLOG) && session.number("SELECT @@log_bin") == 1) {
            archiving(session, job).or(() -> rdsRetention(session)).ifPresent(findings::add);
        }
        if (session.version().text().contains("-google")) {
            findings.add(
                    Finding.ok("topology", "Cloud SQL. Backups pass over its own accounts, such as cloudsqlreplica."));
        }
        return findings;
    }

    private static Optional<Finding> archiving(Session session, Job job) {
        try {
            Archiver.check(session, job.clock());
        } catch (Failure refusal) {
            return Optional.of(Finding.problem("binary log", refusal.problem(), refusal.remedy()));
        } catch (SqlError e) {
            // The check of the privileges names what is missing.
            if (!e.denied()) {
                throw e;
            }
        }
        return Optional.empty();
    }

    private static Optional<Finding> rdsRetention(Session session) {
        String remedy = "CALL mysql.rds_set_configuration('binlog retention hours', 72);";
        try {
            return session.first("SELECT value FROM mysql.rds_configuration WHERE name = 'binlog retention hours'")
                    .map(hours -> hours.isNull(0) || hours.text(0).equals("0")
                            ? Finding.problem(
                                    "binary log",
                                    "RDS purges each file as soon as it can, perhaps before it is archived.",
                                    remedy)
                            : Finding.ok("binary log", "RDS keeps each file for %s hours.".formatted(hours.text(0))));
        } catch (SqlError e) {
            if (!e.denied() && e.errorCode() != ErrorCode.NO_SUCH_TABLE) {
                throw e;
            }
            return session.globalVariable("basedir")
                    .filter(folder -> folder.startsWith("/rdsdbbin/"))
                    .map(rds -> Finding.warning(
                            "binary log",
                            "RDS purges each file as soon as it can unless a retention is set, which this account may not see.",
                            remedy));
        }
    }
}
