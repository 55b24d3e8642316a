/** The only retry layer, with concurrency, the buffer pool, the rate limit and MD5 checks. */
@NullMarked
package dev.lifeboat.core.transfer;

import org.jspecify.annotations.NullMarked;
