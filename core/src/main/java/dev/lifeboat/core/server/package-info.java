/** Reaching a server: settings, option files, connections, vendor programs and a private throw-away server. */
@NullMarked
package dev.lifeboat.core.server;

import org.jspecify.annotations.NullMarked;
