package dev.lifeboat.core.source.script;

import dev.lifeboat.core.job.Failure;

/**
 * How to read a SQL script.
 *
 * @param characterSet what the script is written in until it says otherwise, as the server names it
 * @param allowUnfinished whether to load a script that lacks the last lines that its first lines promise
 */
public record ScriptOptions(String characterSet, boolean allowUnfinished) {
    public static final ScriptOptions DEFAULTS = new ScriptOptions("utf8mb4", false);

    public ScriptOptions {
        if (!characterSet.matches("\\w{1,32}")) {
            throw Failure.usage(
                    "'%s' is not the name of a character set.".formatted(characterSet),
                    "Give the server's name for it, such as utf8mb4 or latin1.");
        }
    }
}
