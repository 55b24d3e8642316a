/** What can be loaded into a server. */
@NullMarked
package dev.lifeboat.core.source;

import org.jspecify.annotations.NullMarked;
