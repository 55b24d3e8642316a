/** Records for schemas, tables, columns, keys and stored code, and the selection among them. */
@NullMarked
package dev.lifeboat.core.catalog;

import org.jspecify.annotations.NullMarked;
