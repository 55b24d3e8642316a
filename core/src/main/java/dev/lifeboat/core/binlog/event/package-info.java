/** The events of a binary log, as far as they have to be understood. */
@NullMarked
package dev.lifeboat.core.binlog.event;

import org.jspecify.annotations.NullMarked;
