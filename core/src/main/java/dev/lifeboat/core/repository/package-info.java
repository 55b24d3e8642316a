/** Lifeboat's own format: names, manifest, sidecar, compression and encryption. */
@NullMarked
package dev.lifeboat.core.repository;

import org.jspecify.annotations.NullMarked;
