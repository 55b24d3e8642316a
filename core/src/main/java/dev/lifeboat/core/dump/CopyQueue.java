package dev.lifeboat.core.dump;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Hands tables to readers, the largest first. Whoever takes a table works out its next range and gives the table back
 * before reading that range, so that all readers can share one large table. Readers stay until all work is done, to take
 * over from one whose connection is lost.
 */
final class CopyQueue {
    /** @param range null for the table's next one */
    record Work(TableCopy table, Ranges.@Nullable Range range) {}

    private final Deque<Work> waiting;
    private final int readers;
    private int lostReaders;
    private int taken;

    CopyQueue(List<TableCopy> tables, int readers) {
        this.readers = readers;
        this.waiting = tables.stream()
                .sorted(Comparator.comparingLong(table -> -table.source().estimatedBytes()))
                .map(table -> new Work(table, null))
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    /** Empty if no work came in that time. Whoever gets some calls {@link #putDown()} in the end. */
    @SuppressWarnings("WaitNotInLoop") // Its caller loops.
    synchronized Optional<Work> take(Duration patience) throws InterruptedException {
        if (waiting.isEmpty() && taken > 0) {
            wait(patience.toMillis());
        }
        Optional<Work> next = Optional.ofNullable(waiting.pollFirst());
        taken += next.isPresent() ? 1 : 0;
        return next;
    }

    synchronized void add(Work work) {
        waiting.addFirst(work);
        notifyAll();
    }

    synchronized void putDown() {
        taken--;
        if (isFinished()) {
            notifyAll();
        }
    }

    synchronized boolean isFinished() {
        return waiting.isEmpty() && taken == 0;
    }

    /** Returns whether the work can be finished without it. */
    synchronized boolean loseReader() {
        return ++lostReaders < readers || isFinished();
    }

    synchronized int lostReaders() {
        return lostReaders;
    }
}
