package dev.lifeboat.core.physical.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.io.ChildProcess;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.physical.CorruptionSigns;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The xtrabackup or mariabackup that fits a server. */
public record BackupTool(Path program, ServerVersion version) implements PhysicalMethod {
    /** From this release on, XtraBackup 8.0 also takes servers that are newer than itself. */
    private static final int FORWARD_COMPATIBLE_PATCH = 34;

    private static final String NO_VERSION_CHECK = "--no-version-check";

    /** Looks in {@code folder} and then on the PATH. Refuses if there is none, or its version does not fit. */
    public static BackupTool find(ServerVersion server, Optional<Path> folder, Job job) {
        String[] names = server.has(Capability.MARIADB_BACKUP)
                ? new String[] {"mariadb-backup", "mariabackup"}
                : new String[] {"xtrabackup"};
        String remedy = "Install %s, or give its folder with %s.".formatted(wantedFor(server), Option.SERVER_BIN);
        Path program = VendorPrograms.of(folder.orElse(null))
                .find(names)
                .orElseThrow(() -> Failure.refused(
                        Subject.DISK,
                        "Physical backups of %s need %s, which is not on the PATH."
                                .formatted(server, String.join(" or ", names)),
                        remedy));
        ServerVersion version = VendorPrograms.version(program, job)
                .orElseThrow(() -> Failure.refused(Subject.DISK, program + " --version gives no version.", remedy));
        BackupTool tool = new BackupTool(program, version);
        if (!tool.fits(server)) {
            throw Failure.refused(
                    Subject.DISK,
                    "%s is version %s, which does not fit %s.".formatted(program, version.text(), server),
                    remedy);
        }
        return tool;
    }

    @Override
    public Capture plan(SourceServer server, Request request, Job job) {
        return new ToolCapture(this, server, request, job);
    }

    @Override
    public void prepare(Path base, Optional<Path> increment, boolean last, List<String> options, Job job) {
        List<String> others =
                options.stream().filter(option -> !Keyring.namesKeyFile(option)).toList();
        try (Keyring.Moved keys = Keyring.pointAt(
                        options,
                        Stream.concat(Stream.of(base), increment.stream()).toList());
                ChildProcess child = ChildProcess.working(prepareCommand(base, increment, last, others), job)) {
            try {
                awaitCompletion(
                        child,
                        "Put right what it reports. %s passes options on to it.".formatted(Option.PREPARE_OPTION));
            } catch (Failure failure) {
                throw CorruptionSigns.judge(failure, child.messages());
            }
        }
    }

    /** Both vendors define success as exit 0 together with these closing words. */
    static void awaitCompletion(ChildProcess program, String remedy) {
        program.succeed(remedy);
        if (program.messages().stream().noneMatch(line -> line.endsWith("completed OK!"))) {
            throw program.failure("exited without saying that it had completed", remedy);
        }
    }

    public boolean fits(ServerVersion server) {
        if (!server.has(Capability.MARIADB_BACKUP) && !server.has(Capability.DATA_DICTIONARY)) {
            return version.series().equals("2.4");
        }
        boolean patchMatters = version.series().equals("8.0") && version.patch() < FORWARD_COMPATIBLE_PATCH;
        return version.isSameSeries(server) && (!patchMatters || version.patch() >= server.patch());
    }

    /** The option file must be the first argument. */
    public List<String> backup(
            String optionFile, Path scratch, int threads, OptionalLong fromLsn, List<String> extra, Job job) {
        List<String> command =
                start(optionFile, "--backup", "--stream=xbstream", "--target-dir=" + scratch, "--parallel=" + threads);
        // Otherwise xtrabackup reports the server's version to Percona. Not every release has the option.
        if (!version.has(Capability.MARIADB_BACKUP) && knows(NO_VERSION_CHECK, job)) {
            command.add(NO_VERSION_CHECK);
        }
        fromLsn.ifPresent(lsn -> command.add("--incremental-lsn=" + lsn));
        command.addAll(extra);
        return command;
    }

    /**
     * One step of preparing a chain. xtrabackup must not roll back before the last step, or the later increments no
     * longer fit; mariabackup never does, and rejects the option.
     */
    private List<String> prepareCommand(Path base, Optional<Path> increment, boolean last, List<String> extra) {
        List<String> command =
                start("--defaults-file=" + base.resolve("backup-my.cnf"), "--prepare", "--target-dir=" + base);
        if (!version.has(Capability.MARIADB_BACKUP) && !last) {
            command.add("--apply-log-only");
        }
        increment.ifPresent(folder -> command.add("--incremental-dir=" + folder));
        command.addAll(extra);
        return command;
    }

    private boolean knows(String option, Job job) {
        try (ChildProcess help = ChildProcess.producing(start("--no-defaults", "--help"), job)) {
            return new String(help.output().readAllBytes(), UTF_8).contains(option);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<String> start(String optionFile, String... words) {
        List<String> command = new ArrayList<>(List.of(program.toString(), optionFile));
        command.addAll(List.of(words));
        return command;
    }

    private static String wantedFor(ServerVersion server) {
        String series = server.series();
        if (server.has(Capability.MARIADB_BACKUP)) {
            return "mariadb-backup " + series;
        }
        if (series.equals("8.0")) {
            return "Percona XtraBackup 8.0.%d or later".formatted(Math.min(server.patch(), FORWARD_COMPATIBLE_PATCH));
        }
        return "Percona XtraBackup " + (server.has(Capability.DATA_DICTIONARY) ? series : "2.4");
    }
}
