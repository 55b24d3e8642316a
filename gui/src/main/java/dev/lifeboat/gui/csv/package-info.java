/** The part of the import page that shows a CSV file, and asks what it leaves open. */
@NullMarked
package dev.lifeboat.gui.csv;

import org.jspecify.annotations.NullMarked;
