package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.application.Platform;
import org.jspecify.annotations.Nullable;

/** Runs everything that touches storage, a server or a file, each on a thread of its own. Call it on the UI thread. */
public final class Background {
    private final Set<Job> running = new HashSet<>();
    private @Nullable Runnable whenIdle;

    /** The listener is called on the job's threads; {@code done} or {@code failed} on the UI thread. */
    public <T> Job start(Consumer<Event> listener, Function<Job, T> work, Consumer<T> done, Consumer<Failure> failed) {
        Job job = new Job(listener, Clock.systemUTC());
        running.add(job);
        thread(() -> {
            Runnable outcome = attempt(job, work, done, failed);
            Platform.runLater(() -> finish(job, outcome));
        });
        return job;
    }

    public <T> Job start(Function<Job, T> work, Consumer<T> done, Consumer<Failure> failed) {
        return start(event -> {}, work, done, failed);
    }

    /** Cancelling can wait for the network too. */
    public void cancel(Job job) {
        thread(job::cancel);
    }

    /** Cancels every job, and runs {@code then} once they have all cleaned up. */
    public void stopAll(Runnable then) {
        if (running.isEmpty()) {
            then.run();
        } else {
            whenIdle = then;
            List.copyOf(running).forEach(this::cancel);
        }
    }

    /** Withdraws what {@link #stopAll} was to do afterwards. */
    public void stayOpen() {
        whenIdle = null;
    }

    private static <T> Runnable attempt(Job job, Function<Job, T> work, Consumer<T> done, Consumer<Failure> failed) {
        try {
            T result = work.apply(job);
            return () -> done.accept(result);
        } catch (RuntimeException | Error thrown) {
            return () -> failed.accept(Failure.of(thrown));
        }
    }

    private void finish(Job job, Runnable outcome) {
        running.remove(job);
        try {
            outcome.run();
        } finally {
            Runnable then = whenIdle;
            if (then != null) {
                whenIdle = null;
                stopAll(then);
            }
        }
    }

    private static void thread(Runnable work) {
        Thread thread = new Thread(work, "background");
        thread.setDaemon(true);
        thread.start();
    }
}
