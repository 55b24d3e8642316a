/** What happened: the archived binary logs as a chart and a list, and the ways back from a transaction. */
@NullMarked
package dev.lifeboat.gui.timeline;

import org.jspecify.annotations.NullMarked;
