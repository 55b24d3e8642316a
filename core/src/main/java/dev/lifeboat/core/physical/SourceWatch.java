package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Ends a physical backup that has run too long, or that holds up the application because the storage takes nothing.
 * Either method keeps its locks for as long as it cannot write.
 */
public final class SourceWatch {
    private static final Duration STALL_LIMIT = Duration.ofSeconds(30);
    private static final Duration INTERVAL = Duration.ofMillis(250);
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(5);

    /** Another backup that waits its turn is not the application. */
    private static final String WAITING = """
            SELECT COUNT(*) FROM information_schema.PROCESSLIST
            WHERE STATE IN ('Waiting for backup lock', 'Waiting for global read lock', 'Waiting for commit lock', 'Waiting for binlog lock')
              AND COALESCE(INFO, '') NOT LIKE 'BACKUP STAGE%'""";

    private final ServerSettings settings;
    private final Optional<Duration> maxDuration;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final long startNanos = System.nanoTime();
    private volatile boolean reading = true;
    private volatile long lastReadNanos;

    public SourceWatch(ServerSettings settings, Optional<Duration> maxDuration) {
        this.settings = settings;
        this.maxDuration = maxDuration;
    }

    /** The backup's stream. Any time between two reads of it is spent waiting for the storage. */
    public InputStream observe(InputStream output) {
        return new ProxyInputStream(output) {
            @Override
            protected void beforeRead(int count) {
                reading = true;
            }

            @Override
            protected void afterRead(int count) {
                lastReadNanos = System.nanoTime();
                reading = count < 0;
            }
        };
    }

    /** Watches until {@link #stop()}, or throws. {@code eachRound} runs once the stream has begun. */
    public void watch(Runnable eachRound, Job job) throws InterruptedException {
        while (!stopped.await(INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
            if (maxDuration.isPresent() && since(startNanos).compareTo(maxDuration.get()) > 0) {
                throw Failure.failed(
                        Subject.SERVER,
                        "The backup was still copying after %s, so it gave up and released the server."
                                .formatted(Units.duration(maxDuration.get())),
                        "Raise %s or %s, or back up a replica.".formatted(Option.MAX_DURATION, Option.THREADS));
            }
            if (!reading && since(lastReadNanos).compareTo(STALL_LIMIT) > 0 && othersWait(job)) {
                throw Failure.unreachable(
                        Subject.STORAGE,
                        "The storage has taken nothing for %s, and statements are waiting for the backup's locks. The backup gave way."
                                .formatted(Units.duration(STALL_LIMIT)),
                        "Check the storage and the link to it. On a slow link, lower %s, or back up a replica."
                                .formatted(Option.CHUNK_SIZE));
            }
            if (lastReadNanos != 0) {
                eachRound.run();
            }
        }
    }

    public void stop() {
        stopped.countDown();
    }

    private boolean othersWait(Job job) {
        try (Server server = Server.connect(settings, job);
                Session session = server.open()) {
            session.readTimeout(ANSWER_LIMIT);
            return session.number(WAITING) > 0;
        } catch (Failure | SqlError e) {
            job.checkCancelled();
            return true; // Those who wait may have used up the connections.
        }
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
