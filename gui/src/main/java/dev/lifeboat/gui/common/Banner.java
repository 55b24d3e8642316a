package dev.lifeboat.gui.common;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.job.Failure;
import java.util.Locale;
import javafx.scene.AccessibleAttribute;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** A coloured message. It takes no room until it has something to say. */
public final class Banner extends VBox {
    public enum Tone {
        INFO,
        GOOD,
        CAUTION,
        BAD
    }

    private final Label title = Ui.styled(Ui.text(""), Styles.TEXT_BOLD);
    private final Label detail = Ui.text("");

    public Banner(String id) {
        super(4);
        setId(id);
        getChildren().addAll(title, Ui.shownWhen(detail.textProperty().isNotEmpty(), detail));
        managedProperty().bind(visibleProperty());
        setMinHeight(USE_PREF_SIZE);
        clear();
    }

    public Banner show(Tone tone, String headline, String more) {
        getStyleClass().setAll("banner", tone.name().toLowerCase(Locale.ROOT));
        title.setText(OptionWords.in(headline));
        detail.setText(OptionWords.in(more));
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
