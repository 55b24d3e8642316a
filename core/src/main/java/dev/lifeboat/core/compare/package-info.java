/** Compares tables by key, in bounded memory: a diff says how two differ, and an undo merges a difference back. */
@NullMarked
package dev.lifeboat.core.compare;

import org.jspecify.annotations.NullMarked;
