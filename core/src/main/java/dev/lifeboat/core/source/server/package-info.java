/** The tables of a private server, as something to load. */
@NullMarked
package dev.lifeboat.core.source.server;

import org.jspecify.annotations.NullMarked;
