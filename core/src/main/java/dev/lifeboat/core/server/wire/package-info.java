/** The client protocol, below the driver. */
@NullMarked
package dev.lifeboat.core.server.wire;

import org.jspecify.annotations.NullMarked;
