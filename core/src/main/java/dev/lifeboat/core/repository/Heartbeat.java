package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells other processes that a backup is still being written. It is a lock that lapses by itself. */
final class Heartbeat implements AutoCloseable {
    static final Duration INTERVAL = Duration.ofSeconds(30);
    static final Duration STALE_AFTER = Duration.ofMinutes(2);

    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(3);

    private final Transfer transfer;
    private final String name;
    private final String id;
    private final Job beating;

    Heartbeat(Transfer transfer, String name, String id, Clock clock) {
        this.transfer = transfer;
        this.name = name;
        this.id = id;
        this.beating = new Job(event -> {}, clock);
        inBackground(this::beat);
    }

    /** Says that the backup has failed, so that nobody waits for it. The storage may be why, so this gives up soon. */
    void abandon() {
        close();
        Job farewell = new Job(event -> {}, beating.clock());
        Thread writer = inBackground(() -> record(EventLog.ABANDONED, farewell));
        boolean interrupted = Thread.interrupted();
        try {
            writer.join(FAREWELL_LIMIT.toMillis());
        } catch (InterruptedException e) {
            interrupted = true;
        }
        farewell.cancel();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        beating.cancel();
    }

    private void beat() {
        try {
            while (true) {
                beating.sleep(INTERVAL);
                record(EventLog.HEARTBEAT, beating);
            }
        } catch (Failure stopped) {
            LOG.debug("The heartbeat of {} has stopped", name);
        }
    }

    private void record(String type, Job job) {
        try {
            new EventLog(transfer.forJob(job), job.clock()).append(name, id, type, Map.of("id", id));
        } catch (Failure failure) {
            LOG.debug("Could not record the {} event of {}", type, name, failure);
        }
    }

    private static Thread inBackground(Runnable work) {
        Thread thread = new Thread(work, "heartbeat");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
