package dev.lifeboat.core.load.table;

import dev.lifeboat.core.job.Job;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Moves the progress bar while indexes are built. A server says nothing of a build until it ends, so its pace is guessed
 * from the pace at which rows have loaded.
 */
final class IndexProgress {
    /** The guess stops short, and the end of the build brings the rest. */
    private static final double MOST_GUESSED = 0.9;

    private record Build(long startedNanos, AtomicLong counted) {}

    private final Job job;
    private final Map<TableTask, Build> running = new HashMap<>();
    private long loadedBytes;
    private long loadingNanos;

    IndexProgress(Job job) {
        this.job = job;
    }

    synchronized void loaded(long bytes, long nanos) {
        loadedBytes += bytes;
        loadingNanos += nanos;
    }

    synchronized void started(TableTask table) {
        running.put(table, new Build(System.nanoTime(), new AtomicLong()));
    }

    /** Counts what is left of the table's work, whether or not anything was built. */
    synchronized void ended(TableTask table) {
        Build build = running.remove(table);
        job.advance(0, table.indexWork - (build == null ? 0 : build.counted().get()));
    }

    synchronized void tick() {
        double pace = loadedBytes / (double) Math.max(loadingNanos, 1);
        running.forEach((table, build) -> {
            long due =
                    (long) Math.min(pace * (System.nanoTime() - build.startedNanos()), MOST_GUESSED * table.indexWork);
            long more = due - build.counted().get();
            if (more > 0) {
                build.counted().addAndGet(more);
                job.advance(0, more);
            }
        });
    }
}
