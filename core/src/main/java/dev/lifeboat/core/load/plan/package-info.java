/** What a restore will do, worked out before it changes anything. */
@NullMarked
package dev.lifeboat.core.load.plan;

import org.jspecify.annotations.NullMarked;
