package dev.lifeboat.gui.common;

import atlantafx.base.theme.Styles;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;

/** Has the user type a server's name before its data is changed. */
public final class Confirmation {
    private final TextField typed = Ui.field("confirm", "");
    private final String name;

    public Confirmation(String name) {
        this.name = name;
    }

    /** {@code action} completes the sentence "To …, type". */
    public Node view(String action) {
        Label question = Ui.styled(Ui.text("To %s, type %s".formatted(action, name)), Styles.TEXT_BOLD);
        question.setLabelFor(typed);
        typed.setMinWidth(160);
        return Tone.BAD.paint(Ui.styled(Ui.row(question, Ui.grow(typed)), "banner", "confirmation"));
    }

    public Node field() {
        return typed;
    }

    /** Makes the button red, and lets it be pressed only once the name is there. Enter never presses it. */
    public Button guard(Button button) {
        button.getStyleClass().remove(Styles.ACCENT);
        button.getStyleClass().add(Styles.DANGER);
        button.disableProperty()
                .bind(typed.textProperty().map(text -> !text.strip().equals(name)));
        return button;
    }
}
