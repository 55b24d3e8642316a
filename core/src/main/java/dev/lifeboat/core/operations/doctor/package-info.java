/** Checks that a server, its account, the vendor's programs and a repository are ready. */
@NullMarked
package dev.lifeboat.core.operations.doctor;

import org.jspecify.annotations.NullMarked;
