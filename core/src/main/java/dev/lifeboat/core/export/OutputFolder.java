package dev.lifeboat.core.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** A folder whose files get their names only when all are complete. Closing it before that removes them. */
public final class OutputFolder implements AutoCloseable {
    private static final String UNFINISHED = ".partial";
    private static final int LONGEST_STEM = 180;

    /** Writes one file. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private final Path folder;
    private final boolean created;
    private final List<String> names = new ArrayList<>();
    private final Set<String> stems = new HashSet<>();
    private long bytes;
    private boolean committed;

    private OutputFolder(Path folder, boolean created) {
        this.folder = folder;
        this.created = created;
    }

    /** Refuses a folder that holds anything, so that two exports never mix. */
    public static OutputFolder create(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            Files.createDirectories(folder, permissions(folder, "rwx------"));
            return new OutputFolder(folder, true);
        }
        if (Files.isDirectory(folder)) {
            try (Stream<Path> entries = Files.list(folder)) {
                if (entries.findAny().isEmpty()) {
                    return new OutputFolder(folder, false);
                }
            }
        }
        throw Failure.refused(
                Subject.DISK,
                "%s exists, and is not an empty folder.".formatted(folder),
                "Give %s a new or empty folder.".formatted(Option.OUTPUT));
    }

    /** A file name that shows the table's, stays inside the folder, and differs from the others in more than case. */
    String nameFor(ObjectName table, String extension) {
        String full = encode(table.schema()) + "." + encode(table.name());
        String base = full.substring(0, Math.min(full.length(), LONGEST_STEM));
        String stem = base;
        for (int number = 2; !stems.add(stem.toLowerCase(Locale.ROOT)); number++) {
            stem = base + "~" + number;
        }
        return stem + extension;
    }

    public void write(String name, Content content) throws IOException {
        Set<StandardOpenOption> options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        try (FileChannel file =
                FileChannel.open(folder.resolve(name + UNFINISHED), options, permissions(folder, "rw-------"))) {
            names.add(name);
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), 128 * Units.KIB);
            content.writeTo(out);
            out.flush();
            file.force(true);
            bytes += file.size();
        }
    }

    /** Names the files in the order in which they were written. */
    public void commit() throws IOException {
        for (String name : names) {
            Files.move(folder.resolve(name + UNFINISHED), folder.resolve(name));
        }
        committed = true;
    }

    public List<String> files() {
        return List.copyOf(names);
    }

    public long bytes() {
        return bytes;
    }

    @Override
    public void close() throws IOException {
        if (committed) {
            return;
        }
        for (String name : names) {
            Files.deleteIfExists(folder.resolve(name + UNFINISHED));
            Files.deleteIfExists(folder.resolve(name));
        }
        if (created) {
            Files.deleteIfExists(folder);
        }
    }

    private static String encode(String name) {
        StringBuilder safe = new StringBuilder();
        for (byte b : name.getBytes(UTF_8)) {
            boolean plain = b > 0 && (Character.isLetterOrDigit(b) || b == '_' || (b == '-' && !safe.isEmpty()));
            safe.append(
                    plain
                            ? Character.toString(b)
                            : "%" + HexFormat.of().withUpperCase().toHexDigits(b));
        }
        return safe.toString();
    }

    private static FileAttribute<?>[] permissions(Path path, String permissions) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }
}
