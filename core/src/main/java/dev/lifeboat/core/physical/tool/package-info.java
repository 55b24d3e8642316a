/** Physical backups through the vendor's program: xtrabackup or mariabackup. */
@NullMarked
package dev.lifeboat.core.physical.tool;

import org.jspecify.annotations.NullMarked;
