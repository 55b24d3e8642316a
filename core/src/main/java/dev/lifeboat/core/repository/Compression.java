package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;

/**
 * zstd at a level, or none at level 0. {@code toString} gives the spelling that {@link #parse} reads.
 *
 * @param chosen false if the user left the level to us
 */
public record Compression(int level, boolean chosen) {
    public static final Compression NONE = new Compression(0, true);
    /** The level at which a core still outruns a network. */
    public static final Compression DEFAULT = new Compression(1, false);

    /** Rows as text come out a quarter smaller than at level 1, for a quarter more of zstd's time. */
    private static final int LEVEL_FOR_ROWS = 2;

    private static final int MAX_LEVEL = 19;

    public Compression {
        if (level < 0 || level > MAX_LEVEL) {
            throw unknown("zstd:" + level);
        }
    }

    public static Compression parse(String text) {
        if (text.matches("zstd:[1-9]\\d?")) {
            return new Compression(Integer.parseInt(text.substring("zstd:".length())), true);
        }
        return switch (text) {
            case "none" -> NONE;
            case "zstd" -> DEFAULT;
            default -> throw unknown(text);
        };
    }

    /** With the level settled for a backup of this kind. */
    public Compression of(Manifest.Kind kind) {
        return new Compression(!chosen && kind == Manifest.Kind.LOGICAL ? LEVEL_FOR_ROWS : level, true);
    }

    public boolean enabled() {
        return level > 0;
    }

    @Override
    public String toString() {
        if (!chosen) {
            return "zstd";
        }
        return enabled() ? "zstd:" + level : "none";
    }

    private static Failure unknown(String text) {
        return Failure.usage(
                "'%s' is not a kind of compression.".formatted(text),
                "Use none, zstd, or zstd:LEVEL with a level from 1 to %d.".formatted(MAX_LEVEL));
    }
}
