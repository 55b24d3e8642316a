package dev.lifeboat.gui;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.config.Environment;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Asks the desktop whether it is dark, which JavaFX 21 cannot. */
final class SystemTheme {
    private static final int PATIENCE_SECONDS = 2;

    private SystemTheme() {}

    static boolean isDark(Map<String, String> environment) {
        if (System.getProperty("os.name").startsWith("Mac")) {
            return saysDark(answer(environment, "defaults read -g AppleInterfaceStyle"));
        }
        return Environment.variable(environment, "GTK_THEME")
                .map(SystemTheme::saysDark)
                .orElseGet(() -> Stream.of("color-scheme", "gtk-theme")
                        .anyMatch(key ->
                                saysDark(answer(environment, "gsettings get org.gnome.desktop.interface " + key))));
    }

    private static boolean saysDark(String setting) {
        return setting.toLowerCase(Locale.ROOT).contains("dark");
    }

    /** Empty on a desktop that lacks the program. */
    private static String answer(Map<String, String> environment, String command) {
        ProcessBuilder builder =
                new ProcessBuilder("/bin/sh", "-c", "exec " + command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            try {
                return process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)
                        ? new String(process.getInputStream().readAllBytes(), UTF_8)
                        : "";
            } finally {
                process.destroy();
            }
        } catch (IOException | InterruptedException e) {
            return "";
        }
    }
}
