/** The stream format of xtrabackup and mariabackup: reads, checks and extracts its frames. */
@NullMarked
package dev.lifeboat.core.xbstream;

import org.jspecify.annotations.NullMarked;
