/** Text files, child processes and private folders. */
@NullMarked
package dev.lifeboat.core.io;

import org.jspecify.annotations.NullMarked;
