package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells other processes which backups this one is reading or building on, so that they do not delete them. A lease is
 * an event that is renewed until {@link #close()}, and lapses by itself if its holder dies.
 */
final class Leases implements AutoCloseable {
    static final Duration LAPSE = Duration.ofMinutes(10);

    private static final String READING = "reading-";
    private static final String RELEASED = "-released";
    private static final Logger LOG = LoggerFactory.getLogger(Leases.class);

    private final Transfer transfer;
    private final EventLog events;
    private final StorageClock clock;
    private final Job job;

    /** The type of each lease's events, which ends in a random id of the lease. */
    private final Map<Manifest, String> held = new ConcurrentHashMap<>();

    private final Set<Manifest> refused = new HashSet<>();
    private @Nullable Heartbeat renewal;

    Leases(Transfer transfer, EventLog events, StorageClock clock, Job job) {
        this.clock = clock;
        this.transfer = transfer;
        this.events = events;
        this.job = job;
    }

    /** False if the storage will not let this process write. Look afterwards whether the backup is still there. */
    synchronized boolean take(Manifest backup) {
        if (!held.containsKey(backup) && !refused.contains(backup)) {
            try {
                String type = READING + UUID.randomUUID().toString().substring(0, 8);
                events.append(backup, type, ProcessId.current());
                held.put(backup, type);
            } catch (Failure failure) {
                if (failure.kind() != Failure.Kind.FAILED) {
                    throw failure;
                }
                LOG.debug("Could not take a lease on {}", backup.name(), failure);
                refused.add(backup);
                return false;
            }
            if (renewal == null) {
                renewal = new Heartbeat(transfer, job.clock(), this::renew);
            }
        }
        return held.containsKey(backup);
    }

    /** Whether another process holds a lease on the backup. */
    boolean isHeldByAnother(BackupEntry backup) {
        Map<String, EventLog.Entry> newest = new HashMap<>();
        for (EventLog.Entry event : events.startingWith(backup.name(), READING)) {
            if (event.id().equals(backup.id()) && !held.containsValue(event.type())) {
                newest.merge(event.type(), event, BinaryOperator.maxBy(Comparator.comparing(EventLog.Entry::stored)));
            }
        }
        return newest.values().stream()
                .filter(lease -> !lease.type().endsWith(RELEASED) && !newest.containsKey(lease.type() + RELEASED))
                .anyMatch(lease -> isLive(lease, LAPSE));
    }

    /** Whether an event that names its process is recent, and that process is not known to have died. */
    boolean isLive(EventLog.Entry event, Duration lapse) {
        return !holderHasDied(event) && !clock.hasPassed(lapse, event.stored());
    }

    /** If the storage fails, it lapses. */
    synchronized void release(Manifest backup) {
        String type = held.remove(backup);
        if (type != null) {
            try {
                withdraw(transfer.forCleanUp(), backup, type);
            } catch (Failure failure) {
                LOG.debug("Could not give up the lease on {}", backup.name(), failure);
            }
        }
    }

    @Override
    public synchronized void close() {
        if (renewal != null) {
            renewal.end(storage -> held.forEach((backup, type) -> withdraw(storage, backup, type)));
            renewal = null;
        }
    }

    private void renew(Transfer storage) {
        EventLog log = new EventLog(storage, job.clock());
        // The old events stay until the release: a deleter's listing could otherwise miss both the old and the new.
        held.forEach((backup, type) -> log.append(backup, type, ProcessId.current()));
    }

    private void withdraw(Transfer storage, Manifest backup, String type) {
        EventLog log = new EventLog(storage, job.clock());
        try {
            storage.deleteAll(
                    log.list(backup, type).stream().map(EventLog.Entry::key).toList());
        } catch (Failure mayNotDelete) {
            log.append(backup, type + RELEASED, Map.of());
        }
    }

    private boolean holderHasDied(EventLog.Entry lease) {
        try {
            return events.read(lease, ProcessId.class).hasDied();
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            return false;
        }
    }
}
