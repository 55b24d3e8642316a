package dev.lifeboat.core.load;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Passes a request to stop on to an attempt, but not between a swap and the foreign keys and triggers that follow it.
 * Stopping there would leave live tables behind their {@link WriteGuards} until someone resumed.
 */
public final class DeferrableCancel {

    /** For a server that does not answer. */
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(60);

    private final Job attempt;
    private boolean requested;
    private boolean deferring;

    DeferrableCancel(Job attempt) {
        this.attempt = attempt;
    }

    /** From any thread. */
    void request() {
        boolean later;
        synchronized (this) {
            requested = true;
            later = deferring;
        }
        if (later) {
            attempt.note("The new tables are going in, so their foreign keys and triggers are added first.");
            CompletableFuture.delayedExecutor(LONGEST_DELAY.toSeconds(), TimeUnit.SECONDS)
                    .execute(attempt::cancel);
        } else {
            attempt.cancel();
        }
    }

    /** Throws if the request came first. */
    public synchronized void defer() {
        if (requested && !deferring) {
            throw Failure.cancelled();
        }
        deferring = true;
    }

    /** Throws if a request is waiting. */
    public void allow() {
        synchronized (this) {
            deferring = false;
            if (!requested) {
                return;
            }
        }
        attempt.cancel();
        throw Failure.cancelled();
    }
}
