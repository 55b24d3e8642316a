package dev.lifeboat.gui;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import javafx.application.Platform;
import javafx.stage.Stage;

/** Opens the app. No other class of the command line's reaches JavaFX, so that one starts without a display. */
public final class Desktop {
    /** Held because loggers are collected, and their levels with them. */
    private static final Logger JAVAFX_LOG = Logger.getLogger("javafx");

    private Desktop() {}

    /** Returns when the window has closed. Cancelling the job closes it. */
    public static void open(Path configFile, Map<String, String> environment, Job job) {
        startToolkit(environment);
        CompletableFuture<MainWindow> opened = new CompletableFuture<>();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        Platform.runLater(() -> {
            try {
                Stage stage = new Stage();
                stage.setOnHidden(event -> closed.complete(null));
                opened.complete(new MainWindow(stage, configFile, environment));
            } catch (RuntimeException | LinkageError e) {
                opened.completeExceptionally(e);
            }
        });
        MainWindow window = opened.join();
        try (Job.Subscription interrupt = job.onCancel(() -> Platform.runLater(window::close))) {
            closed.join();
        }
    }

    private static void startToolkit(Map<String, String> environment) {
        boolean linux = System.getProperty("os.name").equals("Linux");
        if (linux && environment.getOrDefault("DISPLAY", "").isEmpty()) {
            throw Failure.usage(
                    "The desktop app needs a display, and DISPLAY is not set.",
                    "Run it in a desktop session or through ssh -X. Here, `lifeboat restore` does the same work.");
        }
        // JavaFX warns of being loaded from the class path, which is no concern of the user's.
        JAVAFX_LOG.setLevel(Level.SEVERE);
        try {
            Platform.startup(() -> {});
        } catch (RuntimeException | LinkageError e) {
            throw Failure.usage(
                            "The desktop app cannot start: %s.".formatted(e.getMessage()),
                            "It needs a display that answers, GTK 3 (apt install libgtk-3-0 libxtst6), and a Lifeboat "
                                    + "built for this kind of machine. `lifeboat restore` needs none of these.")
                    .because(e);
        }
    }
}
