package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.Piping;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.physical.XbcloudStream;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.xbstream.Members;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a stream back byte for byte, or extracts its files. */
public final class Get {
    /**
     * What to get.
     *
     * @param files paths in an xbstream, or none for all of it
     * @param extractTo a folder for the files; without one, the stream goes to {@code output}
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            List<String> files,
            Optional<Path> extractTo,
            OutputStream output) {}

    /** {@code files} counts what was extracted into {@code folder}, if anything was. */
    public record Result(String name, @Nullable Path folder, int files) {}

    private Get() {}

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            StoredStream stream = open(repository, options, job);
            if (!stream.isXbstream()
                    && (options.extractTo().isPresent() || !options.files().isEmpty())) {
                throw Failure.usage(
                        "Backup %s is not an xbstream, so it has no files to choose or extract."
                                .formatted(stream.name()),
                        "Get the whole of it, to standard output.");
            }
            Set<String> paths = stream.select(options.files());
            if (paths.isEmpty()) {
                stream.requireWhole();
            }
            job.phase("Fetching " + stream.name(), paths.isEmpty() ? stream.size() : 0);
            if (options.extractTo().isPresent()) {
                return extract(stream, paths, options.extractTo().get(), job);
            }
            write(stream, paths, options.output(), job);
            return new Result(stream.name(), null, 0);
        }
    }

    /** Finds the stream that the name means, in either layout. */
    private static StoredStream open(Repository repository, Options options, Job job) {
        Optional<XbcloudBackup> foreign = new XbcloudBackups(repository, job).resolve(options.name(), options.series());
        if (foreign.isPresent()) {
            return new XbcloudStream(foreign.get(), job);
        }
        Manifest backup = repository.resolve(
                options.name(), options.series().orElse(null), kind -> kind != Manifest.Kind.LOGICAL);
        return new ChunkedStream(repository.read(backup), job);
    }

    private static Result extract(StoredStream stream, Set<String> paths, Path folder, Job job) {
        List<Path> files = stream.extract(paths, folder, job).files();
        long packed = files.stream()
                .filter(file -> Members.needsVendor(file.toString()))
                .count();
        if (packed > 0) {
            job.warn("Left %s as .xbcrypt. Use the vendor's --decrypt and --decompress before --prepare."
                    .formatted(Units.count(packed, "file")));
        }
        return new Result(stream.name(), folder, files.size());
    }

    private static void write(StoredStream stream, Set<String> paths, OutputStream output, Job job) {
        try {
            Piping.run(() -> stream.read(paths, output), job);
            output.flush();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    static Failure cannotWrite(IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Cannot write the stream: %s.".formatted(cause.getMessage()),
                        "Check the program or the disk that it goes to.")
                .because(cause);
    }
}
