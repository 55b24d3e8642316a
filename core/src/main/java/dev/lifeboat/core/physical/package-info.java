/** Streams as backups: takes them in, reads them back, and drives xtrabackup and mariabackup. */
@NullMarked
package dev.lifeboat.core.physical;

import org.jspecify.annotations.NullMarked;
