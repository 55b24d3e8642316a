/** Tells a monitoring system how a run ended. */
@NullMarked
package dev.lifeboat.core.operations.monitoring;

import org.jspecify.annotations.NullMarked;
