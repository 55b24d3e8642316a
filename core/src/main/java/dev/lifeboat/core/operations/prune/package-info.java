/** Decides which backups the retention rules keep, and deletes the others. */
@NullMarked
package dev.lifeboat.core.operations.prune;

import org.jspecify.annotations.NullMarked;
