/** Progress events, cancellation, and failures that carry a cause and a remedy. */
@NullMarked
package dev.lifeboat.core.job;

import org.jspecify.annotations.NullMarked;
