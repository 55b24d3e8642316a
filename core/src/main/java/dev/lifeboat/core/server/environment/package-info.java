/** A server's settings, plugins and time zones: reading them, and giving them to another server. */
@NullMarked
package dev.lifeboat.core.server.environment;

import org.jspecify.annotations.NullMarked;
