/** CSV and TSV files, as people save them, into a table that exists. */
@NullMarked
package dev.lifeboat.core.source.csv;

import org.jspecify.annotations.NullMarked;
