/** Lists the archived transactions, with no server and no vendor program. */
@NullMarked
package dev.lifeboat.core.binlog.search;

import org.jspecify.annotations.NullMarked;
