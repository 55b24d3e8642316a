/** The one restore engine: plan, tune, load, index and resume, from any {@code RestoreSource}. */
@NullMarked
package dev.lifeboat.core.load;

import org.jspecify.annotations.NullMarked;
