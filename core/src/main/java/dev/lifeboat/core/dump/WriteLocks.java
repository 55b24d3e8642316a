package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The locks of one attempt to pause writes, each on a connection of its own. No wait for them outlasts a fraction of a
 * second, which the server's own timeouts cannot express.
 *
 * <p>One LOCK TABLES over tables that are being written holds some while it waits for others. That deadlocks with
 * ordinary transactions, and the server resolves it by failing theirs. So each busy table has its own lock here, and
 * when one is slow to come, the others are given up until it has.
 */
final class WriteLocks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WriteLocks.class);

    /** Writers queue from the moment that a lock is asked for, so this is all that a failed attempt costs them. */
    private static final Duration TO_ACQUIRE = Duration.ofMillis(350);

    private static final Duration LONGEST_ON_IDLE_SERVER = Duration.ofSeconds(5);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(25);
    private static final Duration BEFORE_YIELDING = Duration.ofMillis(8);
    private static final Duration PER_TABLE = Duration.ofNanos(100_000);
    private static final int MOST_SEPARATE_TABLES = 16;

    /** The server will not ever grant this kind of lock. */
    static final class Unavailable extends Exception {
        Unavailable(String reason, Throwable cause) {
            super(reason, cause);
        }
    }

    private record Lock(Session session, List<String> statements, String release, int tables) {}

    private final Session killer;
    private final List<Lock> locks = new ArrayList<>();
    private final Set<Lock> held = new HashSet<>();
    private final ExecutorService waiter = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "write-lock");
        thread.setDaemon(true);
        return thread;
    });

    /** @param killer an idle session, opened beforehand: a server whose clients are queueing may admit no more */
    WriteLocks(Session killer) {
        this.killer = killer;
    }

    /** Opens the connections. */
    void prepare(Consistency way, List<Inventory.Entry> tables, Sessions sessions) throws Unavailable {
        switch (way) {
            case BACKUP_STAGE ->
                add(sessions, List.of("BACKUP STAGE START", "BACKUP STAGE BLOCK_COMMIT"), "BACKUP STAGE END", 0);
            case TABLE_LOCKS -> {
                Set<ObjectName> busy = tables.stream()
                        .filter(table -> table.transactional() && table.isBusy())
                        .sorted(Comparator.comparingLong(Inventory.Entry::idleSeconds))
                        .limit(MOST_SEPARATE_TABLES)
                        .map(Inventory.Entry::name)
                        .collect(Collectors.toSet());
                addTables(
                        sessions,
                        tables.stream()
                                .map(Inventory.Entry::name)
                                .filter(name -> !busy.contains(name))
                                .toList());
                for (ObjectName name : busy) {
                    addTables(sessions, List.of(name));
                }
            }
            default -> add(sessions, List.of("FLUSH TABLES WITH READ LOCK"), "UNLOCK TABLES", 0);
        }
    }

    /** The session that may read the non-transactional tables while the locks are held. */
    Session holder() {
        return locks.get(0).session();
    }

    /** False if they did not all come in time. */
    boolean acquire() throws Unavailable {
        long deadline = System.nanoTime() + TO_ACQUIRE.toNanos();
        Deque<Lock> wanted = new ArrayDeque<>(locks);
        Duration patience = BEFORE_YIELDING;
        try {
            while (!wanted.isEmpty() && System.nanoTime() < deadline) {
                Lock lock = wanted.removeFirst();
                Future<?> granted = waiter.submit(() -> lock.statements().forEach(lock.session()::execute));
                if (!held.isEmpty() && !ends(granted, patience.plus(PER_TABLE.multipliedBy(lock.tables())))) {
                    wanted.addAll(held);
                    release();
                    patience = patience.plus(BEFORE_YIELDING.dividedBy(2));
                }
                if (!ends(granted, Duration.ofNanos(deadline - System.nanoTime()))) {
                    kill(lock.session());
                    return false;
                }
                held.add(lock);
            }
        } catch (SqlError e) {
            if (e.lockConflict() || e.connectionLost()) {
                return false;
            }
            throw new Unavailable(e.words(), e);
        }
        return wanted.isEmpty();
    }

    /** Whether every lock has held until now, which it has if its connection still answers. */
    boolean haveHeld() {
        try {
            locks.forEach(lock -> lock.session().execute("DO 0"));
            return true;
        } catch (SqlError e) {
            LOG.debug("Lost a lock while the snapshots were opened", e);
            return false;
        }
    }

    /**
     * Runs work on the {@link #holder()}, and ends that session if the work takes longer than the limit. The limit is
     * there for the server's other clients, so the work gets some more time while {@code holdsUpNobody}.
     */
    void within(Duration limit, BooleanSupplier holdsUpNobody, Runnable work) {
        long latest = System.nanoTime() + LONGEST_ON_IDLE_SERVER.toNanos();
        Future<?> running = waiter.submit(work);
        boolean ended = ends(running, limit);
        while (!ended && System.nanoTime() < latest && holdsUpNobody.getAsBoolean()) {
            ended = ends(running, BETWEEN_LOOKS);
        }
        if (!ended) {
            kill(holder());
            release();
            ends(running, Duration.ofMinutes(1));
        }
    }

    /** Frees the locks at once by dropping their connections, from any thread. */
    void abort() {
        locks.forEach(lock -> lock.session().abort());
    }

    void release() {
        for (Lock lock : held) {
            try {
                lock.session().execute(lock.release());
            } catch (SqlError e) {
                LOG.debug("The lock ends with its connection instead", e);
                lock.session().abort();
            }
        }
        held.clear();
    }

    @Override
    public void close() {
        try {
            release();
        } finally {
            locks.forEach(lock -> lock.session().close());
            waiter.shutdownNow();
        }
    }

    private void addTables(Sessions sessions, List<ObjectName> names) throws Unavailable {
        String statement = names.stream().map(name -> name.sql() + " READ").collect(joining(", ", "LOCK TABLES ", ""));
        add(sessions, names.isEmpty() ? List.of() : List.of(statement), "UNLOCK TABLES", names.size());
    }

    private void add(Sessions sessions, List<String> statements, String release, int tables) throws Unavailable {
        Session session;
        try {
            session = sessions.open();
        } catch (Failure e) {
            if (e.kind() == Failure.Kind.CANCELLED) {
                throw e;
            }
            throw new Unavailable(e.problem(), e); // Most likely the account's limit on connections.
        }
        locks.add(new Lock(session, statements, release, tables));
        // Should this program be suspended, the server frees the lock by itself. InnoDB locks a table only outside
        // autocommit, and MariaDB relies on that to wait for open transactions.
        session.execute(
                "SET lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, wait_timeout = 5, net_write_timeout = 5, innodb_table_locks = 1, autocommit = 0");
    }

    private void kill(Session session) {
        try {
            killer.execute("KILL CONNECTION " + session.id());
        } catch (SqlError e) {
            LOG.debug("Could not kill connection {}; its own timeout follows", session.id(), e);
        }
        session.abort();
    }

    /** Whether the work ends within the limit. Throws what it throws. */
    private static boolean ends(Future<?> work, Duration limit) {
        try {
            work.get(limit.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof SqlError error ? error : Failure.of(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }
}
