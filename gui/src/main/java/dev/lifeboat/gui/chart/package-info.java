/** The plot that the app's charts are drawn on. */
@NullMarked
package dev.lifeboat.gui.chart;

import org.jspecify.annotations.NullMarked;
