/** Proves a backup by restoring it into a throw-away server. */
@NullMarked
package dev.lifeboat.core.operations.drill;

import org.jspecify.annotations.NullMarked;
