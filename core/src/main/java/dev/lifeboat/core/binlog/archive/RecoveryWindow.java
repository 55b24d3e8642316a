package dev.lifeboat.core.binlog.archive;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The times that a backup and the archived binary logs can together bring a server to.
 *
 * @param asOf null if all its segments have just been seen; otherwise each was seen at this time or later
 */
public record RecoveryWindow(
        Instant from, Instant until, @Nullable Instant asOf) {}
