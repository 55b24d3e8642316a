/** SQL as text: quoting, one lexer over bytes, taking definitions apart, renaming. */
@NullMarked
package dev.lifeboat.core.sql;

import org.jspecify.annotations.NullMarked;
