package dev.lifeboat.core.recovery;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.tuning.TuningLevel;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.server.environment.ServerOptionFile;
import dev.lifeboat.core.server.environment.SystemZone;
import dev.lifeboat.core.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A new data directory, as the destination of a restore. It is the files of a {@link RecoveredServer}, moved into place
 * only once the replay has ended and the server has shut down cleanly. A logical backup is loaded with settings that no
 * running server could take.
 */
public final class DataDirectory implements RestoreDestination {
    /** In the data directory: root's password, in a form that {@code mysql --defaults-extra-file} reads. */
    public static final String PASSWORD_FILE = "lifeboat-root.cnf";

    private static final List<String> FAST_AND_UNSAFE = List.of(
            "--innodb-doublewrite=0",
            "--performance-schema=OFF",
            "--innodb-autoinc-lock-mode=2",
            "--loose-innodb-buffer-pool-dump-at-shutdown=0");
    /** Less than this holds no server of either vendor, with its redo log and its system tables. */
    static final long EMPTY_SERVER_BYTES = 128L * Units.MIB;

    /** Tables and indexes take about this many times the size of their rows as text. */
    private static final int GROWTH = 2;

    private final RecoveredServer recovered;
    private final Job job;

    /** Refuses a folder that is not empty. {@code serverBin} is searched for the vendor's programs before the PATH. */
    public DataDirectory(Path datadir, Optional<Path> serverBin, List<String> serverOptions, Job job) {
        List<String> loadOptions =
                Stream.concat(FAST_AND_UNSAFE.stream(), serverOptions.stream()).toList();
        this.recovered = new RecoveredServer(datadir, serverBin, loadOptions, serverOptions, job::emit, job);
        this.job = job;
    }

    @Override
    public void check(LogReplay logs) {
        recovered.check(logs);
    }

    @Override
    public LoadResult load(Restorable.Logical logical, boolean dryRun, Consumer<RestorePlan> onPlan) {
        RestoreSource source = logical.source();
        source.checkPresent(job);
        recovered
                .datadir()
                .requireSpace(EMPTY_SERVER_BYTES + GROWTH * source.outline().bytes());
        if (logical.options().resume()) {
            throw Failure.usage(
                    "A restore into a data directory leaves nothing to resume.",
                    "Leave out %s.".formatted(Option.RESUME));
        }
        try {
            LoadResult loaded = recovered.load(
                    new Restorable.Logical(source, tuned(logical.options(), source), logical.logs()),
                    dryRun,
                    plan -> onPlan.accept(shown(plan)));
            if (!dryRun) {
                secure(recovered.settings(), recovered.folder(), job);
            }
            RestorePlan plan = shown(loaded.plan());
            return new LoadResult(
                    plan, loaded.report() == null ? null : loaded.report().withPlan(plan));
        } catch (IOException e) {
            throw recovered.datadir().failure(e);
        } catch (Failure e) {
            throw new Failure(
                    e.kind(),
                    e.problem(),
                    e.remedy().replace(RestoreEngine.RESUME_ADVICE, "The data directory is as it was."),
                    e);
        }
    }

    @Override
    public PrepareResult prepare(Restorable.Physical physical, boolean dryRun) {
        return recovered.prepare(physical, dryRun);
    }

    @Override
    public void replay(LogReplay logs) {
        recovered.replay(logs);
    }

    @Override
    public void finish() {
        ServerEnvironment source = recovered.environment();
        Path datadir = recovered.datadir().path();
        TextFiles.replace(
                recovered.folder().resolve(ServerOptionFile.NAME),
                ServerOptionFile.forFiles(source, datadir, recovered.fileOptions()),
                "rw-------");
        recovered.install();
        SystemZone zone = source.systemZone();
        job.note("Start the server with the option file %s%s."
                .formatted(
                        datadir.resolve(ServerOptionFile.NAME),
                        zone == null || zone.agreesWith(ZoneId.systemDefault())
                                ? ""
                                : ", and with TZ=%s, the source's time zone".formatted(zone.name())));
    }

    @Override
    public void close() {
        recovered.close();
    }

    /** A crash only costs the directory that is being made, so the redo log goes too unless the user asked for less. */
    static RestoreOptions tuned(RestoreOptions asked, RestoreSource source) {
        boolean hasSwitch = RecoveredServer.origin(source).has(Capability.REDO_LOG_SWITCH);
        return asked.toBuilder()
                .tuning(asked.tuning() == TuningLevel.AUTO && hasSwitch ? TuningLevel.MAX : asked.tuning())
                .existing(RestoreOptions.Existing.OVERWRITE)
                .build();
    }

    private RestorePlan shown(RestorePlan plan) {
        Path datadir = recovered.datadir().path();
        return plan.standingFor(
                datadir.toString(),
                "root@localhost gets a new password, which is written to %s."
                        .formatted(datadir.resolve(PASSWORD_FILE)));
    }

    /** Gives every account that could log in without a password a random one, and keeps root's. */
    private static void secure(ServerSettings settings, Path data, Job job) throws IOException {
        String rootPassword = Secret.randomPassword().reveal();
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            String canLogIn = server.version().has(Capability.HOSTLESS_ROLES)
                    ? "is_role = 'N' AND User <> 'mariadb.sys'"
                    : "account_locked = 'N'";
            for (Row row : session.query("SELECT User, Host FROM mysql.user WHERE authentication_string = ''"
                    + " AND (plugin = '' OR plugin LIKE '%\\_password') AND " + canLogIn)) {
                String account = Sql.account(row.text(0), row.text(1));
                // MariaDB's mysql.user does not show a lock.
                if (session.text("SHOW CREATE USER " + account).matches("(?s).* ACCOUNT LOCK[^`']*")) {
                    continue;
                }
                boolean root = row.text(0).equals("root");
                session.execute("ALTER USER %s IDENTIFIED BY '%s'"
                        .formatted(
                                account,
                                root ? rootPassword : Secret.randomPassword().reveal()));
                if (!root) {
                    job.omit(account, "it had no password, and now has one that nobody knows. Set one with ALTER USER");
                }
            }
        }
        Path file = Files.createFile(
                data.resolve(PASSWORD_FILE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(file, "[client]\nuser=root\npassword=" + rootPassword + "\n", StandardOpenOption.SYNC);
    }
}
