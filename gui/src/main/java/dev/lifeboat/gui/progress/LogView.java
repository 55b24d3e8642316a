package dev.lifeboat.gui.progress;

import dev.lifeboat.gui.common.Ui;
import javafx.application.Platform;
import javafx.beans.InvalidationListener;
import javafx.collections.ObservableList;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import org.jspecify.annotations.Nullable;

/** The lines of a job's log. */
public final class LogView {
    private LogView() {}

    public static ListView<String> of(ObservableList<String> log) {
        ListView<String> lines = Ui.withId("log", Ui.styled(Ui.named("Log", new ListView<>(log)), "log"));
        lines.setCellFactory(unused -> new WrappedLine());
        lines.setPrefHeight(120);
        lines.setMinHeight(40);
        InvalidationListener follow = changed -> Platform.runLater(() -> lines.scrollTo(log.size() - 1));
        log.addListener(follow);
        lines.heightProperty().addListener(follow);
        return Ui.grow(lines);
    }

    private static final class WrappedLine extends ListCell<String> {
        WrappedLine() {
            setWrapText(true);
            setPrefWidth(0);
        }

        @Override
        protected void updateItem(@Nullable String line, boolean empty) {
            super.updateItem(line, empty);
            setText(line);
        }
    }
}
