/** Shows what undoing transactions would change, and does it. */
@NullMarked
package dev.lifeboat.gui.undo;

import org.jspecify.annotations.NullMarked;
