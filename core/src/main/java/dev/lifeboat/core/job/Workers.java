package dev.lifeboat.core.job;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Threads that succeed or fail together. The first failure, or the job's cancellation, interrupts the others and runs
 * the {@link #onAbort} actions. No thread outlives {@link #close()}.
 */
public final class Workers implements AutoCloseable {
    /** Work for one thread. */
    public interface Task {
        void run() throws Exception;
    }

    private final String name;
    private final Set<Thread> running = new HashSet<>();
    private final List<Runnable> abortActions = new ArrayList<>();
    private final Job.Subscription cancellation;
    private volatile @Nullable Failure failure;
    private int started;

    public Workers(String name, Job job) {
        this.name = name;
        this.cancellation = job.onCancel(() -> abort(Failure.cancelled()));
    }

    /** Starts a thread for the task; the caller bounds how many there are. Tasks may start further tasks. */
    public synchronized void start(Task task) {
        check();
        Thread thread = new Thread(() -> run(task), name + "-" + ++started);
        thread.setDaemon(true);
        running.add(thread);
        thread.start();
    }

    /** Works through the items on up to {@code threads} threads, in no set order. */
    public <T> void startEach(Collection<T> items, int threads, Consumer<T> action) {
        Queue<T> waiting = new ConcurrentLinkedQueue<>(items);
        for (int i = Math.min(threads, waiting.size()); i > 0; i--) {
            start(() -> {
                for (T item = waiting.poll(); item != null; item = waiting.poll()) {
                    check();
                    action.accept(item);
                }
            });
        }
    }

    /** Adds an action that unblocks what an interrupt cannot, such as a read from a socket. */
    public void onAbort(Runnable action) {
        synchronized (this) {
            if (failure == null) {
                abortActions.add(action);
                return;
            }
        }
        action.run();
    }

    /** Throws the first failure, if there has been one. */
    public void check() {
        Failure first = failure;
        if (first != null) {
            throw first;
        }
    }

    /** Waits for every task, then throws the first failure, if there was one. */
    public void join() {
        boolean interrupted = false;
        while (!awaitIdle()) {
            interrupted = true;
            abort(Failure.cancelled());
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        check();
    }

    /** Stops the tasks that are still running, and waits for them. */
    @Override
    public void close() {
        cancellation.close();
        if (isBusy()) {
            abort(Failure.cancelled());
            try {
                join();
            } catch (Failure expected) {
                // The caller is leaving with a failure of its own, which this one must not hide.
            }
        }
    }

    private void run(Task task) {
        try {
            task.run();
        } catch (Throwable thrown) {
            abort(Failure.of(thrown));
        } finally {
            synchronized (this) {
                running.remove(Thread.currentThread());
                notifyAll();
            }
        }
    }

    private void abort(Failure cause) {
        List<Runnable> actions;
        synchronized (this) {
            if (failure != null) {
                return;
            }
            failure = cause;
            running.stream()
                    .filter(thread -> !thread.equals(Thread.currentThread()))
                    .forEach(Thread::interrupt);
            actions = List.copyOf(abortActions);
        }
        for (Runnable action : actions) {
            try {
                action.run();
            } catch (RuntimeException e) {
                cause.addSuppressed(e);
            }
        }
    }

    private synchronized boolean isBusy() {
        return !running.isEmpty();
    }

    /** False if the wait was interrupted. */
    private synchronized boolean awaitIdle() {
        try {
            while (!running.isEmpty()) {
                wait();
            }
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }
}
