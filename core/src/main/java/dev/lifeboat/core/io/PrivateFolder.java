package dev.lifeboat.core.io;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A temporary folder that only this user can enter. Closing it deletes it. */
public final class PrivateFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PrivateFolder.class);

    private final Path path;

    private PrivateFolder(Path path) {
        this.path = path;
    }

    public static PrivateFolder create() {
        return in(Path.of(System.getProperty("java.io.tmpdir")));
    }

    public static PrivateFolder in(Path parent) {
        try {
            return new PrivateFolder(
                    Files.createTempDirectory(parent, "lifeboat").toAbsolutePath());
        } catch (IOException e) {
            throw unwritable(parent, e);
        }
    }

    public Path path() {
        return path;
    }

    /** Creates a file with mode 0600. */
    public Path write(String name, String text) {
        try {
            Path file = Files.createFile(
                    path.resolve(name),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw unwritable(path, e);
        }
    }

    @Override
    public void close() {
        try (Stream<Path> tree = Files.walk(path)) {
            for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(entry);
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("Could not delete {}", path, e);
        }
    }

    private static Failure unwritable(Path folder, IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Could not write a temporary file in %s: %s.".formatted(folder, IoErrors.reason(cause)),
                        "Make room there, or name another folder with LIFEBOAT_JAVA_OPTS=-Djava.io.tmpdir=DIR.")
                .because(cause);
    }
}
