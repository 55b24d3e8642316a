/** Rows as exact bytes: how each column is selected, stored and loaded, and the digest of a set of rows. */
@NullMarked
package dev.lifeboat.core.rows;

import org.jspecify.annotations.NullMarked;
