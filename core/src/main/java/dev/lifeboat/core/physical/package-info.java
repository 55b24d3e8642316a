/** Streams as backups: takes them in, reads them back, and turns physical ones into data directories. */
@NullMarked
package dev.lifeboat.core.physical;

import org.jspecify.annotations.NullMarked;
