/** Reverses transactions on a live server, and keeps what was written since. */
@NullMarked
package dev.lifeboat.core.compare.undo;

import org.jspecify.annotations.NullMarked;
