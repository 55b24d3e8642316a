/** The dump folders of mysqldump --tab, mydumper and MySQL Shell, read in full before the engine changes anything. */
@NullMarked
package dev.lifeboat.core.source.folder;

import org.jspecify.annotations.NullMarked;
