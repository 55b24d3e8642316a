/** A running job, and its result. */
@NullMarked
package dev.lifeboat.gui.progress;

import org.jspecify.annotations.NullMarked;
