/** {@code lifeboat init}: an account, a key, a profile, scheduled jobs and a recovery sheet. */
@NullMarked
package dev.lifeboat.core.operations.init;

import org.jspecify.annotations.NullMarked;
