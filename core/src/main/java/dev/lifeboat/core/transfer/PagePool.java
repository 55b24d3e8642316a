package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Units;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Recycles the pages that buffers are made of, so that a long transfer leaves the collector nothing to do. */
final class PagePool {
    static final int PAGE_SIZE = 64 * Units.KIB;

    private final Deque<byte[]> free = new ArrayDeque<>();

    byte[] take() {
        byte[] page;
        synchronized (this) {
            page = free.pollLast();
        }
        return page != null ? page : new byte[PAGE_SIZE];
    }

    synchronized void give(List<byte[]> pages) {
        free.addAll(pages);
    }

    /** The memory that a buffer of {@code size} bytes occupies. */
    static long footprint(long size) {
        return Math.max(1, (size + PAGE_SIZE - 1) / PAGE_SIZE) * PAGE_SIZE;
    }
}
