/** One snapshot of a server to chunks, and the reader of what was stored. */
@NullMarked
package dev.lifeboat.core.dump;

import org.jspecify.annotations.NullMarked;
