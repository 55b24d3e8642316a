package dev.lifeboat.core.job;

import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of an operation: where its events go, what time it is, and whether to stop. Safe for many threads. */
public final class Job {
    private static final Logger LOG = LoggerFactory.getLogger(Job.class);

    /** Ends an {@link #onCancel} subscription. */
    public interface Subscription extends AutoCloseable {
        @Override
        void close();
    }

    private final Consumer<Event> listener;
    private final Clock clock;
    private final CountDownLatch cancelled = new CountDownLatch(1);
    private final Map<Object, Runnable> cancelActions = new ConcurrentHashMap<>();
    private final List<Event.Omission> omissions = new ArrayList<>();
    private long bytes;
    private long done;
    private long total;

    /** The listener is called by one thread at a time, and must return quickly. */
    public Job(Consumer<Event> listener, Clock clock) {
        this.listener = listener;
        this.clock = clock;
    }

    /** A job that nobody watches. */
    public static Job silent() {
        return new Job(event -> {}, Clock.systemUTC());
    }

    /** The source of every time that is stored or compared with a stored one. */
    public Clock clock() {
        return clock;
    }

    public synchronized void emit(Event event) {
        if (event instanceof Event.Omission omission) {
            omissions.add(omission);
        }
        listener.accept(event);
    }

    /** Starts a phase of {@code totalWork} units, usually bytes; 0 if that is unknown. */
    public synchronized void phase(String title, long totalWork) {
        bytes = 0;
        done = 0;
        total = totalWork;
        emit(new Event.Phase(title));
        advance(0, 0);
    }

    /** Corrects the estimate of the current phase's work. */
    public synchronized void addWork(long work) {
        total += work;
    }

    /** Counts bytes moved, in a phase whose work is measured in bytes. */
    public void advance(long movedBytes) {
        advance(movedBytes, movedBytes);
    }

    public synchronized void advance(long movedBytes, long work) {
        bytes += movedBytes;
        done += work;
        emit(new Event.Progress(bytes, done, total));
    }

    public void note(String text) {
        emit(new Event.Note(text));
    }

    public void warn(String text) {
        emit(new Event.Warning(text));
    }

    /** Names something that was skipped or is inexact. */
    public void omit(String object, String reason) {
        emit(new Event.Omission(object, reason));
    }

    public synchronized List<Event.Omission> omissions() {
        return List.copyOf(omissions);
    }

    /** Asks the job to stop. It then cleans up and throws {@link Failure#cancelled()}. May block on the network. */
    public void cancel() {
        cancelled.countDown();
        cancelActions.keySet().forEach(this::runOnce);
    }

    public boolean isCancelled() {
        return cancelled.getCount() == 0;
    }

    public void checkCancelled() {
        if (isCancelled()) {
            throw Failure.cancelled();
        }
    }

    /** Runs {@code action} when the job is cancelled, or now if it already is. Use it to unblock a waiting call. */
    public Subscription onCancel(Runnable action) {
        Object key = new Object();
        cancelActions.put(key, action);
        if (isCancelled()) {
            runOnce(key);
        }
        return () -> cancelActions.remove(key);
    }

    /** Waits, and throws as soon as the job is cancelled or the thread interrupted. */
    public void sleep(Duration duration) {
        try {
            if (cancelled.await(duration.toNanos(), TimeUnit.NANOSECONDS)) {
                throw Failure.cancelled();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }

    /** A job that is cancelled with this one, and passes on only some of its events. */
    public Job filtered(Predicate<Event> wanted) {
        Job part = new Job(
                event -> {
                    if (wanted.test(event)) {
                        emit(event);
                    }
                },
                clock);
        onCancel(part::cancel);
        return part;
    }

    /** A job that reports its progress to this one, and none of its findings. */
    public Job progressOnly() {
        return filtered(event ->
                event instanceof Event.Phase || event instanceof Event.Progress || event instanceof Event.Retry);
    }

    /** A job for cleaning up: it reports to this one, but cancelling this one does not stop it. */
    public Job uncancellable() {
        return new Job(this::emit, clock);
    }

    /** A job that reports to this one, except for its omissions, which it only collects. */
    public Job withholdingOmissions() {
        return filtered(event -> !(event instanceof Event.Omission));
    }

    private void runOnce(Object key) {
        Runnable action = cancelActions.remove(key);
        if (action != null) {
            try {
                action.run();
            } catch (RuntimeException e) {
                LOG.debug("A cancel action failed; the others still run", e);
            }
        }
    }
}
