/** Percona's object layout: one object for each frame of an xbstream. */
@NullMarked
package dev.lifeboat.core.xbstream.xbcloud;

import org.jspecify.annotations.NullMarked;
