package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ServerVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The xtrabackup or mariabackup that fits a server. */
public record BackupTool(Path program, boolean mariaDb, int major, int minor, int patch) {
    private static final Pattern VERSION =
            Pattern.compile("(?:xtrabackup version|based on MariaDB server) (\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})");
    /** From this release on, XtraBackup 8.0 also takes servers that are newer than itself. */
    private static final int FORWARD_COMPATIBLE_PATCH = 34;

    /** Looks in {@code folder} and then on the PATH. Refuses if there is none, or its version does not fit. */
    public static BackupTool find(ServerVersion server, Optional<Path> folder, Job job) {
        List<String> names = server.mariaDb() ? List.of("mariadb-backup", "mariabackup") : List.of("xtrabackup");
        String remedy = "Install %s, or give its folder with --server-bin.".formatted(wantedFor(server));
        Path program = Child.find(names, folder)
                .orElseThrow(() -> Failure.refused(
                        "Physical backups of %s need %s, which is not on the PATH."
                                .formatted(server, String.join(" or ", names)),
                        remedy));
        String banner;
        try (Child child = Child.vendor(List.of(program.toString(), "--version"), false, job)) {
            banner = child.awaitLog();
        }
        Matcher version = VERSION.matcher(banner);
        if (!version.find()) {
            throw Failure.refused("%s --version gives no version:\n%s".formatted(program, banner), remedy);
        }
        BackupTool tool = new BackupTool(
                program,
                server.mariaDb(),
                Integer.parseInt(version.group(1)),
                Integer.parseInt(version.group(2)),
                Integer.parseInt(version.group(3)));
        if (!tool.fits(server)) {
            throw Failure.refused(
                    "%s is version %d.%d.%d, which does not fit %s."
                            .formatted(program, tool.major, tool.minor, tool.patch, server),
                    remedy);
        }
        return tool;
    }

    boolean fits(ServerVersion server) {
        if (server.mysql() && server.major() == 5) {
            return major == 2 && minor == 4;
        }
        boolean patchMatters = server.mysql() && major == 8 && minor == 0 && patch < FORWARD_COMPATIBLE_PATCH;
        return major == server.major() && minor == server.minor() && (!patchMatters || patch >= server.patch());
    }

    /** The option file must be the first argument. */
    List<String> backup(Path optionFile, Path scratch, int threads, OptionalLong fromLsn, List<String> extra) {
        List<String> command =
                start(optionFile, "--backup", "--stream=xbstream", "--target-dir=" + scratch, "--parallel=" + threads);
        fromLsn.ifPresent(lsn -> command.add("--incremental-lsn=" + lsn));
        command.addAll(extra);
        return command;
    }

    /**
     * One step of preparing a chain. xtrabackup must not roll back before the last step, or the later increments no
     * longer fit; mariabackup never does, and rejects the option.
     */
    List<String> prepare(Path base, Optional<Path> increment, boolean last, List<String> extra) {
        List<String> command = start(base.resolve("backup-my.cnf"), "--prepare", "--target-dir=" + base);
        if (!mariaDb && !last) {
            command.add("--apply-log-only");
        }
        increment.ifPresent(folder -> command.add("--incremental-dir=" + folder));
        command.addAll(extra);
        return command;
    }

    private List<String> start(Path optionFile, String... words) {
        List<String> command = new ArrayList<>(List.of(program.toString(), "--defaults-file=" + optionFile));
        command.addAll(List.of(words));
        return command;
    }

    private static String wantedFor(ServerVersion server) {
        String series = server.major() + "." + server.minor();
        if (server.mariaDb()) {
            return "mariadb-backup " + series;
        }
        if (series.equals("8.0")) {
            return "Percona XtraBackup 8.0.%d or later".formatted(Math.min(server.patch(), FORWARD_COMPATIBLE_PATCH));
        }
        return "Percona XtraBackup " + (server.major() == 5 ? "2.4" : series);
    }
}
