package dev.lifeboat.core.physical;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.dump.Positions;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.xbstream.BackupInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a physical backup needs to know about its server before it starts.
 *
 * @param label tells it from other servers in the name of a series
 * @param binlogIdentity the identity under which its binary logs are archived
 * @param lineage changes when the data directory is replaced, after which LSNs no longer compare
 * @param replicaWithoutLog whether it is a MariaDB replica whose backup has no position but the one in its source's log
 */
public record SourceServer(
        ServerVersion version,
        String label,
        String binlogIdentity,
        String lineage,
        OptionalLong lsn,
        Path datadir,
        Manifest.Replication replication,
        boolean replicaWithoutLog) {
    private static final Pattern LSN = Pattern.compile("Log sequence number\\s+(\\d{1,18})");

    public static SourceServer inspect(ServerSettings settings, Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            Path datadir = Path.of(session.text("SELECT @@datadir"));
            String lineage = session.globalVariable("server_uuid").orElseGet(() -> installedAt(datadir, settings));
            Manifest.Replication replication = Positions.topology(session);
            boolean replicaWithoutLog = server.version().has(Capability.DOMAIN_GTIDS)
                    && !replication.sources().isEmpty()
                    && session.number("SELECT NOT @@log_bin AND @@gtid_slave_pos <> ''") == 1;
            return new SourceServer(
                    server.version(),
                    ServerIdentity.label(session),
                    ServerIdentity.of(session),
                    lineage,
                    lsn(session),
                    datadir,
                    replication,
                    replicaWithoutLog);
        }
    }

    /** Refuses unless the data directory is on this machine. MariaDB's has been read already, for its lineage. */
    void requireFilesHere(ServerSettings settings) {
        try {
            if (version.has(Capability.SERVER_UUID)
                    && !Files.readString(datadir.resolve("auto.cnf")).contains(lineage)) {
                throw elsewhere(datadir, settings);
            }
        } catch (IOException e) {
            throw elsewhere(datadir, settings).because(e);
        }
    }

    /** What the backup program has to be told so that it records the position. */
    public List<String> positionOptions() {
        return replicaWithoutLog ? List.of("--slave-info") : List.of();
    }

    /** Its place in replication, with the position that the backup program recorded. */
    public Manifest.Replication replicationAt(BackupInfo info) {
        List<Manifest.Upstream> sources = replication.sources();
        if (sources.size() == 1 && info.appliedPositions().size() == 1) {
            Manifest.Upstream only = sources.get(0);
            BackupInfo.Binlog at = info.appliedPositions().get(0);
            sources = List.of(new Manifest.Upstream(
                    only.serverId(), only.server(), at.file(), at.position(), true, only.running()));
        }
        return new Manifest.Replication(
                replication.serverId(), info.appliedGtids().orElse(null), sources);
    }

    /** Refuses an increment whose pages would be laid over files that they do not belong to. */
    public void requireDescendsFrom(Manifest parent) {
        Manifest.Physical physical = requireNonNull(parent.physical());
        String reason = null;
        if (!physical.lineage().isEmpty() && !physical.lineage().equals(lineage)) {
            reason = "is of another server, or the data directory has been replaced since";
        } else if (lsn.isPresent() && lsn.getAsLong() < physical.toLsn()) {
            reason = "ends at LSN %d, and the server has only reached %d".formatted(physical.toLsn(), lsn.getAsLong());
        } else if (parent.source() != null && !parent.source().version().startsWith(version.series() + ".")) {
            reason = "is of version %s, and the server is now %s"
                    .formatted(parent.source().version(), version);
        }
        if (reason != null) {
            throw Failure.refused(
                    Subject.SERVER,
                    "Cannot add an increment to %s: it %s.".formatted(parent.name(), reason),
                    "Take a full backup, without %s.".formatted(Option.INCREMENTAL));
        }
    }

    /**
     * Nothing in MariaDB's files says whose they are. Given a server on another host, mariabackup locks that one, copies
     * the files that lie at the same path here, and succeeds if their redo log is ahead.
     */
    public void requireSourceOf(BackupInfo info, ServerSettings settings, Job job) {
        long copied = Descriptions.lsns(info).to();
        if (!version.has(Capability.MARIADB_BACKUP) || copied <= lsn.orElse(copied)) {
            return;
        }
        long reached;
        try {
            reached = inspect(settings, job).lsn().orElse(copied);
        } catch (Failure failure) {
            job.checkCancelled();
            job.omit(
                    settings.address(),
                    "it could not be confirmed that the files are this server's: " + failure.problem());
            return;
        }
        if (reached < copied) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The files that were copied are another server's: they reach LSN %d, and %s has only reached %d."
                            .formatted(copied, settings.address(), reached),
                    "Run a physical backup on the server's host, or take a logical one.");
        }
    }

    private static OptionalLong lsn(Session session) {
        try {
            // The status quotes statements, in any character set.
            Matcher lsn = LSN.matcher(
                    new String(session.row("SHOW ENGINE INNODB STATUS").bytes("Status"), US_ASCII));
            return lsn.find() ? OptionalLong.of(Long.parseLong(lsn.group(1))) : OptionalLong.empty();
        } catch (SqlError e) {
            throw Failure.refused(
                            Subject.SERVER,
                            "The account cannot read InnoDB's status: " + e.getMessage(),
                            "Grant it RELOAD, PROCESS and LOCK TABLES, and BINLOG MONITOR on MariaDB or BACKUP_ADMIN, SELECT and REPLICATION CLIENT on MySQL.")
                    .because(e);
        }
    }

    /**
     * MySQL makes up a new UUID when it starts on restored files. MariaDB has none, but a restore gives its system tables
     * new modification times.
     */
    private static String installedAt(Path datadir, ServerSettings settings) {
        try {
            return Files.getLastModifiedTime(datadir.resolve("mysql/db.frm")).toString();
        } catch (IOException e) {
            throw elsewhere(datadir, settings).because(e);
        }
    }

    private static Failure elsewhere(Path datadir, ServerSettings settings) {
        return Failure.refused(
                Subject.SERVER,
                "The data directory of %s, %s, is not here or cannot be read.".formatted(settings.address(), datadir),
                "Run a physical backup on the server's host, as a user who can read its files; or take a logical one.");
    }
}
