/** A logical backup, as something to load. */
@NullMarked
package dev.lifeboat.core.source.backup;

import org.jspecify.annotations.NullMarked;
