/** What a restore has done so far, so that it can be resumed. */
@NullMarked
package dev.lifeboat.core.load.journal;

import org.jspecify.annotations.NullMarked;
