/** What the app keeps between its runs: preferences and the history of jobs. Never a secret. */
@NullMarked
package dev.lifeboat.gui.state;

import org.jspecify.annotations.NullMarked;
