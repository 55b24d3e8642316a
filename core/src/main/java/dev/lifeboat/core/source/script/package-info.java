/** SQL scripts as a {@code RestoreSource}: the result that the {@code mysql} client would give, with rows in parallel. */
@NullMarked
package dev.lifeboat.core.source.script;

import org.jspecify.annotations.NullMarked;
