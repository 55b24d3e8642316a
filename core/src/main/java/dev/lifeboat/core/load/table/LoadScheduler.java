package dev.lifeboat.core.load.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.TargetConnections;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides what each connection does next, while other threads fetch batches ahead of them.
 *
 * <p>Tables go in the order in which they were opened. Connections that load one table contend for its latches, so a
 * table gets only its share of them while others wait. Index builds come before more rows: the table's pages are still in
 * memory then, and the long builds do not end up last.
 */
public final class LoadScheduler implements AutoCloseable {
    private static final int FIRST_SLOT = 2;
    private static final int FETCHERS = 8;
    private static final int MOST_WAITING = 32;
    private static final long AHEAD_PER_THREAD = 6L * Units.MIB;

    /** The work itself. */
    interface Steps {
        void create(TargetConnection connection, TableTask table);

        void load(TargetConnection connection, TableTask table, int number, Batch batch, Batch.Rows rows);

        void skip(TableTask table, Batch batch);

        void finish(TargetConnection connection, TableTask table);

        /** Called about once a second. */
        void tick();
    }

    /** A table's place in the queues. */
    static final class Track {
        private final TableTask table;
        private final Deque<Load> unfetched = new ArrayDeque<>();
        private final Deque<Load> underWay = new ArrayDeque<>();
        private final int place;
        private final long work;
        private int batches;
        private int loading;
        private boolean created;
        private boolean complete;
        private boolean finishing;

        private Track(TableTask table, int place) {
            this.table = table;
            this.place = place;
            this.work = table.work();
        }
    }

    private static final class Load {
        final Track track;
        final int number;
        final Batch batch;
        final long queued;
        Batch.@Nullable Rows rows;

        Load(Track track, Batch batch, long queued) {
            this.track = track;
            this.number = track.batches++;
            this.batch = batch;
            this.queued = queued;
        }

        boolean isReady() {
            return rows != null && track.created && (!track.table.serial || equals(track.underWay.peek()));
        }
    }

    private final Steps steps;
    private final Workers workers;
    private final int threads;
    private final long memory;
    private final long ahead;
    private final Deque<Consumer<TargetConnection>> urgent = new ArrayDeque<>();
    private final Deque<Track> uncreated = new ArrayDeque<>();
    private final Set<Track> fetchable = new LinkedHashSet<>();
    private final List<Load> waiting = new ArrayList<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private long heldBytes;
    private long waitingBytes;
    private long queuedBytes;
    private long unloadedWork;
    private int opened;
    private int outstanding;
    private boolean stopped;

    public LoadScheduler(Steps steps, TargetConnections connections, int threads, long memory, Job job) {
        this.steps = steps;
        this.threads = threads;
        this.memory = memory;
        this.ahead = threads * AHEAD_PER_THREAD;
        this.workers = new Workers("restore", job);
        workers.onAbort(this::stop);
        for (int i = 0; i < threads; i++) {
            TargetConnection connection = connections.connection(FIRST_SLOT + i, job);
            workers.onAbort(connection::kill);
            workers.start(() -> work(connection));
        }
        for (int i = 0; i < FETCHERS; i++) {
            workers.start(this::fetch);
        }
        workers.start(() -> {
            while (!ended.await(1, TimeUnit.SECONDS)) {
                steps.tick();
            }
        });
    }

    /** Takes them in all at once, the longest first, so that each one's share is known before any begins. */
    synchronized Map<TableTask, Track> open(List<TableTask> tables) {
        while (uncreated.size() > MOST_WAITING) {
            await();
        }
        Map<TableTask, Track> tracks = new LinkedHashMap<>();
        for (TableTask table : tables.stream()
                .sorted(Comparator.comparingLong(TableTask::work).reversed())
                .toList()) {
            Track track = new Track(table, opened++);
            tracks.put(table, track);
            uncreated.add(track);
            unloadedWork += track.work;
            outstanding++;
            table.source.batches().forEach(batch -> enqueue(track, batch, 0));
        }
        notifyAll();
        return tracks;
    }

    /** For a batch that is in memory already, so that a script is not read faster than it loads. */
    synchronized void add(Track track, Batch batch) {
        workers.check();
        if (track.complete) {
            throw new IllegalStateException("Rows for " + track.table.name + " came after it was complete");
        }
        while (queuedBytes > 0 && queuedBytes + batch.memory() > Math.min(ahead, memory)) {
            await();
        }
        enqueue(track, batch, batch.memory());
        notifyAll();
    }

    synchronized void complete(Track track) {
        track.complete = true;
        finishIfDue(track);
        notifyAll();
    }

    /** Runs the action for each item on whichever connection is free, and waits for all. */
    synchronized <T> void forEach(List<T> items, BiConsumer<TargetConnection, T> action) {
        items.forEach(item -> urgent.add(connection -> action.accept(connection, item)));
        outstanding += items.size();
        notifyAll();
        drain();
    }

    /** Waits until nothing is left that could be done. */
    synchronized void drain() {
        while (outstanding > 0) {
            await();
        }
        workers.check();
    }

    @Override
    public void close() {
        boolean idle;
        synchronized (this) {
            idle = outstanding == 0 && !stopped;
        }
        try (workers) {
            if (idle) {
                stop();
                workers.join();
            }
        }
    }

    private void enqueue(Track track, Batch batch, long queued) {
        track.unfetched.add(new Load(track, batch, queued));
        fetchable.add(track);
        queuedBytes += queued;
        outstanding++;
    }

    private void fetch() throws InterruptedException, IOException {
        for (Load load = nextFetch(); load != null; load = nextFetch()) {
            TableTask table = load.track.table;
            if (table.abandoned || table.isLoaded(load.number)) {
                steps.skip(table, load.batch);
                synchronized (this) {
                    leaveWaiting(load);
                    release(load);
                    done();
                }
            } else {
                Batch.Rows rows = load.batch.fetch();
                synchronized (this) {
                    load.rows = rows;
                    notifyAll();
                }
            }
        }
    }

    private synchronized @Nullable Load nextFetch() throws InterruptedException {
        while (!stopped) {
            Load load = firstFetchable();
            if (load != null && (heldBytes == 0 || heldBytes + load.batch.memory() <= memory)) {
                Track track = load.track;
                track.underWay.add(track.unfetched.remove());
                if (track.unfetched.isEmpty()) {
                    fetchable.remove(track);
                }
                waiting.add(load);
                heldBytes += load.batch.memory();
                waitingBytes += load.batch.memory();
                queuedBytes -= load.queued;
                notifyAll();
                return load;
            }
            wait();
        }
        return null;
    }

    private @Nullable Load firstFetchable() {
        boolean room = waiting.size() < MOST_WAITING && waitingBytes < ahead;
        Load beyondShare = null;
        for (Track track : Iterables.limit(fetchable, 4 * MOST_WAITING)) {
            // Which batches a resumed table needs is known only once it has been inspected.
            boolean known = track.created || !track.table.isResumed();
            // Its connections would otherwise turn to shorter tables, and leave this one to end last.
            boolean runningOut = track.loading > 0 && track.underWay.size() == track.loading;
            if (known && (room || runningOut) && track.underWay.size() <= share(track)) {
                return track.unfetched.element();
            }
            if (known && room && beyondShare == null && !track.table.serial) {
                beyondShare = track.unfetched.element();
            }
        }
        return beyondShare;
    }

    /** How many connections the table gets while others can use them. */
    private int share(Track track) {
        return track.table.serial ? 1 : (int) Math.ceil((double) threads * track.work / unloadedWork);
    }

    private void work(TargetConnection connection) throws InterruptedException {
        try (connection) {
            for (Consumer<TargetConnection> next = nextWork(); next != null; next = nextWork()) {
                next.accept(connection);
                synchronized (this) {
                    done();
                }
            }
        }
    }

    private synchronized @Nullable Consumer<TargetConnection> nextWork() throws InterruptedException {
        while (!stopped) {
            if (!urgent.isEmpty()) {
                return urgent.remove();
            }
            Optional<Load> ready = waiting.stream()
                    .filter(Load::isReady)
                    .min(Comparator.comparing((Load load) -> !isWithinShare(load))
                            .thenComparingInt(load -> load.track.place));
            if (ready.isPresent() && (uncreated.isEmpty() || isWithinShare(ready.get()))) {
                Load load = ready.get();
                leaveWaiting(load);
                load.track.loading++;
                return connection -> load(connection, load);
            }
            if (!uncreated.isEmpty()) {
                Track track = uncreated.remove();
                return connection -> create(connection, track);
            }
            wait();
        }
        return null;
    }

    private boolean isWithinShare(Load load) {
        return load.track.loading < share(load.track);
    }

    private void create(TargetConnection connection, Track track) {
        steps.create(connection, track.table);
        synchronized (this) {
            track.created = true;
            finishIfDue(track);
        }
    }

    private void load(TargetConnection connection, Load load) {
        steps.load(connection, load.track.table, load.number, load.batch, requireNonNull(load.rows));
        synchronized (this) {
            load.track.loading--;
            release(load);
        }
    }

    private void leaveWaiting(Load load) {
        waiting.remove(load);
        waitingBytes -= load.batch.memory();
        notifyAll();
    }

    private void release(Load load) {
        heldBytes -= load.batch.memory();
        load.track.underWay.remove(load);
        finishIfDue(load.track);
    }

    private void finishIfDue(Track track) {
        if (track.created
                && track.complete
                && !track.finishing
                && track.unfetched.isEmpty()
                && track.underWay.isEmpty()) {
            track.finishing = true;
            unloadedWork -= track.work;
            outstanding++;
            urgent.add(connection -> steps.finish(connection, track.table));
        }
    }

    private void done() {
        outstanding--;
        notifyAll();
    }

    private synchronized void stop() {
        stopped = true;
        ended.countDown();
        notifyAll();
    }

    @SuppressWarnings("WaitNotInLoop") // Every caller loops on a condition of its own.
    private void await() {
        workers.check();
        try {
            wait();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }
}
