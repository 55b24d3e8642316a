/** Google Cloud Storage, through its own client. */
@NullMarked
package dev.lifeboat.core.storage.gcs;

import org.jspecify.annotations.NullMarked;
