/** Puts, gets, lists and deletes whole objects, with one attempt a call. */
@NullMarked
package dev.lifeboat.core.storage;

import org.jspecify.annotations.NullMarked;
