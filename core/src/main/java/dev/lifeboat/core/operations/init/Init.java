package dev.lifeboat.core.operations.init;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.io.ShellWords;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.operations.ArchiveBinlogs;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.operations.Increments;
import dev.lifeboat.core.operations.Keygen;
import dev.lifeboat.core.operations.doctor.Doctor;
import dev.lifeboat.core.operations.doctor.Finding;
import dev.lifeboat.core.operations.drill.Drill;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.storage.Location;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets up the nightly jobs of one server, and proves them with a first backup and its drill. */
public final class Init {
    public static final String IDENTITY = "identity.txt";

    /** The drill job's own key, so that the one for recovery can leave the host. */
    public static final String DRILL_IDENTITY = "drill.key";

    private static final Duration MAX_AGE = Duration.ofHours(26);
    private static final Settings DEFAULTS =
            Settings.NONE.with(Setting.MAX_AGE, MAX_AGE).with(Setting.MAX_DRILL_AGE, Duration.ofDays(8));

    private static final Settings RETENTION = Settings.NONE
            .with(Setting.KEEP_DAILY, 7)
            .with(Setting.KEEP_WEEKLY, 4)
            .with(Setting.KEEP_MONTHLY, 12);

    public enum Scheduler {
        SYSTEMD,
        CRON
    }

    /**
     * What to set up.
     *
     * @param given the repository, and whatever else is to go into the profile
     * @param createAccount asked only if an account for the jobs can be created; otherwise they use that of {@code server}
     * @param program the launcher that the jobs call
     */
    public record Options(
            Path folder,
            ServerSettings server,
            Settings given,
            Optional<Settings> copyTo,
            BooleanSupplier createAccount,
            Scheduler scheduler,
            Path program,
            Map<String, String> environment) {}

    /**
     * What was set up.
     *
     * @param grants the statements for an account of the jobs' own, without its password
     * @param identity the new key for recovery; null if none was made
     * @param drill null if the first drill could not be run
     * @param enable the shell commands that switch the jobs on
     * @param use the shell command after which other commands find the profile
     * @param monitored whether the jobs report to a webhook or a metrics file
     * @param onlyFolders where the backups are, if no copy goes to object storage; else empty
     * @param outsideCheck the shell command by which another host notices that the backups have stopped
     * @param statementLogging the server's variable that would log the statement beside its rows; null unless it is off
     */
    public record Result(
            List<Path> files,
            String account,
            boolean accountCreated,
            List<String> grants,
            List<String> bucketPolicies,
            @Nullable Path identity,
            Path recoverySheet,
            String backup,
            Drill.@Nullable Result drill,
            List<String> enable,
            String use,
            boolean monitored,
            List<String> onlyFolders,
            String outsideCheck,
            @Nullable String statementLogging) {}

    private final Options options;
    private final NewFiles files;
    private final Job job;

    private Init(Options options, Job job) {
        this.options = options;
        this.files = new NewFiles(options.folder().toAbsolutePath().normalize());
        this.job = job;
    }

    /** Until the first backup is complete, a failure takes back the files and the account. */
    public static Result run(Options options, Job job) {
        Init init = new Init(options, job);
        Stream.of(Profile.FILE, IDENTITY, DRILL_IDENTITY, RecoverySheet.FILE).forEach(init.files::requireAbsent);
        BackupAccount account;
        ServerEnvironment source;
        boolean archives;
        Optional<String> statementLogging;
        try (Server server = Server.connect(options.server(), job);
                Session session = server.open()) {
            account = new BackupAccount(options.server(), session, job);
            source = ServerEnvironment.read(session);
            archives = session.number("SELECT @@log_bin") == 1;
            statementLogging = archives ? statementLoggingIfOff(session) : Optional.empty();
        }
        return init.setUp(account, source, archives, statementLogging);
    }

    /** MySQL has the first of these variables, and MariaDB the second. */
    private static Optional<String> statementLoggingIfOff(Session session) {
        return Stream.of("binlog_rows_query_log_events", "binlog_annotate_row_events")
                .filter(name -> session.globalVariable(name).equals(Optional.of("OFF")))
                .findFirst();
    }

    private Result setUp(
            BackupAccount account, ServerEnvironment source, boolean archives, Optional<String> statementLogging) {
        ScheduledJobs jobs = new ScheduledJobs(options, archives, files);
        boolean creates =
                account.obstacle().isEmpty() && options.createAccount().getAsBoolean();
        account.obstacle()
                .ifPresent(reason -> job.note("The jobs use the account that was given, since %s.".formatted(reason)));
        if (!archives) {
            job.warn(
                    "The server keeps no binary log, so a recovery ends at the last backup. Switch on log_bin to archive it.");
        }
        Settings settings = Profile.server(options.server(), options.given());
        if (creates) {
            account.create();
            settings = settings.with(Setting.USER, BackupAccount.USER)
                    .with(Setting.TOKEN, null)
                    .with(Setting.PASSWORD, new SecretSource.Given(account.password()));
        }
        Config config;
        Settings profile;
        List<String> enable;
        String backup;
        try {
            if (creates) {
                account.grant();
            }
            List<Recipient> recovery = recoveryKeys();
            config = new Profile(files, options.environment(), job)
                    .write(withDefaults(withKeys(settings, recovery), source, archives), options.copyTo());
            profile = config.entry(Group.PROFILES, Profile.NAME);
            check(config, profile, archives);
            enable = jobs.write();
            files.write(
                    RecoverySheet.FILE,
                    RecoverySheet.of(
                            config, source, recovery, archives, job.clock().instant()));
            backup = backUp(profile);
        } catch (RuntimeException e) {
            files.remove();
            try {
                if (creates) {
                    account.drop();
                }
            } catch (RuntimeException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
        if (archives) {
            attempt(
                    "the first archive of binary logs",
                    () -> ArchiveBinlogs.run(
                            new ArchiveBinlogs.Options(
                                    server(profile), repository(profile), false, ArchiveBinlogs.DEFAULT_INTERVAL),
                            job));
        }
        Drill.Result drill =
                attempt("the first drill", () -> drill(profile, backup)).orElse(null);
        List<Location> locations = config.entries(Group.REPOSITORIES).values().stream()
                .flatMap(repository -> repository.get(Setting.LOCATION).stream())
                .toList();
        return new Result(
                files.written(),
                profile.get(Setting.USER).orElseThrow(),
                creates,
                account.statements(),
                locations.stream()
                        .flatMap(location -> BucketPolicy.of(location).stream())
                        .toList(),
                files.written().contains(files.path(IDENTITY)) ? files.path(IDENTITY) : null,
                files.path(RecoverySheet.FILE),
                backup,
                drill,
                enable,
                "export LIFEBOAT_CONFIG=%s LIFEBOAT_PROFILE=%s"
                        .formatted(ShellWords.quote(files.path(Profile.FILE).toString()), Profile.NAME),
                profile.get(Setting.WEBHOOK).isPresent()
                        || profile.get(Setting.METRICS_FILE).isPresent(),
                locations.stream().allMatch(location -> location.cloud().isEmpty())
                        ? locations.stream().map(Location::toString).toList()
                        : List.of(),
                "lifeboat check %s %s %s %s %dh"
                        .formatted(
                                RecoverySheet.flags(profile),
                                Option.SERIES,
                                Profile.NAME,
                                Option.MAX_AGE,
                                MAX_AGE.toHours()),
                statementLogging.orElse(null));
    }

    private List<Recipient> recoveryKeys() {
        List<Recipient> given = options.given().list(Setting.RECIPIENTS);
        return !given.isEmpty() || options.given().get(Setting.NO_ENCRYPT).orElse(false)
                ? given
                : List.of(newKey(IDENTITY));
    }

    private Settings withKeys(Settings settings, List<Recipient> recovery) {
        return recovery.isEmpty()
                ? settings
                : settings.with(
                                Setting.RECIPIENTS,
                                Stream.concat(recovery.stream(), Stream.of(newKey(DRILL_IDENTITY)))
                                        .toList())
                        .with(Setting.IDENTITY, List.of(files.path(DRILL_IDENTITY)));
    }

    private Recipient newKey(String name) {
        Keygen.Result key = Keygen.run(Optional.empty(), job);
        files.writeSecret(name, requireNonNull(key.identity()));
        return new Recipient(key.recipient());
    }

    /** The drills run on this host, so they get the key files that its server names. */
    private static Settings withDefaults(Settings settings, ServerEnvironment source, boolean archives) {
        Stream<String> keyFiles = source.settings().stream()
                .filter(setting -> setting.name().matches("file_key_management_file(name|key)"))
                .map(setting -> "--" + setting.name() + "=" + setting.value());
        List<String> serverOptions = Stream.concat(keyFiles, settings.list(Setting.SERVER_OPTIONS).stream())
                .toList();
        return settings.with(Setting.SERVER_OPTIONS, serverOptions.isEmpty() ? null : serverOptions)
                .over(DEFAULTS)
                .over(settings.retention().equals(Settings.NONE.retention()) ? RETENTION : Settings.NONE)
                .over(Settings.NONE.with(Setting.MAX_BINLOG_AGE, archives ? Duration.ofHours(1) : null));
    }

    /** Through the profile as it was written, so that what passes here passes at night. */
    private void check(Config config, Settings profile, boolean archives) {
        job.phase("Checking the server and the storage", 0);
        Set<Doctor.Purpose> purposes =
                EnumSet.of(isPhysical(profile) ? Doctor.Purpose.PHYSICAL : Doctor.Purpose.BACKUP);
        if (archives) {
            purposes.add(Doctor.Purpose.BINLOG);
        }
        Set<Finding> findings = new LinkedHashSet<>();
        for (Settings repository : config.entries(Group.REPOSITORIES).values()) {
            findings.addAll(Doctor.run(
                            new Doctor.Options(
                                    server(profile),
                                    Optional.of(repository(repository.over(profile.without(Group.REPOSITORIES)))),
                                    purposes,
                                    profile.selection(),
                                    profile.get(Setting.SERVER_BIN),
                                    PhysicalMethod.Choice.AUTO),
                            job)
                    .findings());
        }
        findings.stream()
                .filter(finding -> finding.status() == Finding.Status.WARNING
                        && !finding.subject().equals("programs"))
                .forEach(finding -> job.warn(finding.detail() + " " + finding.remedy()));
        List<Finding> problems = findings.stream()
                .filter(finding ->
                        finding.status() == Finding.Status.PROBLEM || finding.status() == Finding.Status.UNREACHABLE)
                .toList();
        new Doctor.Result(problems).verdict().ifPresent(verdict -> {
            throw new Failure(
                    verdict.kind() == Failure.Kind.FAILED ? Failure.Kind.REFUSED : verdict.kind(),
                    problems.stream().map(Finding::detail).collect(Collectors.joining("\n")) + "\nNothing was set up.",
                    problems.stream().map(Finding::remedy).collect(Collectors.joining("\n")),
                    verdict);
        });
    }

    private String backUp(Settings profile) {
        if (!isPhysical(profile)) {
            DumpOptions dump = DumpOptions.of(profile.selection());
            return Backup.run(new Backup.Options(repository(profile), server(profile), null, Profile.NAME, dump), job)
                    .name();
        }
        return Backup.run(
                        new Backup.PhysicalOptions(
                                repository(profile),
                                server(profile),
                                Optional.empty(),
                                Optional.of(Profile.NAME),
                                Increments.NEVER,
                                profile.get(Setting.SERVER_BIN),
                                Optional.empty(),
                                List.of(),
                                Optional.empty(),
                                PhysicalMethod.Choice.AUTO,
                                Optional.empty(),
                                Optional.empty()),
                        job)
                .name();
    }

    private Drill.Result drill(Settings profile, String backup) {
        return Drill.run(
                new Drill.Options(
                        repository(profile).withIdentities(profile.identities()),
                        backup,
                        Optional.empty(),
                        profile.get(Setting.SERVER_BIN),
                        Environment.workFolder(profile, options.environment()),
                        Optional.empty(),
                        profile.list(Setting.ASSERTIONS),
                        profile.list(Setting.SERVER_OPTIONS),
                        List.of(),
                        Optional.empty(),
                        true),
                job);
    }

    /** By now a backup depends on the key, so the files stay, and the user has to hear of them. */
    private <T> Optional<T> attempt(String step, Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (Failure failure) {
            job.checkCancelled();
            job.omit(step, failure.problem() + " " + failure.remedy());
            return Optional.empty();
        }
    }

    private static boolean isPhysical(Settings profile) {
        return profile.get(Setting.PHYSICAL).orElse(false);
    }

    private ServerSettings server(Settings profile) {
        return profile.server(options.environment(), job);
    }

    private RepositorySettings repository(Settings settings) {
        return settings.repository(options.environment(), job);
    }
}
