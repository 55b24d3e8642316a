/** Files, folders, archives and pipes, as streams of bytes. */
@NullMarked
package dev.lifeboat.core.source.input;

import org.jspecify.annotations.NullMarked;
