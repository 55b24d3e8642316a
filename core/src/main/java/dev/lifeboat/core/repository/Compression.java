package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;

/** zstd at a level, or none at level 0. {@code toString} gives the spelling that {@link #parse} reads. */
public record Compression(int level) {
    public static final Compression NONE = new Compression(0);
    /** The level at which a core still outruns a network. */
    public static final Compression DEFAULT = new Compression(1);

    private static final int MAX_LEVEL = 19;

    public Compression {
        if (level < 0 || level > MAX_LEVEL) {
            throw unknown("zstd:" + level);
        }
    }

    public static Compression parse(String text) {
        if (text.matches("zstd:[1-9]\\d?")) {
            return new Compression(Integer.parseInt(text.substring("zstd:".length())));
        }
        return switch (text) {
            case "none" -> NONE;
            case "zstd" -> DEFAULT;
            default -> throw unknown(text);
        };
    }

    public boolean enabled() {
        return level > 0;
    }

    @Override
    public String toString() {
        return enabled() ? "zstd:" + level : "none";
    }

    private static Failure unknown(String text) {
        return Failure.usage(
                "'%s' is not a kind of compression.".formatted(text),
                "Use none, zstd, or zstd:LEVEL with a level from 1 to %d.".formatted(MAX_LEVEL));
    }
}
