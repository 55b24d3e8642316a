/** Browsing a repository, and choosing what to restore. */
@NullMarked
package dev.lifeboat.gui.backups;

import org.jspecify.annotations.NullMarked;
