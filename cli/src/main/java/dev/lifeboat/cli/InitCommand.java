package dev.lifeboat.cli;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.io.Ownership;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.drill.Drill;
import dev.lifeboat.core.operations.init.Init;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.storage.Provider;
import java.io.PrintWriter;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "init", description = "Set up nightly backups, prove them, and write a recovery sheet.")
final class InitCommand extends Subcommand<Init.Result> {
    @Option(
            names = {"-y", "--yes"},
            description = "Ask nothing, and take the defaults.")
    boolean yes;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "DIR",
            description = "Where the files go. Default: /etc/lifeboat for root, else ~/.config/lifeboat.")
    @Nullable
    Path output;

    @Option(names = "--copy-to", paramLabel = "REPO", description = "Also keep a copy of each backup there.")
    @Nullable
    String copyTo;

    @Option(names = "--physical", description = "Back up the server's files, not its rows.")
    boolean physical;

    @Option(
            names = "--scheduler",
            paramLabel = "systemd|cron",
            description = "What to write the jobs for. Default: systemd on Linux.")
    Init.@Nullable Scheduler scheduler;

    @Option(
            names = "--no-create-account",
            description = "Have the jobs use the given account, not a new lifeboat_backup.")
    boolean noCreateAccount;

    @Option(
            names = "--work-dir",
            paramLabel = "DIR",
            description = "Where drills put their server's files. Default: TMPDIR, or /tmp.")
    @Nullable
    Path workDir;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    ServerMixin server;

    @Mixin
    WritingMixin writing;

    @Mixin
    ServerBinMixin serverBin;

    @Mixin
    ServerOptionsMixin serverOptions;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    Init.Result run(Job job) {
        Questions questions = new Questions(host(), yes, job);
        if (!repository.isGiven()) {
            repository.repo = questions
                    .ask("Where do the backups go? A folder, or one of " + Provider.spellings() + ":", "")
                    .orElse(null);
        }
        repository.settings(job); // A missing or mistyped repository shows before the next question.
        askForServer(questions);
        ServerSettings resolved = server.server(job);
        Optional<Settings> second = Optional.ofNullable(copyTo)
                .or(() -> questions.ask("Where does a second copy go?", "nowhere"))
                .map(repository::beside);
        Path usual = Ownership.isRoot()
                ? Path.of("/etc/lifeboat")
                : Config.ownFile(host().environment()).resolveSibling("");
        Path folder = Optional.ofNullable(output)
                .or(() -> questions
                        .ask("Where do the profile, the key and the jobs go?", usual.toString())
                        .map(Path::of))
                .orElse(usual);
        Init.Scheduler chosen = Objects.requireNonNullElseGet(
                scheduler,
                () -> questions.confirm(
                                "Write the jobs for systemd? If not, they are for cron.",
                                System.getProperty("os.name").equals("Linux"))
                        ? Init.Scheduler.SYSTEMD
                        : Init.Scheduler.CRON);
        Settings given = Settings.NONE
                .with(Setting.PHYSICAL, physical ? true : null)
                .with(Setting.WORK_DIR, workDir)
                .over(repository.settings());
        return Init.run(
                new Init.Options(
                        folder,
                        resolved,
                        given,
                        second,
                        () -> !noCreateAccount
                                && questions.confirm("Create the account lifeboat_backup for the jobs?", true),
                        chosen,
                        launcher(),
                        host().environment()),
                job);
    }

    @Override
    Optional<Failure> verdict(Init.Result result) {
        return Optional.ofNullable(result.drill()).flatMap(Drill.Result::verdict);
    }

    /** What is left to do matters even with --quiet. */
    @Override
    Output output() {
        return Output.ANSWER;
    }

    @Override
    void print(Init.Result result, PrintWriter out) {
        section("Wrote:", result.files(), out);
        section(
                result.accountCreated()
                        ? "Created the jobs' account:"
                        : "The jobs log in as %s. An account of their own needs only:".formatted(result.account()),
                result.grants(),
                out);
        section("The storage has to allow the jobs:", result.bucketPolicies(), out);
        Drill.Result drill = result.drill();
        out.printf(
                "Took the backup %s, which %s.%n%nLeft for you to do:%n",
                result.backup(),
                drill == null || !drill.recorded()
                        ? "is not proven"
                        : drill.replayProven() ? "a drill proved, with the replay" : "a drill proved");
        if (result.identity() != null) {
            out.printf(
                    "- Move the private key %s off this host. Without it, the backups die with the host. The jobs do not need it.%n",
                    result.identity());
        }
        out.printf("- Keep a copy of %s elsewhere too.%n", result.recoverySheet());
        if (!result.onlyFolders().isEmpty()) {
            out.printf(
                    "- The backups are only in %s. If that is this host's disk, they die with it. Schedule a copy to another place, with the profile:%n    lifeboat copy --all --to s3://BUCKET/PREFIX%n",
                    String.join(" and ", result.onlyFolders()));
        }
        if (!result.monitored()) {
            out.println(
                    "- Add a webhook or a metrics-file to the profile. Without one, Lifeboat alerts nobody when a job fails.");
        }
        out.printf(
                "- No job can report that this host is down. Schedule this on another one that can read the backups:%n    %s%n",
                result.outsideCheck());
        if (result.statementLogging() != null) {
            out.printf(
                    "- Set %s = ON on the server, so that `binlog search` shows the statement behind an accident.%n",
                    result.statementLogging());
        }
        section("- Switch the jobs on. None runs yet:", result.enable(), out);
        section("To use the profile yourself, give --config and --profile, or run:", List.of(result.use()), out);
    }

    /** Option files and variables may well say it all, so an empty answer leaves it to them. */
    private void askForServer(Questions questions) {
        Settings known = server.settings();
        if (server.saved != null) {
            return;
        }
        if (Stream.of(Setting.HOST, Setting.PORT, Setting.SOCKET, Setting.DEFAULTS_FILE, Setting.LOGIN_PATH)
                .allMatch(setting -> known.get(setting).isEmpty())) {
            questions
                    .ask("Which server? A host, or the path of its socket:", "as for mysql")
                    .ifPresent(address -> {
                        if (address.startsWith("/")) {
                            server.socket = Path.of(address);
                        } else {
                            server.host = address;
                        }
                    });
        }
        if (known.get(Setting.USER).isEmpty()
                && known.get(Setting.DEFAULTS_FILE).isEmpty()) {
            questions
                    .ask("Which account? An administrator can create one for the jobs:", "as for mysql")
                    .ifPresent(user -> {
                        server.user = user;
                        server.askPassword |= known.get(Setting.PASSWORD).isEmpty()
                                && questions.confirm("Type its password now?", true);
                    });
        }
    }

    /** The jars are in lib, beside the launcher's bin. */
    private static Path launcher() {
        try {
            Path jar = Path.of(InitCommand.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return jar.resolveSibling("../bin/lifeboat").normalize();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void section(String heading, List<?> lines, PrintWriter out) {
        if (!lines.isEmpty()) {
            out.println(heading);
            lines.forEach(line -> out.print(line.toString().indent(4)));
            out.println();
        }
    }
}
