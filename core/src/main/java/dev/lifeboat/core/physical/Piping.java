package dev.lifeboat.core.physical;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Work on a pipe, where a read or write that waits cannot be interrupted. */
public final class Piping {
    public interface Work {
        void run() throws IOException;
    }

    private Piping() {}

    /** Does the work on a thread of its own, and leaves that thread behind if the job is cancelled. */
    public static void run(Work work, Job job) throws IOException {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        Thread worker = new Thread(
                () -> {
                    try {
                        work.run();
                        done.complete(true);
                    } catch (IOException | RuntimeException | Error e) {
                        done.completeExceptionally(e);
                    }
                },
                "pipe");
        worker.setDaemon(true);
        Job.Subscription cancellation = job.onCancel(() -> done.completeExceptionally(Failure.cancelled()));
        try (cancellation) {
            worker.start();
            done.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException broken) {
                throw broken;
            }
            throw Failure.of(requireNonNull(e.getCause()));
        }
    }
}
