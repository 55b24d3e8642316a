/** Azure Blob Storage, through Microsoft's SDK. */
@NullMarked
package dev.lifeboat.core.storage.azure;

import org.jspecify.annotations.NullMarked;
