package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.ServerSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a logical backup reads its server.
 *
 * @param threads connections that read rows, or {@link #AUTOMATIC}
 * @param users whether to save accounts and grants
 * @param lockWait how long to keep trying for a moment at which writes can be paused
 * @param maxDuration how long the snapshot may be held, or null for as long as it takes
 */
public record DumpOptions(
        Selection selection,
        int threads,
        boolean users,
        Duration lockWait,
        @Nullable Duration maxDuration) {
    public static final int AUTOMATIC = 0;
    public static final int MAX_THREADS = 256;
    public static final Duration DEFAULT_LOCK_WAIT = Duration.ofSeconds(15);

    public DumpOptions {
        if (threads < 0 || threads > MAX_THREADS) {
            throw Failure.usage(
                    "Cannot back up with %d threads.".formatted(threads),
                    "Give %s from 1 to %d.".formatted(Option.THREADS, MAX_THREADS));
        }
        if (maxDuration != null && maxDuration.compareTo(Duration.ZERO) <= 0) {
            throw Failure.usage(
                    "%s leaves no time for a backup.".formatted(Option.MAX_DURATION),
                    "Give a time such as 2h, or leave it out.");
        }
    }

    public static DumpOptions of(Selection selection) {
        return new DumpOptions(selection, AUTOMATIC, selection.isEverything(), DEFAULT_LOCK_WAIT, null);
    }

    /**
     * Each reader keeps a thread of the server busy too, so more than a few would crowd production out. Four cover one
     * another's waits for the network, but where they share the server's cores, more than one each only slow it down.
     */
    int readers(ServerSettings server) {
        return threads != AUTOMATIC
                ? threads
                : Math.max(
                        server.isLocal() ? 2 : 4, Math.min(Runtime.getRuntime().availableProcessors(), 8));
    }
}
