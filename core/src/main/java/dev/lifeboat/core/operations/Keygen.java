package dev.lifeboat.core.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Identity;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes a key pair for encrypted backups, in the format of {@code age-keygen}. */
public final class Keygen {
    /**
     * A new key.
     *
     * @param identity the text of an identity file; null if that went to {@code file}
     */
    public record Result(
            String recipient, @Nullable Path file, @Nullable String identity) {
        @Override
        public String toString() {
            return recipient;
        }
    }

    private Keygen() {}

    public static Result run(Optional<Path> output, Job job) {
        Identity identity = Identity.generate();
        String text = "# created: %s\n# public key: %s\n%s\n"
                .formatted(
                        job.clock().instant().truncatedTo(ChronoUnit.SECONDS),
                        identity.recipient(),
                        identity.key().reveal());
        output.ifPresent(file -> write(file, text));
        return new Result(identity.recipient().key(), output.orElse(null), output.isPresent() ? null : text);
    }

    private static void write(Path file, String text) {
        try (FileChannel channel = FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            Channels.newOutputStream(channel).write(text.getBytes(UTF_8));
            channel.force(true);
        } catch (FileAlreadyExistsException e) {
            throw Failure.refused(
                            Subject.DISK,
                            file + " exists, and backups may depend on the key in it.",
                            "Give another file name.")
                    .because(e);
        } catch (IOException e) {
            throw Failure.failed(
                            Subject.DISK,
                            "Cannot write %s: %s.".formatted(file, IoErrors.reason(e)),
                            "Check that its folder exists and can be written.")
                    .because(e);
        }
    }
}
