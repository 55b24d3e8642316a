package dev.lifeboat.core.binlog.archive;

import java.time.Instant;

/** The times that a backup and the archived binary logs can together bring a server to. */
public record RecoveryWindow(Instant from, Instant until) {}
