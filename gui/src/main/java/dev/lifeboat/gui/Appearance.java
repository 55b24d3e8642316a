package dev.lifeboat.gui;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import dev.lifeboat.gui.common.Background;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.state.Preferences;
import java.util.Map;
import javafx.application.Application;
import javafx.stage.Stage;
import org.kordamp.ikonli.feather.Feather;

/** Light or dark, as the user chose or else as the system is. */
final class Appearance {
    enum Theme {
        SYSTEM("Follow the system's theme", Feather.MONITOR),
        LIGHT("Light theme", Feather.SUN),
        DARK("Dark theme", Feather.MOON);

        final String title;
        final Feather icon;

        Theme(String title, Feather icon) {
            this.title = title;
            this.icon = icon;
        }
    }

    private static final String THEME = "theme";
    /** As it was last seen, so that the window does not open in one theme and then change. */
    private static final String SYSTEM_IS_DARK = "system-is-dark";

    private final Preferences preferences;

    Appearance(Stage stage, Preferences preferences, Background background, Map<String, String> environment) {
        this.preferences = preferences;
        Query system = new Query(background);
        Runnable look = () -> system.ask(
                job -> SystemTheme.isDark(environment),
                dark -> {
                    preferences.set(SYSTEM_IS_DARK, dark);
                    apply();
                },
                failure -> {});
        // Whoever changes the system's theme does it in another window, and comes back.
        stage.focusedProperty().addListener((property, before, focused) -> {
            if (focused && theme() == Theme.SYSTEM) {
                look.run();
            }
        });
        apply();
        look.run();
    }

    Theme theme() {
        return preferences.choice(THEME, Theme.class).orElse(Theme.SYSTEM);
    }

    void choose(Theme theme) {
        preferences.set(THEME, theme.name());
        apply();
    }

    private void apply() {
        boolean dark = theme() == Theme.SYSTEM ? preferences.isSet(SYSTEM_IS_DARK) : theme() == Theme.DARK;
        String sheet = (dark ? new PrimerDark() : new PrimerLight()).getUserAgentStylesheet();
        if (!sheet.equals(Application.getUserAgentStylesheet())) {
            Application.setUserAgentStylesheet(sheet);
        }
    }
}
