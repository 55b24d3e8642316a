/** What is restored and where to: a recovery point, and the running server, data directory or private server that gets it. */
@NullMarked
package dev.lifeboat.core.recovery;

import org.jspecify.annotations.NullMarked;
