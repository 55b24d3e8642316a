package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Job;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.stream.Stream;

/** A private folder that goes, with all that is left in it, when it is closed. */
record WorkFolder(Path path, Job job) implements AutoCloseable {
    static WorkFolder temporary(Job job) throws IOException {
        return new WorkFolder(Files.createTempDirectory("lifeboat-"), job);
    }

    /** Fails if it exists, so that two runs never share one. */
    static WorkFolder create(Path path, Job job) throws IOException {
        return new WorkFolder(
                Files.createDirectory(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))),
                job);
    }

    @Override
    public void close() {
        try (Stream<Path> tree = Files.walk(path)) {
            for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException | UncheckedIOException e) {
            job.warn("Could not remove %s: %s.".formatted(path, e));
        }
    }
}
