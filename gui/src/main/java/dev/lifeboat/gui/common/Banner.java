package dev.lifeboat.gui.common;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.job.Failure;
import javafx.scene.AccessibleAttribute;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** A coloured message. It takes no room until it has something to say. */
public final class Banner extends HBox {
    private final Label title = Ui.styled(Ui.text(""), Styles.TEXT_BOLD);
    private final Label detail = Ui.text("");
    private final VBox words = Ui.grow(new VBox(4));

    public Banner(String id) {
        super(Ui.GAP);
        setId(id);
        getStyleClass().add("banner");
        Ui.shownWhen(detail.textProperty().isNotEmpty(), detail);
        managedProperty().bind(visibleProperty());
        setMinHeight(USE_PREF_SIZE);
        clear();
    }

    /** The texts may be the core's, and are put into the app's words. */
    public Banner show(Tone tone, String headline, String more, Node... below) {
        title.setText(OptionWords.in(headline));
        detail.setText(OptionWords.in(more));
        words.getChildren().setAll(title, detail);
        words.getChildren().addAll(below);
        tone.paint(this).getChildren().setAll(tone.icon(), words);
        setAccessibleText(title.getText() + " " + detail.getText());
        setVisible(true);
        notifyAccessibleAttributeChanged(AccessibleAttribute.TEXT);
        return this;
    }

    public Banner show(Failure failure) {
        return show(Tone.BAD, failure.problem(), failure.remedy());
    }

    /** Runs a step that checks what was typed, and shows its complaint if it has one. */
    public void guard(Runnable step) {
        clear();
        try {
            step.run();
        } catch (Failure failure) {
            show(failure);
        }
    }

    public void clear() {
        setVisible(false);
    }
}
