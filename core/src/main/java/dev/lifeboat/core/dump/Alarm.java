package dev.lifeboat.core.dump;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.server.Session;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the server end a session that is still busy when its time is up. The server's own timeouts count whole seconds. */
final class Alarm implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Alarm.class);

    private final CountDownLatch disarmed = new CountDownLatch(1);
    private final Thread thread;

    /** @param killer an idle session, opened beforehand: a server whose clients are queueing may admit no more */
    Alarm(Session victim, Session killer, Duration limit) {
        thread = new Thread(() -> ring(victim, killer, limit), "lock-alarm");
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns once the alarm has either rung or can no longer ring. */
    @Override
    public void close() {
        disarmed.countDown();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }

    private void ring(Session victim, Session killer, Duration limit) {
        try {
            if (disarmed.await(limit.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
            killer.execute("KILL CONNECTION " + victim.id());
        } catch (InterruptedException | RuntimeException e) {
            LOG.debug("Could not kill connection {}; closing it instead", victim.id(), e);
        }
        victim.abort();
    }
}
