/** A logical backup as it is stored. */
@NullMarked
package dev.lifeboat.core.logical;

import org.jspecify.annotations.NullMarked;
