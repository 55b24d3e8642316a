package dev.lifeboat.core.io;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;

/** Small text files that people edit, or that other programs read at any moment. */
public final class TextFiles {
    private static final int SIZE_LIMIT = Units.MIB;

    private TextFiles() {}

    /** Reads UTF-8, or UTF-16 with a byte order mark, and drops the mark. */
    public static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(SIZE_LIMIT + 1);
            if (bytes.length > SIZE_LIMIT) {
                throw Failure.usage("%s is larger than %s.".formatted(file, Units.size(SIZE_LIMIT)), "Check the path.");
            }
            return decode(bytes, file.toString());
        } catch (IOException e) {
            throw Failure.usage(
                            "Cannot read %s: %s.".formatted(file, IoErrors.reason(e)),
                            "Check the path, and that this user may read it.")
                    .because(e);
        }
    }

    /**
     * Replaces the file in one step, through any link to it. An existing file keeps its mode and group.
     *
     * @param mode for a new file, such as {@code rw-------}
     */
    public static void replace(Path file, String text, String mode) {
        try {
            Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
            if (Files.exists(target) && !Files.isRegularFile(target)) {
                throw new IOException("not a regular file");
            }
            Path temporary = Files.createTempFile(target.resolveSibling("."), ".lifeboat", ".tmp");
            try {
                Files.writeString(temporary, text);
                try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
                    channel.force(true);
                }
                setAccess(temporary, target, mode);
                Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
    }

    public static Failure cannotWrite(Path file, IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Cannot write %s: %s.".formatted(file, IoErrors.reason(cause)),
                        "Check that its folder exists and that this user may write there.")
                .because(cause);
    }

    public static String decode(byte[] bytes, String origin) {
        int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
        Charset charset = mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
        try {
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw Failure.usage("The text of %s is not UTF-8.".formatted(origin), "Save it as UTF-8.")
                    .because(e);
        }
    }

    private static void setAccess(Path temporary, Path target, String mode) throws IOException {
        if (!Files.exists(target)) {
            Files.setPosixFilePermissions(temporary, PosixFilePermissions.fromString(mode));
            return;
        }
        PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
        PosixFileAttributeView view = Files.getFileAttributeView(temporary, PosixFileAttributeView.class);
        view.setPermissions(old.permissions());
        try {
            view.setGroup(old.group());
            view.setOwner(old.owner());
        } catch (FileSystemException notOursToGive) {
            // Only root may hand a file to another user.
        }
    }
}
