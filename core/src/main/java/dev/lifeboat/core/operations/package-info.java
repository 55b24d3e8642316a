/** One small class for each thing that a user asks for. The front ends call these. */
@NullMarked
package dev.lifeboat.core.operations;

import org.jspecify.annotations.NullMarked;
