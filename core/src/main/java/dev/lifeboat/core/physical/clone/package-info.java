/** Physical backups through MySQL's CLONE plugin, with Lifeboat as the recipient. */
@NullMarked
package dev.lifeboat.core.physical.clone;

import org.jspecify.annotations.NullMarked;
