package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;

/** Is shown each transaction between a backup and a target, as the planner reads it. */
public interface ReplayObserver {
    ReplayObserver NONE = new ReplayObserver() {};

    /** {@code named} is whether the target includes it by name. */
    default void begin(Opening opening, History history, Position start, boolean named) {}

    default void add(LogEvent event, boolean checksums) {}
}
