package dev.lifeboat.core.operations.init;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** The files that are written into one folder. None takes the place of another, and all can be taken back. */
final class NewFiles {
    private final Path folder;
    private final List<Path> written = new ArrayList<>();

    NewFiles(Path folder) {
        this.folder = folder;
    }

    Path path(String name) {
        return folder.resolve(name);
    }

    List<Path> written() {
        return List.copyOf(written);
    }

    void requireAbsent(String name) {
        if (Files.exists(path(name), LinkOption.NOFOLLOW_LINKS)) {
            throw Failure.refused(
                    Failure.Subject.DISK,
                    "%s exists, and nothing is overwritten.".formatted(path(name)),
                    "Name another folder with %s.".formatted(Option.OUTPUT));
        }
    }

    Path write(String name, String text) {
        return write(name, text, "rw-r--r--");
    }

    Path writeSecret(String name, String text) {
        return write(name, text, "rw-------");
    }

    void remove() {
        written.forEach(file -> file.toFile().delete());
    }

    private Path write(String name, String text, String mode) {
        requireAbsent(name);
        Path file = path(name);
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            written.add(Files.createFile(
                    file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))));
            return Files.writeString(file, text, StandardOpenOption.SYNC);
        } catch (IOException e) {
            throw TextFiles.cannotWrite(file, e);
        }
    }
}
