/** Amazon S3 and the services that speak its protocol. */
@NullMarked
package dev.lifeboat.core.storage.s3;

import org.jspecify.annotations.NullMarked;
