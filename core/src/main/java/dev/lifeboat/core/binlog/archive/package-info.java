/** Ships binary logs to a repository, and finds those that follow a backup. */
@NullMarked
package dev.lifeboat.core.binlog.archive;

import org.jspecify.annotations.NullMarked;
