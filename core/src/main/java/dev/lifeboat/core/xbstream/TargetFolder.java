package dev.lifeboat.core.xbstream;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the paths of a stream, which may be anything, into private files inside one folder. */
final class TargetFolder {
    private final Path root;
    private final Deque<Path> created = new ArrayDeque<>();

    TargetFolder(Path root) {
        this.root = root.toAbsolutePath();
        if (Files.exists(root) && !Files.isDirectory(root)) {
            throw Failure.refused(
                    Subject.DISK, root + " is not a folder.", "Give a folder, or a path where one can be made.");
        }
    }

    Path resolve(String path) {
        List<String> names = Arrays.stream(path.split("/", -1))
                .filter(name -> !name.equals(".") && !name.isEmpty())
                .toList();
        // The replacement character stands for bytes that are not UTF-8, and so for no one name.
        if (names.isEmpty()
                || path.startsWith("/")
                || path.endsWith("/")
                || names.contains("..")
                || path.contains("\0")
                || path.contains("\uFFFD")) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "The stream holds the path '%s', which does not name a file inside the folder.".formatted(path),
                    "Do not trust this backup. Other files can be extracted from it by name.");
        }
        return root.resolve(String.join("/", names));
    }

    String relative(Path file) {
        return root.relativize(file).toString();
    }

    /** A link on the way would lead out of the folder, so it counts as being in the way. */
    void requireFree(String path) {
        Path file = resolve(path);
        for (Path part = file; part != null && !part.equals(root); part = part.getParent()) {
            if (Files.exists(part, LinkOption.NOFOLLOW_LINKS)
                    && (part.equals(file) || !Files.isDirectory(part, LinkOption.NOFOLLOW_LINKS))) {
                throw Failure.refused(
                        Subject.DISK,
                        "Cannot extract %s: %s is in the way.".formatted(path, part),
                        "Extract into an empty folder.");
            }
        }
    }

    FileChannel create(String path) throws IOException {
        makeRoomFor(path);
        return FileChannel.open(
                resolve(path), Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), mode("rw-------"));
    }

    synchronized void makeRoomFor(String path) throws IOException {
        requireFree(path);
        createFolder(resolve(path).getParent());
    }

    synchronized void removeCreatedFolders() throws IOException {
        while (!created.isEmpty()) {
            Files.deleteIfExists(created.pop());
        }
    }

    @Override
    public String toString() {
        return root.toString();
    }

    private void createFolder(@Nullable Path folder) throws IOException {
        if (folder != null && !Files.isDirectory(folder)) {
            createFolder(folder.getParent());
            created.push(Files.createDirectory(folder, mode("rwx------")));
        }
    }

    private static FileAttribute<?> mode(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }
}
