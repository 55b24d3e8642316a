package dev.lifeboat.core.dump;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Hands tables to readers, the largest first. Whoever takes a table works out its next range and gives the table back
 * before reading that range, so that all readers can share one large table.
 */
final class CopyQueue {
    private final Deque<TableCopy> waiting;
    private int taken;

    CopyQueue(List<TableCopy> tables) {
        this.waiting = tables.stream()
                .sorted(Comparator.comparingLong(table -> -table.source().estimatedBytes()))
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    /** Null when no table has a range left. */
    synchronized @Nullable TableCopy take() throws InterruptedException {
        while (waiting.isEmpty() && taken > 0) {
            wait();
        }
        TableCopy next = waiting.pollFirst();
        taken += next == null ? 0 : 1;
        return next;
    }

    synchronized void giveBack(TableCopy table, boolean hasMore) {
        if (hasMore) {
            waiting.addFirst(table);
        }
        taken--;
        notifyAll();
    }
}
