package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.StorageException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs requests until they succeed or retrying is pointless. Each attempt has a thread of its own while the caller
 * watches it, because neither an interrupt nor a socket timeout ends a blocked write.
 */
final class Requests implements AutoCloseable {
    private static final long FIRST_BACKOFF_MILLIS = 250;
    private static final long WATCH_MILLIS = 100;

    interface Request<T> {
        T run(Attempt attempt) throws StorageException;
    }

    private final TransferSettings settings;
    private final Duration stallTimeout;
    private final RateLimit rateLimit;

    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "storage-request");
        thread.setDaemon(true);
        return thread;
    });

    private volatile BooleanSupplier patient = () -> false;

    Requests(TransferSettings settings, Duration stallTimeout) {
        this.settings = settings;
        this.stallTimeout = stallTimeout;
        this.rateLimit = new RateLimit(settings.limitRate());
    }

    /**
     * @param action what is being done, such as "upload s3://bucket/key"
     * @param gate where each attempt waits for its turn; null to go at once
     * @throws StorageException the first error that is not worth retrying
     */
    <T> T run(String action, TransferSettings limits, Job job, @Nullable Gate gate, Request<T> request)
            throws StorageException {
        long start = System.nanoTime();
        for (int number = 1; ; number++) {
            job.checkCancelled();
            Attempt attempt = new Attempt(rateLimit);
            try {
                return gate == null ? watch(attempt, job, request) : watchInTurn(gate, attempt, job, request);
            } catch (StorageException e) {
                if (!e.isRetryable()) {
                    throw e;
                }
                boolean waitsOn = patient.getAsBoolean()
                        && System.nanoTime() - start < limits.patience().toNanos();
                if (number > limits.retries() && !waitsOn) {
                    String problem =
                            "Cannot %s after %s: %s.".formatted(action, Units.count(number, "attempt"), e.reason());
                    throw Failure.unreachable(Subject.STORAGE, problem, e.remedy())
                            .because(e);
                }
                Duration delay = backoff(number, settings.maxBackoff());
                job.emit(new Event.Retry(action, number, delay, e.reason()));
                job.sleep(delay);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw Failure.cancelled().because(e);
            }
        }
    }

    void bePatientWhile(BooleanSupplier condition) {
        patient = condition;
    }

    /** Doubles with each failure. The upper half is random, so that requests that failed together spread out. */
    static Duration backoff(int failures, Duration longest) {
        long ceiling = Math.min(longest.toMillis(), FIRST_BACKOFF_MILLIS << Math.min(failures - 1, 30));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private <T> T watchInTurn(Gate gate, Attempt attempt, Job job, Request<T> request)
            throws StorageException, InterruptedException {
        long enteredAt = gate.enter();
        try {
            T result = watch(attempt, job, request);
            gate.succeeded(enteredAt, attempt.bytes());
            return result;
        } catch (StorageException e) {
            // On a narrow link, too many requests starve one another until they seem to stall.
            if (e.kind() == StorageException.Kind.THROTTLED || attempt.idleNanos() > stallTimeout.toNanos()) {
                gate.throttled(enteredAt);
            }
            throw e;
        } finally {
            gate.leave();
        }
    }

    private <T> T watch(Attempt attempt, Job job, Request<T> request) throws StorageException, InterruptedException {

        attempt.progressed();
        Future<T> result = threads.submit(() -> request.run(attempt));
        try {
            while (true) {
                try {
                    return result.get(WATCH_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException stillRunning) {
                    job.checkCancelled();
                    if (attempt.idleNanos() > stallTimeout.toNanos()) {
                        throw StorageException.retryable("nothing moved for " + Units.duration(stallTimeout), null);
                    }
                }
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof StorageException error) {
                throw error;
            }
            throw Failure.of(Objects.requireNonNullElse(e.getCause(), e));
        } finally {
            attempt.end();
            result.cancel(true);
        }
    }
}
