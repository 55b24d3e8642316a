/** Creating, filling and swapping tables. */
@NullMarked
package dev.lifeboat.core.load.table;

import org.jspecify.annotations.NullMarked;
