/** The TOML file that names servers, repositories and profiles. */
@NullMarked
package dev.lifeboat.core.config;

import org.jspecify.annotations.NullMarked;
