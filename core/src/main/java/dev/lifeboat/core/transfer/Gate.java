package dev.lifeboat.core.transfer;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a pipeline's attempts run, first come first served, as many at once as its {@link Tuner} allows. */
final class Gate {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

    /**
     * The first measurement takes as long as a request, which on a long link is seconds. So when the first requests have
     * been running for this long, waiting ones are let in at short intervals until one ends.
     */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private static final long OPENING_INTERVAL = TimeUnit.MILLISECONDS.toNanos(25);
    private static final Duration DISTANT = Duration.ofMillis(70);
    private static final long POLL_MILLIS = 10;

    private final Tuner tuner;

    private final Runnable onLimitChange;
    private final Deque<Thread> queue = new ArrayDeque<>();
    private volatile int limit;
    private boolean opening;
    private boolean used;
    private long nextOpening;
    private int running;

    /**
     * @param roundTrip to the storage; one that is far away needs many requests, so the limit starts at its highest
     * @param onLimitChange runs with the gate locked
     */
    Gate(TransferSettings settings, Duration roundTrip, Runnable onLimitChange) {
        this.tuner = new Tuner(settings.parallel(), System.nanoTime());
        this.onLimitChange = onLimitChange;
        // Under a rate limit, slow requests are no sign of a long link.
        this.opening = settings.limitRate() == 0;
        while (opening && roundTrip.compareTo(DISTANT) > 0) {
            opening = tuner.widen();
        }
        this.limit = tuner.limit();
    }

    /** Takes no lock. */
    int limit() {
        return limit;
    }

    /** Waits for a turn, and returns the time at which it came. */
    synchronized long enter() throws InterruptedException {
        Thread self = Thread.currentThread();
        queue.addLast(self);
        try {
            while (!self.equals(queue.peekFirst()) || !hasRoom()) {
                wait(opening ? POLL_MILLIS : 0);
            }
        } finally {
            queue.remove(self);
            notifyAll();
        }
        long now = System.nanoTime();
        if (!used) {
            used = true;
            nextOpening = now + PATIENCE;
        }
        tuner.started(++running);
        return now;
    }

    synchronized void succeeded(long enteredAt, long bytes) {
        tuner.succeeded(enteredAt, System.nanoTime(), bytes);
    }

    synchronized void throttled(long enteredAt) {
        tuner.throttled(enteredAt, System.nanoTime());
    }

    synchronized void leave() {
        running--;
        publishLimit();
        notifyAll();
    }

    private boolean hasRoom() {
        if (running >= limit && opening && System.nanoTime() - nextOpening >= 0) {
            opening = tuner.widen();
            nextOpening = System.nanoTime() + OPENING_INTERVAL;
            publishLimit();
        }
        return running < limit;
    }

    private void publishLimit() {
        if (limit != tuner.limit()) {
            LOG.debug("Running up to {} requests at once", tuner.limit());
            limit = tuner.limit();
            onLimitChange.run();
        }
    }
}
