/** The command line: one class a command, which parses, calls an operation and renders its result. */
@NullMarked
package dev.lifeboat.cli;

import org.jspecify.annotations.NullMarked;
