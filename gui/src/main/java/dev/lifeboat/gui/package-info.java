/** The desktop app: one window, whose pages each have a package. */
@NullMarked
package dev.lifeboat.gui;

import org.jspecify.annotations.NullMarked;
