package dev.lifeboat.core.source.input;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A folder on disk. A link that leads out of it is listed, so that it is not missed, but refuses to be read. */
record LocalFolder(Path root) implements Folder {
    static DumpFile file(String name, Path path) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            return DumpFile.seekable(
                    name,
                    attributes.size(),
                    attributes.lastModifiedTime().toString(),
                    () -> Files.newByteChannel(path));
        } catch (IOException e) {
            throw GuardedStream.unreadable(path.toString(), e);
        }
    }

    @Override
    public List<DumpFile> files() {
        return names(path -> Files.isRegularFile(path) || (Files.isSymbolicLink(path) && !Files.isDirectory(path)))
                .stream()
                .map(this::member)
                .toList();
    }

    @Override
    public List<String> folders() {
        return names(Files::isDirectory);
    }

    @Override
    public Optional<DumpFile> find(String path) {
        try {
            return Files.isRegularFile(root.resolve(path)) ? Optional.of(member(path)) : Optional.empty();
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    private DumpFile member(String name) {
        try {
            Path real = root.resolve(name).toRealPath();
            if (real.startsWith(root.toRealPath()) && Files.isRegularFile(real)) {
                return file(name, real);
            }
        } catch (IOException e) {
            return DumpFile.repeatable(name, 0, "", () -> {
                throw GuardedStream.unreadable(name, e);
            });
        }
        return DumpFile.repeatable(name, 0, "", () -> {
            throw Failure.refused(
                    Subject.INPUT,
                    "%s is a link that leads out of %s.".formatted(name, root),
                    "Put the file itself in the folder.");
        });
    }

    private List<String> names(Predicate<Path> wanted) {
        try (Stream<Path> entries = Files.list(root)) {
            List<String> names = entries.filter(wanted)
                    .map(path -> path.getFileName().toString())
                    .filter(name -> !Archives.isClutter(name))
                    .limit(Archives.MAX_FILES + 1L)
                    .sorted()
                    .toList();
            Archives.checkCount(root.toString(), names.size());
            return names;
        } catch (IOException e) {
            throw GuardedStream.unreadable(root.toString(), e);
        }
    }
}
