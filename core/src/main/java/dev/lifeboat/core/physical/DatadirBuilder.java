package dev.lifeboat.core.physical;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.io.Ownership;
import dev.lifeboat.core.io.PrivateFolder;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a data directory. The work is done in a folder inside it and moved up only once it is complete, so
 * no server can start on half a restore, and nothing is copied twice or written anywhere else.
 */
public final class DatadirBuilder implements AutoCloseable {
    private final Path datadir;
    private final Job job;
    private boolean created;
    private @Nullable PrivateFolder work;

    /** Refuses a folder that is not empty. */
    public DatadirBuilder(Path datadir, Job job) {
        this.datadir = datadir.toAbsolutePath();
        this.job = job;
        requireEmptyBut(this.datadir);
    }

    public Path path() {
        return datadir;
    }

    /** Refuses unless this user can write that much there. */
    public void requireSpace(long bytes) {
        Path existing = datadir;
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw Failure.refused(
                    Subject.DISK,
                    "Cannot restore into %s: %s is not a folder that this user can write to."
                            .formatted(datadir, existing),
                    "Choose another path, or run as a user who may write there.");
        }
        long free = existing.toFile().getUsableSpace();
        if (free < bytes) {
            throw Failure.refused(
                    Subject.DISK,
                    "The restore needs %s in %s, where %s is free."
                            .formatted(Units.size(bytes), existing, Units.size(free)),
                    "Free some space, or choose another disk.");
        }
    }

    /** Creates the folder to work in, and returns it. */
    public Path begin() {
        try {
            if (!Files.exists(datadir)) {
                Files.createDirectories(requireNonNull(datadir.getParent()));
                Files.createDirectory(
                        datadir, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
                created = true;
            }
        } catch (IOException e) {
            throw failure(e);
        }
        work = PrivateFolder.in(datadir);
        // Another restore may have found it empty too.
        requireEmptyBut(work.path());
        return work.path();
    }

    /** Moves up the files of {@code base}, a data directory somewhere in the folder to work in. */
    public void install(Path base) {
        try {
            moveUp(base);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public Failure failure(IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Cannot restore into %s: %s.".formatted(datadir, IoErrors.reason(cause)),
                        "Check its free space and permissions.")
                .because(cause);
    }

    /** Removes whatever was not installed. */
    @Override
    public void close() {
        if (work != null) {
            work.close();
        }
        if (created) {
            // This removes only an empty folder, which is what a failure leaves.
            datadir.toFile().delete();
        }
    }

    /** Unlike the vendor's --move-back, this follows no path that the source server's settings name. */
    private void moveUp(Path base) throws IOException {
        Ownership.handOver(base, datadir);
        job.checkCancelled();
        // Neither server starts without its system schema, so that goes last.
        Comparator<Path> systemLast =
                Comparator.comparing(file -> file.endsWith("mysql") || file.endsWith("mysql.ibd"));
        for (Path file : children(base).stream().sorted(systemLast).toList()) {
            Files.move(file, datadir.resolve(file.getFileName()));
        }
        try (FileChannel folder = FileChannel.open(datadir)) {
            folder.force(true);
        }
    }

    private void requireEmptyBut(Path own) {
        if (!Files.exists(datadir, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        String remedy = "Give an empty folder, or a path where one can be made.";
        try {
            // The top of a fresh file system has this one folder.
            if (children(datadir).stream().anyMatch(file -> !file.equals(own) && !file.endsWith("lost+found"))) {
                throw Failure.refused(Subject.DISK, datadir + " is not empty.", remedy);
            }
        } catch (IOException e) {
            throw Failure.refused(Subject.DISK, datadir + " is not a folder that can be read.", remedy)
                    .because(e);
        }
    }

    private static List<Path> children(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
