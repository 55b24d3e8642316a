package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The time by the storage's own clock, which is the only one that writers, readers and deleters share. */
final class StorageClock {
    private static final String PROBES = Layout.events("_clock");
    private static final Duration FRESH = Duration.ofSeconds(10);
    private static final Logger LOG = LoggerFactory.getLogger(StorageClock.class);

    private final Transfer transfer;
    private Instant lastReading = Instant.EPOCH;
    private long readAt = System.nanoTime() - FRESH.toNanos();

    StorageClock(Transfer transfer) {
        this.transfer = transfer;
    }

    /** Whether so long has certainly passed since the storage stamped an object with {@code stored}. */
    synchronized boolean hasPassed(Duration duration, Instant stored) {
        Instant due = stored.plus(duration);
        if (due.isAfter(lastReading) && System.nanoTime() - readAt >= FRESH.toNanos()) {
            lastReading = now();
            readAt = System.nanoTime();
        }
        return !due.isAfter(lastReading);
    }

    /** It stores an object and looks at its time. Without the right to write, the newest object there has to do. */
    private Instant now() {
        List<ObjectInfo> recent = List.of();
        try {
            transfer.put(PROBES + UUID.randomUUID(), new byte[1]);
            recent = transfer.list(PROBES);
            transfer.deleteAll(recent.stream().map(ObjectInfo::key).toList());
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.FAILED) {
                throw failure;
            }
            LOG.debug("Could not store or remove a probe of the storage's clock", failure);
        }
        return (recent.isEmpty() ? transfer.listShallow("").objects() : recent)
                .stream()
                        .map(ObjectInfo::modified)
                        .max(Comparator.naturalOrder())
                        .orElse(Instant.EPOCH);
    }
}
