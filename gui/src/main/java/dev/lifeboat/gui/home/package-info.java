/** The first page: whether the backups can be relied on. */
@NullMarked
package dev.lifeboat.gui.home;

import org.jspecify.annotations.NullMarked;
