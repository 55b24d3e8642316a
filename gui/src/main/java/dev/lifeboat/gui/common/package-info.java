/** What every page uses: controls, navigation and work off the UI thread. */
@NullMarked
package dev.lifeboat.gui.common;

import org.jspecify.annotations.NullMarked;
