/** How results, progress and failures look on a terminal, in a log and as JSON. */
@NullMarked
package dev.lifeboat.cli.output;

import org.jspecify.annotations.NullMarked;
