/** Other programs' dumps and CSV files as a {@code RestoreSource}, and export. */
@NullMarked
package dev.lifeboat.core.interchange;

import org.jspecify.annotations.NullMarked;
