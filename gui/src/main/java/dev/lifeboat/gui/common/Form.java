package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Failure;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.Labeled;
import javafx.scene.control.ListView;
import javafx.scene.control.RadioButton;
import javafx.scene.control.TextField;
import javafx.scene.control.TextInputControl;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;

/** Labelled fields, one under another. */
public final class Form {
    private static final int LABEL_WIDTH = 120;

    private Form() {}

    /** A field with its label, whatever goes beside it, and a hint below unless that is empty. */
    public static Node row(String label, Control field, String hint, Node... beside) {
        Label name = Ui.styled(new Label(label), "form-label");
        name.setLabelFor(field);
        name.setMinWidth(LABEL_WIDTH);
        if (!(field instanceof Labeled) && !label.isEmpty()) {
            field.setAccessibleText(label);
        }
        field.setAccessibleHelp(hint);
        HBox line = Ui.row(field instanceof TextInputControl || field instanceof ListView ? Ui.grow(field) : field);
        line.getChildren().addAll(beside);
        VBox right = Ui.grow(new VBox(3, line));
        if (!hint.isEmpty()) {
            right.getChildren().add(Ui.styled(Ui.muted(hint), "hint"));
        }
        return Ui.styled(new HBox(Ui.GAP, name, right), "form-row");
    }

    public static Node chooseFile(TextField field) {
        return Ui.button(field.getId() + "-file", "File…", () -> {
            File chosen = new FileChooser().showOpenDialog(field.getScene().getWindow());
            Optional.ofNullable(chosen).map(File::getPath).ifPresent(field::setText);
        });
    }

    public static Node chooseFolder(TextField field) {
        return Ui.button(field.getId() + "-folder", "Folder…", () -> {
            File chosen = new DirectoryChooser().showDialog(field.getScene().getWindow());
            Optional.ofNullable(chosen).map(File::getPath).ifPresent(field::setText);
        });
    }

    /** What was typed, without the spaces that come with pasting; empty if that leaves nothing. */
    public static Optional<String> typed(TextInputControl field) {
        return Optional.of(field.getText().strip()).filter(text -> !text.isEmpty());
    }

    public static Optional<Path> path(TextInputControl field) {
        return typed(field).map(Form::path);
    }

    public static Path path(String typed) {
        try {
            return Path.of(expandHome(typed.strip())).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw Failure.usage("'%s' is not a path.".formatted(typed), e.getReason() + ".")
                    .because(e);
        }
    }

    public static RadioButton option(String id, String text, ToggleGroup group) {
        RadioButton option = Ui.withId(id, new RadioButton(text));
        option.setToggleGroup(group);
        // Alt with the option's letter sends the action without selecting.
        option.setOnAction(event -> option.setSelected(true));
        return option;
    }

    /** There is no shell here to do it. */
    public static String expandHome(String text) {
        return text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text;
    }
}
