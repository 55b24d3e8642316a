package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fetches, checks and decodes objects in parallel, and hands them out in order. Several threads may call
 * {@link #next()}. Results count against the memory limit until they are closed.
 */
public final class Download<T> implements AutoCloseable {
    private static final long SMALLEST_HALVED = 4L * Units.MIB;

    /** A place in the order, filled when its object has arrived. */
    private final class Slot {
        @Nullable
        Fetched<T> result;
    }

    private final Transfer transfer;
    private final PagePool pool;
    private final Workers workers;
    private final Gate gate;
    private final Semaphore cores = new Semaphore(Runtime.getRuntime().availableProcessors(), true);
    private final Deque<Slot> ahead = new ArrayDeque<>();
    private long reserved;
    private int waiting;
    private boolean allStarted;
    private volatile boolean halvesFail;

    Download(Transfer transfer, PagePool pool, Job job) {
        this.transfer = transfer;
        this.pool = pool;
        this.workers = new Workers("download", job);
        this.gate = transfer.newGate(this::wake);
        workers.onAbort(this::wake);
    }

    /** The next object, which the caller must close; null after the last. */
    public synchronized @Nullable Fetched<T> next() {
        waiting++;
        notifyAll();
        try {
            while (true) {
                workers.check();
                Slot first = ahead.peekFirst();
                if (first == null && allStarted) {
                    return null;
                }
                if (first != null && first.result != null) {
                    ahead.removeFirst();
                    notifyAll();
                    return first.result;
                }
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        } finally {
            waiting--;
        }
    }

    @Override
    public void close() {
        workers.close();
    }

    void start(Iterator<T> items, Function<T, Fetch> toFetch) {
        workers.start(() -> {
            while (items.hasNext()) {
                T item = items.next();
                Fetch fetch = toFetch.apply(item);
                long bytes = PagePool.footprint(Math.max(fetch.size(), fetch.decodedSize()));
                Slot slot = admit(bytes);
                workers.start(() -> fill(slot, fetch(item, fetch, bytes)));
            }
            synchronized (this) {
                allStarted = true;
                notifyAll();
            }
        });
    }

    private synchronized Slot admit(long bytes) throws InterruptedException {
        while (!hasRoom(bytes)) {
            wait();
        }
        reserved += bytes;
        Slot slot = new Slot();
        ahead.addLast(slot);
        return slot;
    }

    /**
     * A waiting consumer is always served: it may be the one that holds the memory. Beyond that, reading twice the limit
     * ahead keeps the requests busy while a slow one holds up the order.
     */
    private boolean hasRoom(long bytes) {
        return (ahead.isEmpty() && waiting > 0)
                || (ahead.size() < 2 * gate.limit()
                        && reserved + bytes <= transfer.settings().memory());
    }

    private Fetched<T> fetch(T item, Fetch fetch, long bytes) throws InterruptedException {
        Buffer stored = new Buffer(pool);
        try {
            boolean inHalves = isWorthHalving(fetch, bytes);
            if (!(inHalves && transfer.receiveInHalves(fetch, stored, gate))) {
                transfer.receiveChecked(fetch, stored, gate);
                if (inHalves) {
                    halvesFail = true; // The object is sound, so the storage does not serve its parts as it should.
                }
            }
            return new Fetched<>(item, decode(fetch, stored), null, () -> free(bytes));
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            return new Fetched<>(item, stored, failure, () -> free(bytes));
        }
    }

    /** A long link takes more requests than memory has room for objects. Read in halves, each frees its room sooner. */
    private boolean isWorthHalving(Fetch fetch, long bytes) {
        return !halvesFail
                && fetch.md5() != null
                && gate.limit() > Tuner.FIRST_LIMIT
                && fetch.size() >= SMALLEST_HALVED
                && gate.limit() * bytes > transfer.settings().memory();
    }

    private Buffer decode(Fetch fetch, Buffer stored) throws InterruptedException {
        cores.acquire();
        try {
            Buffer decoded = fetch.decoder().apply(stored);
            if (!decoded.equals(stored)) {
                stored.release();
            }
            return decoded;
        } catch (IOException e) {
            throw transfer.damaged(fetch.key(), "cannot be decoded: " + e.getMessage())
                    .because(e);
        } finally {
            cores.release();
        }
    }

    private synchronized void fill(Slot slot, Fetched<T> result) {
        slot.result = result;
        notifyAll();
    }

    private synchronized void free(long bytes) {
        reserved -= bytes;
        notifyAll();
    }

    private synchronized void wake() {
        notifyAll();
    }
}
