/** From a choice to a plan that the user has approved. */
@NullMarked
package dev.lifeboat.gui.restore;

import org.jspecify.annotations.NullMarked;
