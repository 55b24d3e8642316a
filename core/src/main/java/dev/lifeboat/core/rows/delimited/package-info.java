/** Rows as delimited text on their way to a server, by LOAD DATA or else by INSERT. */
@NullMarked
package dev.lifeboat.core.rows.delimited;

import org.jspecify.annotations.NullMarked;
