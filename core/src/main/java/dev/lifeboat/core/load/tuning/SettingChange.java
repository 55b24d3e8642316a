package dev.lifeboat.core.load.tuning;

/**
 * A setting that has another value while a restore runs.
 *
 * @param reason what it is for, in a few words
 */
public record SettingChange(String name, Scope scope, String original, String tuned, String reason) {
    /** Who is affected. */
    public enum Scope {
        /** The restore's own connections. */
        SESSION,
        /** The whole server. */
        GLOBAL
    }
}
