/** Archives binary logs, and replays them up to a point in time. */
@NullMarked
package dev.lifeboat.core.binlog;

import org.jspecify.annotations.NullMarked;
