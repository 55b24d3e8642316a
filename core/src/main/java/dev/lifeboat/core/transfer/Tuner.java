package dev.lifeboat.core.transfer;

import java.util.concurrent.TimeUnit;

/**
 * Chooses how many requests run at once, from the throughput that each one gets.
 *
 * <p>While more requests leave each as fast as before, the link has room and the limit grows by a third. Once they only
 * slow one another down, the limit settles a third above the number that would do the same work at full speed. It is
 * judged once a round: enough requests, all begun under the current limit. Now and then one round runs at half the
 * limit, to learn afresh what full speed is. Not safe for many threads.
 */
final class Tuner {
    static final int FIRST_LIMIT = 3;
    static final int HIGHEST_LIMIT = 64;

    private static final double HEADROOM = 4.0 / 3;
    private static final long SHORTEST_ROUND = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int ROUNDS_BETWEEN_PROBES = 32;

    private final boolean automatic;
    private final int ceiling;
    private int limit;
    private boolean measured;

    /** Above this the service pushed back, so growth from here on is by one a round. */
    private int cautiousFrom = Integer.MAX_VALUE;

    private int rounds;
    private int limitBeforeProbe;
    private double bestNanosPerByte = Double.MAX_VALUE;
    private double bestMeasuredAtSize;
    private Round round;

    /** {@code parallel} is {@link TransferSettings#AUTOMATIC}, or a number that only throttling lowers. */
    Tuner(int parallel, long now) {
        automatic = parallel == TransferSettings.AUTOMATIC;
        ceiling = automatic ? HIGHEST_LIMIT : parallel;
        limit = automatic ? FIRST_LIMIT : parallel;
        round = new Round(now);
    }

    int limit() {
        return limit;
    }

    /** Allows one more request on a guess, which is possible only until the first has ended. */
    boolean widen() {
        if (measured || limit >= ceiling) {
            return false;
        }
        limit++;
        return true;
    }

    void started(int running) {
        round.peak = Math.max(round.peak, running);
    }

    void succeeded(long startedAt, long now, long bytes) {
        measured = true;
        if (startedAt - round.start < 0) {
            return;
        }
        round.requests++;
        round.bytes += Math.max(1, bytes);
        round.nanos += Math.max(1, now - startedAt);
        if (round.requests >= limit && now - round.start >= SHORTEST_ROUND) {
            int wanted = automatic ? judge() : ceiling;
            limit = Math.min(Math.min(wanted, ceiling), Math.max(cautiousFrom, limit + 1));
            round = new Round(now);
        }
    }

    /** Halves the limit, once for all the requests that were running together. */
    void throttled(long startedAt, long now) {
        measured = true;
        if (startedAt - round.start >= 0) {
            limit = Math.max(1, Math.min(limit, Math.max(2, round.peak)) / 2);
            cautiousFrom = limit;
            limitBeforeProbe = 0;
            round = new Round(now);
        }
    }

    private int judge() {
        double nanosPerByte = (double) round.nanos / round.bytes;
        double size = (double) round.bytes / round.requests;
        // Small objects are slower per byte on any link, so speeds compare only at like sizes.
        boolean comparable = size < 2 * bestMeasuredAtSize && bestMeasuredAtSize < 2 * size;
        if (limitBeforeProbe > 0 || !comparable || nanosPerByte < bestNanosPerByte) {
            bestNanosPerByte = nanosPerByte;
            bestMeasuredAtSize = size;
        }
        if (limitBeforeProbe > 0) {
            int resumed = limitBeforeProbe;
            limitBeforeProbe = 0;
            return resumed;
        }
        if (++rounds % ROUNDS_BETWEEN_PROBES == 0) {
            limitBeforeProbe = limit;
            cautiousFrom = Integer.MAX_VALUE;
            return Math.max(1, round.peak / 2);
        }
        double slowdown = nanosPerByte / bestNanosPerByte;
        if (round.peak < limit && slowdown < HEADROOM) {
            // The producer or the memory held the transfer back, which says nothing about the link.
            return limit;
        }
        return Math.max(FIRST_LIMIT, (int) Math.round(HEADROOM * round.peak / slowdown));
    }

    private static final class Round {
        final long start;
        int peak;
        int requests;
        long bytes;
        long nanos;

        Round(long start) {
            this.start = start;
        }
    }
}
