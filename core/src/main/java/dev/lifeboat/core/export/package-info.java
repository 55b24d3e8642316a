/** A logical backup written out as a SQL script or as CSV files, without a server. */
@NullMarked
package dev.lifeboat.core.export;

import org.jspecify.annotations.NullMarked;
