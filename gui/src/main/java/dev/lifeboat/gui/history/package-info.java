/** The page of past jobs. */
@NullMarked
package dev.lifeboat.gui.history;

import org.jspecify.annotations.NullMarked;
