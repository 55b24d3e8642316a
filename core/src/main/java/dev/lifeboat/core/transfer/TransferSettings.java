package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import java.time.Duration;

/**
 * What a transfer may use.
 *
 * @param parallel requests at once, or {@link #AUTOMATIC} to follow the measured throughput
 * @param chunkSize the size at which producers cut their data
 * @param memory bytes for all buffers together; one chunk is always allowed
 * @param limitRate bytes a second, or 0 for no limit
 * @param retries further attempts after a request's first
 * @param maxBackoff the longest wait between two attempts
 * @param patience how long a backup that is under way goes on trying a request once its retries have run out
 */
public record TransferSettings(
        int parallel, int chunkSize, long memory, long limitRate, int retries, Duration maxBackoff, Duration patience) {
    public static final int AUTOMATIC = 0;
    public static final int MAX_PARALLEL = 256;
    public static final TransferSettings DEFAULTS = new TransferSettings(
            AUTOMATIC, 10 * Units.MIB, 270L * Units.MIB, 0, 12, Duration.ofSeconds(15), Duration.ofMinutes(15));

    public TransferSettings {
        if (parallel < 0 || parallel > MAX_PARALLEL) {
            throw Failure.usage(
                    "Cannot run %d requests at once.".formatted(parallel),
                    "Give %s from 1 to %d, or leave it out.".formatted(Option.PARALLEL, MAX_PARALLEL));
        }
        checkChunkSize(chunkSize);
        if (memory < Units.MIB) {
            throw Failure.usage(
                    "%s of memory is too little.".formatted(Units.size(memory)),
                    "Give %s 1M or more.".formatted(Option.MEMORY));
        }
        if (limitRate < 0 || retries < 0 || maxBackoff.isNegative()) {
            throw Failure.usage("The rate limit, retries and backoff cannot be negative.", "Use 0 or more.");
        }
    }

    public TransferSettings withParallel(int requests) {
        return new TransferSettings(requests, chunkSize, memory, limitRate, retries, maxBackoff, patience);
    }

    public TransferSettings withChunkSize(long bytes) {
        return new TransferSettings(parallel, checkChunkSize(bytes), memory, limitRate, retries, maxBackoff, patience);
    }

    public TransferSettings withMemory(long bytes) {
        return new TransferSettings(parallel, chunkSize, bytes, limitRate, retries, maxBackoff, patience);
    }

    public TransferSettings withLimitRate(long bytesPerSecond) {
        return new TransferSettings(parallel, chunkSize, memory, bytesPerSecond, retries, maxBackoff, patience);
    }

    /** Exactly so many, with no patience beyond them. */
    public TransferSettings withRetries(int count) {
        return new TransferSettings(parallel, chunkSize, memory, limitRate, count, maxBackoff, Duration.ZERO);
    }

    public TransferSettings withMaxBackoff(Duration wait) {
        return new TransferSettings(parallel, chunkSize, memory, limitRate, retries, wait, patience);
    }

    private static int checkChunkSize(long bytes) {
        if (bytes < Units.KIB || bytes > Units.GIB) {
            throw Failure.usage(
                    "Cannot use chunks of %s.".formatted(Units.size(bytes)),
                    "Give %s from 1K to 1G.".formatted(Option.CHUNK_SIZE));
        }
        return (int) bytes;
    }
}
