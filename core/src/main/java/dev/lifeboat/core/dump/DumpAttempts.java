package dev.lifeboat.core.dump;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.server.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs a {@link Dump} within the user's time limit, and starts it again if it had to give way to DDL. */
public final class DumpAttempts {
    /** Before each further attempt. A migration is often several statements, which should have time to end. */
    private static final List<Duration> PAUSES = List.of(Duration.ofSeconds(2), Duration.ofSeconds(20));

    private DumpAttempts() {}

    public static Dump.Result run(Server server, DumpOptions options, ChunkSink sink, Job job) {
        CompletableFuture<Dump.Result> result = new CompletableFuture<>();
        try (Workers workers = new Workers("attempt", job)) {
            Duration limit = options.maxDuration();
            if (limit != null) {
                workers.start(() -> requireWithin(limit, result));
            }
            workers.start(() -> result.complete(withRetries(server, options, sink, job)));
            workers.join();
        }
        return result.join();
    }

    private static Dump.Result withRetries(Server server, DumpOptions options, ChunkSink sink, Job job) {
        for (int attempt = 1; ; attempt++) {
            // What an attempt that fails has left out says nothing of the backup.
            Job tentative = job.withholdingOmissions();
            try {
                Dump.Result result = Dump.run(server, options, sink, tentative);
                tentative.omissions().forEach(job::emit);
                return result;
            } catch (Failure failure) {
                if (!(failure.getCause() instanceof DdlConflict)) {
                    throw failure;
                }
                if (attempt > PAUSES.size()) {
                    throw new Failure(
                            failure.kind(),
                            "%s That was the last of %d attempts.".formatted(failure.problem(), attempt),
                            failure.remedy(),
                            failure);
                }
                Duration pause = PAUSES.get(attempt - 1);
                job.warn("%s It starts again from a new snapshot in %s."
                        .formatted(failure.problem(), Units.duration(pause)));
                sink.restart();
                job.sleep(pause);
            }
        }
    }

    private static void requireWithin(Duration limit, Future<?> result)
            throws InterruptedException, ExecutionException {
        try {
            result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw Failure.failed(
                    Subject.SERVER,
                    "The backup was still reading after %s, so it gave up and released the server."
                            .formatted(Units.duration(limit)),
                    "Raise %s or %s, or back up a replica.".formatted(Option.MAX_DURATION, Option.THREADS));
        }
    }
}
