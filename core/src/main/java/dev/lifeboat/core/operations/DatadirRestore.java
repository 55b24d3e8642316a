package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.physical.DatadirBuilder;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.restore.BackupSource;
import dev.lifeboat.core.restore.RestoreEngine;
import dev.lifeboat.core.restore.RestoreOptions;
import dev.lifeboat.core.restore.RestorePlan;
import dev.lifeboat.core.restore.RestoreReport;
import dev.lifeboat.core.restore.RestoreSource;
import dev.lifeboat.core.restore.tuning.TuningLevel;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.PrivateFolder;
import dev.lifeboat.core.server.PrivateServer;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.VendorPrograms;
import dev.lifeboat.core.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Turns a logical backup into a data directory. A private server does the loading, with settings that no running
 * server could take, in a folder that is moved into place only once it has shut down cleanly.
 */
public final class DatadirRestore {
    /** In the data directory: root's password, in a form that {@code mysql --defaults-extra-file} reads. */
    public static final String PASSWORD_FILE = "lifeboat-root.cnf";

    private static final List<String> FAST_AND_UNSAFE = List.of(
            "--innodb-doublewrite=0",
            "--performance-schema=OFF",
            "--innodb-autoinc-lock-mode=2",
            "--loose-innodb-buffer-pool-dump-at-shutdown=0");
    /** Less than this holds no server of either vendor, with its redo log and its system tables. */
    private static final long EMPTY_SERVER_BYTES = 128L * Units.MIB;

    /** Tables and indexes take about this many times the size of their rows as text. */
    private static final int GROWTH = 2;

    /** What to restore, and where to. {@code serverBin} is a folder to look in for the server before the PATH. */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Selection selection,
            Path datadir,
            Optional<Path> serverBin,
            RestoreOptions restore) {}

    private DatadirRestore() {}

    /** Plans against an empty private server in a temporary folder. */
    public static Restore.Result plan(Options options, Job job) {
        DatadirBuilder datadir = new DatadirBuilder(options.datadir(), job);
        try (Repository repository = Repository.open(options.repository(), job);
                PrivateFolder scratch = PrivateFolder.create()) {
            Manifest backup = Restore.resolve(repository, options.name(), options.series());
            RestoreSource source = checkedSource(repository, backup, options, datadir, job);
            try (PrivateServer server = start(options, source, scratch.path().resolve("data"), job)) {
                RestorePlan plan = RestoreEngine.plan(server.settings(), source, tuned(options, source), job);
                return new Restore.Result(backup.name(), backup.series(), shown(plan, options), null);
            }
        }
    }

    public static Restore.Result run(Options options, Consumer<RestorePlan> onPlan, Job job) {
        return run(options, onPlan, data -> {}, job);
    }

    /** {@code finish} gets the loaded directory, with no server on it, before it is moved into place. */
    static Restore.Result run(Options options, Consumer<RestorePlan> onPlan, Consumer<Path> finish, Job job) {
        DatadirBuilder datadir = new DatadirBuilder(options.datadir(), job);
        try (Repository repository = Repository.open(options.repository(), job)) {
            Manifest backup = Restore.resolve(repository, options.name(), options.series());
            RestoreSource source = checkedSource(repository, backup, options, datadir, job);
            List<RestoreReport> reports = new ArrayList<>();
            datadir.build(work -> {
                Path data = work.resolve("data");
                try (PrivateServer server = start(options, source, data, job)) {
                    reports.add(load(server, source, options, onPlan, job));
                    secure(server.settings(), data, job);
                    job.phase("Shutting the private server down", 0);
                    server.shutDown();
                }
                finish.accept(data);
                return data;
            });
            RestoreReport report = reports.get(0).withPlan(shown(reports.get(0).plan(), options));
            return new Restore.Result(backup.name(), backup.series(), report.plan(), report);
        }
    }

    private static RestoreSource checkedSource(
            Repository repository, Manifest backup, Options options, DatadirBuilder datadir, Job job) {
        RestoreSource source = new BackupSource(repository, backup, options.selection());
        source.checkPresent(job);
        datadir.requireSpace(EMPTY_SERVER_BYTES + GROWTH * source.outline().bytes());
        return source;
    }

    private static RestoreReport load(
            PrivateServer server, RestoreSource source, Options options, Consumer<RestorePlan> onPlan, Job job) {
        try {
            return RestoreEngine.run(
                    server.settings(),
                    source,
                    tuned(options, source),
                    plan -> onPlan.accept(shown(plan, options)),
                    job);
        } catch (Failure e) {
            throw new Failure(
                    e.kind(),
                    e.problem(),
                    e.remedy().replace(RestoreEngine.RESUME_ADVICE, "The data directory is as it was."),
                    e);
        }
    }

    private static PrivateServer start(Options options, RestoreSource source, Path data, Job job) {
        if (options.restore().resume()) {
            throw Failure.usage(
                    "A restore into a data directory leaves nothing to resume.",
                    "Leave out %s.".formatted(Option.RESUME));
        }
        job.phase("Starting a private server", 0);
        return PrivateServer.create(
                VendorPrograms.of(options.serverBin().orElse(null)),
                origin(source).flavour(),
                data,
                FAST_AND_UNSAFE,
                job);
    }

    /** A crash only costs the directory that is being made, so the redo log goes too unless the user asked for less. */
    private static RestoreOptions tuned(Options options, RestoreSource source) {
        RestoreOptions asked = options.restore();
        boolean hasSwitch = origin(source).has(Capability.REDO_LOG_SWITCH);
        return asked.toBuilder()
                .tuning(asked.tuning() == TuningLevel.AUTO && hasSwitch ? TuningLevel.MAX : asked.tuning())
                .existing(RestoreOptions.Existing.OVERWRITE)
                .build();
    }

    private static ServerVersion origin(RestoreSource source) {
        return ServerVersion.parse(Objects.requireNonNullElse(source.outline().serverVersion(), ""));
    }

    private static RestorePlan shown(RestorePlan plan, Options options) {
        Path datadir = options.datadir().toAbsolutePath();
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
