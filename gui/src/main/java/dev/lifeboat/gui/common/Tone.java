package dev.lifeboat.gui.common;

import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/** How good a piece of news is. Each has a colour, and an icon for whoever cannot tell the colours apart. */
public enum Tone {
    GOOD(Feather.CHECK_CIRCLE),
    INFO(Feather.INFO),
    CAUTION(Feather.ALERT_TRIANGLE),
    BAD(Feather.ALERT_OCTAGON);

    private final Feather icon;

    Tone(Feather icon) {
        this.icon = icon;
    }

    public Node icon() {
        return paint(Ui.styled(Ui.icon(icon), "tone-icon"));
    }

    /** A word or two on a coloured ground. */
    public Label pill(String text) {
        Label pill = paint(Ui.styled(new Label(text), "pill"));
        pill.setMinWidth(Region.USE_PREF_SIZE);
        return pill;
    }

    /** Gives the node this tone's colours, which the style sheet knows as {@code -tone-*}. */
    public <N extends Node> N paint(N node) {
        node.getStyleClass().removeIf(name -> name.startsWith("is-"));
        return Ui.styled(node, "is-" + Ui.lower(this));
    }
}
