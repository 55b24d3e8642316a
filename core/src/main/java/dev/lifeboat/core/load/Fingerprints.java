package dev.lifeboat.core.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.repository.Layout;

/** Short, stable names for texts of any length and alphabet. */
public final class Fingerprints {
    private static final int DIGITS = 16;

    private Fingerprints() {}

    public static String of(String... parts) {
        return Layout.sha256(String.join("\0", parts).getBytes(UTF_8)).substring(0, DIGITS);
    }
}
