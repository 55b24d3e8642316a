package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.Tier;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * Encodes and stores chunks in parallel. Any number of threads each take a {@link #buffer()}, fill it and
 * {@link #submit} it; one then calls {@link #finish()}. Closing without that abandons what is under way. After the
 * first failure, every call throws it.
 */
public final class Upload implements AutoCloseable {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private record Lease(Thread holder, long bytes) {}

    private final Transfer transfer;
    private final PagePool pool;
    private final Workers workers;
    private final Gate gate;
    private final Semaphore cores = new Semaphore(CORES, true);
    private final IdentityHashMap<Buffer, Lease> filling = new IdentityHashMap<>();
    private long reserved;
    private int inFlight;

    Upload(Transfer transfer, PagePool pool, Job job) {
        this.transfer = transfer;
        this.pool = pool;
        this.workers = new Workers("upload", job);
        this.gate = transfer.newGate(this::wake);
        workers.onAbort(this::wake);
    }

    /** An empty buffer for about one chunk. */
    public Buffer buffer() {
        return buffer(transfer.settings().chunkSize());
    }

    /**
     * An empty buffer, as soon as there is memory for {@code expectedSize} bytes. It may grow past that. A thread that
     * is still filling another buffer does not wait for other producers, so producers cannot deadlock.
     */
    public synchronized Buffer buffer(long expectedSize) {
        long bytes = PagePool.footprint(expectedSize);
        workers.check();
        while (!hasRoom(bytes)) {
            await();
        }
        Buffer buffer = new Buffer(pool);
        filling.put(buffer, new Lease(Thread.currentThread(), bytes));
        reserved += bytes;
        return buffer;
    }

    /**
     * Takes over the buffer and returns at once.
     *
     * @param onStored called on a thread of the pipeline, in no set order, once the object is stored
     */
    public synchronized void submit(String key, Buffer buffer, Tier tier, Codec encoder, Consumer<Stored> onStored) {
        long bytes = PagePool.footprint(buffer.size());
        reserved += bytes - endLease(buffer);
        inFlight++;
        workers.start(() -> store(key, buffer, bytes, tier, encoder, onStored));
    }

    /** Gives back a buffer that will not be submitted. */
    public synchronized void discard(Buffer buffer) {
        reserved -= endLease(buffer);
        buffer.release();
        notifyAll();
    }

    /** Waits until everything submitted so far is stored and its callback has returned. More may follow. */
    public void finish() {
        workers.join();
    }

    @Override
    public void close() {
        workers.close();
    }

    private void store(String key, Buffer input, long inputBytes, Tier tier, Codec encoder, Consumer<Stored> onStored)
            throws IOException, InterruptedException {
        Buffer output;
        Stored stored;
        cores.acquire();
        try {
            output = encode(input, inputBytes, encoder);
            stored = new Stored(key, output.size(), Md5.of(output));
        } finally {
            cores.release();
        }
        transfer.send(stored, output, tier, gate);
        output.release();
        onStored.accept(stored);
        account(-PagePool.footprint(stored.size()), -1);
    }

    /** Room for a copy is held no longer than needed: when memory is the limit, the producer is waiting for it. */
    private Buffer encode(Buffer input, long inputBytes, Codec encoder) throws IOException {
        if (encoder.equals(Codec.NONE)) {
            return input;
        }
        account(inputBytes, 0);
        Buffer output = encoder.apply(input);
        if (!output.equals(input)) {
            input.release();
        }
        account(PagePool.footprint(output.size()) - 2 * inputBytes, 0);
        return output;
    }

    private boolean hasRoom(long bytes) {
        // Enough to keep the cores encoding while the gate is full. More would only wait, in memory.
        if (inFlight >= gate.limit() + Math.max(1, CORES - 1)) {
            return false;
        }
        if (reserved == 0 || reserved + bytes <= transfer.settings().memory()) {
            return true;
        }
        return inFlight == 0
                && filling.values().stream().anyMatch(lease -> lease.holder().equals(Thread.currentThread()));
    }

    private long endLease(Buffer buffer) {
        Lease lease = filling.remove(buffer);
        if (lease == null) {
            throw new IllegalArgumentException("The buffer is not being filled for this upload");
        }
        return lease.bytes();
    }

    private synchronized void account(long bytes, int chunks) {
        reserved += bytes;
        inFlight += chunks;
        notifyAll();
    }

    private synchronized void wake() {
        notifyAll();
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private void await() {
        try {
            wait();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
        workers.check();
    }
}
