/** The saved repositories and servers, and their forms. */
@NullMarked
package dev.lifeboat.gui.connections;

import org.jspecify.annotations.NullMarked;
