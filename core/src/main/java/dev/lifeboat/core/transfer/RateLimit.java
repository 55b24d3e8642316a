package dev.lifeboat.core.transfer;

import java.util.concurrent.TimeUnit;

/** Spaces out bytes across threads. Time that went unused is not saved up, apart from a short burst. */
final class RateLimit {
    private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final long bytesPerSecond;
    private long paidUntil = System.nanoTime();

    /** 0 is no limit. */
    RateLimit(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /** Books the bytes, and says for how many nanoseconds their mover must wait. */
    long book(int bytes) {
        if (bytesPerSecond == 0) {
            return 0;
        }
        synchronized (this) {
            long now = System.nanoTime();
            paidUntil = Math.max(paidUntil, now - BURST_NANOS) + TimeUnit.SECONDS.toNanos(bytes) / bytesPerSecond;
            return Math.max(0, paidUntil - now);
        }
    }
}
