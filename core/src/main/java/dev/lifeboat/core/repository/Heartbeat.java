package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes to the storage at intervals, to show other processes that this one is alive. */
final class Heartbeat implements AutoCloseable {
    static final Duration INTERVAL = Duration.ofSeconds(30);
    static final Duration STALE_AFTER = Duration.ofMinutes(2);

    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(3);

    private final Transfer transfer;
    private final Job beating;

    /** {@code beat} gets a view of the storage that goes on working when the caller's job is cancelled. */
    Heartbeat(Transfer transfer, Clock clock, Consumer<Transfer> beat) {
        this.transfer = transfer;
        this.beating = new Job(event -> {}, clock);
        inBackground(() -> {
            try {
                while (true) {
                    beating.sleep(INTERVAL);
                    attempt(beat, beating);
                }
            } catch (Failure stopped) {
                LOG.debug("A heartbeat has stopped");
            }
        });
    }

    /** Stops, and says so through {@code farewell}, so that nobody waits. The storage may be down, so this gives up soon. */
    void end(Consumer<Transfer> farewell) {
        close();
        Job ending = new Job(event -> {}, beating.clock());
        Thread writer = inBackground(() -> attempt(farewell, ending));
        boolean interrupted = Thread.interrupted();
        try {
            writer.join(FAREWELL_LIMIT.toMillis());
        } catch (InterruptedException e) {
            interrupted = true;
        }
        ending.cancel();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        beating.cancel();
    }

    private void attempt(Consumer<Transfer> action, Job job) {
        try {
            action.accept(transfer.forJob(job));
        } catch (Failure failure) {
            LOG.debug("Could not record a sign of life", failure);
        }
    }

    private static Thread inBackground(Runnable work) {
        Thread thread = new Thread(work, "heartbeat");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
