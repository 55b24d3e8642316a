/** Plans and replays archived transactions up to a point. */
@NullMarked
package dev.lifeboat.core.binlog.replay;

import org.jspecify.annotations.NullMarked;
