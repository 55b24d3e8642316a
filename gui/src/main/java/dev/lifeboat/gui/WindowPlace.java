package dev.lifeboat.gui;

import dev.lifeboat.gui.state.Preferences;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.geometry.Rectangle2D;
import javafx.stage.Screen;
import javafx.stage.Stage;

/** Remembers where the window was, and how large. */
final class WindowPlace {
    static final int LEAST_WIDTH = 1024;
    static final int LEAST_HEIGHT = 700;

    private static final String BOUNDS = "window";
    private static final String MAXIMISED = "window-maximised";

    private WindowPlace() {}

    static void restore(Stage stage, Preferences preferences) {
        stage.setMinWidth(LEAST_WIDTH);
        stage.setMinHeight(LEAST_HEIGHT);
        preferences.get(BOUNDS).flatMap(WindowPlace::parse).ifPresent(bounds -> {
            stage.setWidth(bounds.getWidth());
            stage.setHeight(bounds.getHeight());
            // Its screen may have been unplugged.
            if (!Screen.getScreensForRectangle(bounds).isEmpty()) {
                stage.setX(bounds.getMinX());
                stage.setY(bounds.getMinY());
            }
        });
        stage.setMaximized(preferences.isSet(MAXIMISED));
    }

    static void save(Stage stage, Preferences preferences) {
        preferences.set(MAXIMISED, stage.isMaximized());
        if (!stage.isMaximized() && !stage.isIconified()) {
            preferences.set(
                    BOUNDS,
                    Stream.of(stage.getX(), stage.getY(), stage.getWidth(), stage.getHeight())
                            .map(number -> Long.toString(Math.round(number)))
                            .collect(Collectors.joining(" ")));
        }
    }

    static Optional<Rectangle2D> parse(String text) {
        if (!text.matches("(-?\\d{1,5} ){2}\\d{1,4} \\d{1,4}")) {
            return Optional.empty();
        }
        int[] numbers =
                Stream.of(text.split(" ", -1)).mapToInt(Integer::parseInt).toArray();
        return Optional.of(new Rectangle2D(
                numbers[0], numbers[1], Math.max(numbers[2], LEAST_WIDTH), Math.max(numbers[3], LEAST_HEIGHT)));
    }
}
