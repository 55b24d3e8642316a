/** Server settings that make a restore faster, and the means by which they always come back. */
@NullMarked
package dev.lifeboat.core.load.tuning;

import org.jspecify.annotations.NullMarked;
