/** The one set of rules for stored code, definitions and warnings, whatever their source. */
@NullMarked
package dev.lifeboat.core.load.policy;

import org.jspecify.annotations.NullMarked;
