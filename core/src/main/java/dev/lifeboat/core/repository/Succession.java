package dev.lifeboat.core.repository;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a backup belongs in its series. Its writer decides that by comparing it with the backups before it, and records
 * it, so that it still holds when those have been deleted.
 *
 * @param dataSet the same for all backups of the same data
 * @param differsFrom the data set that the series was of, if this backup is of another
 * @param replaces other data sets, whose earlier backups count as backups of this one
 * @param order the storage's time at the end of the backup, or else just after the series' previous backup
 * @param after the order of the newest backup that its writer could see
 */
public record Succession(
        String dataSet,
        @Nullable String differsFrom,
        List<String> replaces,
        Instant order,
        @Nullable Instant after) {
    public Succession {
        requireNonNull(dataSet);
        requireNonNull(order);
        replaces = List.copyOf(replaces);
    }

    /** Whether the other was committed too late for this one's writer to compare the two. */
    boolean missed(Succession other) {
        return after != null && other.order.isAfter(after);
    }
}
