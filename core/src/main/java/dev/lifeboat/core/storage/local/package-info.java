/** Objects as files in a folder. */
@NullMarked
package dev.lifeboat.core.storage.local;

import org.jspecify.annotations.NullMarked;
