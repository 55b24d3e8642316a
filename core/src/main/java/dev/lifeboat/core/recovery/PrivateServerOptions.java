package dev.lifeboat.core.recovery;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.ServerVersion.Flavour;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Where and how a private server runs.
 *
 * @param folder where its files go for the time being
 * @param serverBin a folder to look in for the vendor's programs before the PATH
 * @param serverOptions for the server, as they are
 * @param prepareOptions for the program that prepares a physical backup, as they are
 */
public record PrivateServerOptions(
        Path folder, Optional<Path> serverBin, List<String> serverOptions, List<String> prepareOptions) {
    /** Refuses unless this user can write that much there. */
    public void requireSpace(long bytes) {
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw Failure.usage(
                    "%s is not a folder that this user can write to.".formatted(folder),
                    "Create it, or give %s another.".formatted(Option.WORK_DIR));
        }
        long free = folder.toFile().getUsableSpace();
        if (free < bytes) {
            throw Failure.refused(
                    Subject.DISK,
                    "A private server needs about %s in %s, where %s is free."
                            .formatted(Units.size(bytes), folder, Units.size(free)),
                    "Give %s a folder with more room.".formatted(Option.WORK_DIR));
        }
    }

    /** Refuses unless the programs are there to open the backup on a private server and, if asked, to replay logs onto it. */
    void requirePrograms(Manifest backup, boolean replays, Job job) {
        Manifest.Source source = backup.source();
        if (source == null || backup.kind() == Manifest.Kind.STREAM) {
            throw Failure.usage(
                    "%s is not a backup of a server, so it has no tables.".formatted(backup.name()),
                    "Read it with `lifeboat get`.");
        }
        Flavour flavour = Flavour.ofKey(source.flavor());
        ServerVersion origin = ServerVersion.parse(source.version() + (flavour == Flavour.MARIADB ? "-MariaDB" : ""));
        VendorPrograms programs = VendorPrograms.of(serverBin.orElse(null));
        List<String> needed = replays ? List.of("mysqld", "mysqlbinlog", "mysql") : List.of("mysqld");
        String remedy =
                "Install the server of %s %s (%s), which need not run. If it is not on the PATH, name its folder with %s."
                        .formatted(
                                flavour.title(),
                                origin.series(),
                                needed.stream()
                                        .map(name -> VendorPrograms.name(flavour, name))
                                        .collect(Collectors.joining(", ")),
                                Option.SERVER_BIN);
        List<Path> found = needed.stream()
                .map(name -> programs.find(flavour, name, job)
                        .orElseThrow(() -> Failure.refused(
                                Subject.DISK,
                                "This needs a private server, and %s's %s was not found."
                                        .formatted(flavour.title(), VendorPrograms.name(flavour, name)),
                                remedy)))
                .toList();
        VendorPrograms.version(found.get(0), job)
                .filter(version -> !version.canUpgradeFrom(origin)
                        || (backup.kind() == Manifest.Kind.PHYSICAL && !version.isSameSeries(origin)))
                .ifPresent(version -> {
                    throw Failure.refused(
                            Subject.DISK,
                            "This needs a private server for the data of %s, and %s is %s."
                                    .formatted(origin, found.get(0), version),
                            remedy);
                });
    }
}
