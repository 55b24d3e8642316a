package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.xbstream.BackupInfo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A way to copy a running server's files into an xbstream, and to make the extracted files ready to start. */
public interface PhysicalMethod {
    /** The method that a user asks for. */
    enum Choice {
        /** The vendor's program where it fits and the files are local, and otherwise CLONE. */
        AUTO,
        VENDOR,
        CLONE;

        public static Choice parse(String text) {
            return Stream.of(values())
                    .filter(choice -> choice.name().equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(
                            () -> Failure.usage("'%s' is not a method.".formatted(text), "Use auto, vendor or clone."));
        }
    }

    /**
     * What a backup asks of its method.
     *
     * @param programOptions for the vendor's program, as they are
     * @param lockWait how long CLONE tries for each of its locks; the vendor's program has options of its own
     */
    record Request(
            ServerSettings settings,
            boolean incremental,
            int threads,
            List<String> programOptions,
            Optional<Duration> lockWait,
            Optional<Duration> maxDuration) {}

    /** One backup that is about to be taken. */
    interface Capture {
        /** Why an increment on {@code parent} would miss changes although the LSNs join up, if it would. */
        default Optional<String> obstacleToIncrement(Manifest parent) {
            return Optional.empty();
        }

        /** Returns only if the stream is whole, and whatever it lacks has been named. No lock outlasts the call. */
        BackupInfo run(OptionalLong fromLsn, Intake intake);

        /** What a later increment needs to know; null if there is no use for it. */
        default Manifest.@Nullable Marks marks() {
            return null;
        }
    }

    /** Refuses what this method cannot back up. It takes no lock. */
    Capture plan(SourceServer server, Request request, Job job);

    /** Prepares the full backup in {@code base}, or lays an increment over it. {@code last} ends the chain. */
    void prepare(Path base, Optional<Path> increment, boolean last, List<String> options, Job job);
}
