package dev.lifeboat.gui.home;

import java.util.Collections;
import java.util.List;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;

/** Cards in as many equal columns as there is room for. Those of a row are equally high. */
final class CardGrid extends GridPane {
    private static final int GAP = 14;

    private final int leastWidth;
    private List<Node> cards = List.of();

    CardGrid(int leastWidth) {
        super(GAP, GAP);
        this.leastWidth = leastWidth;
        setMinWidth(0);
        widthProperty().addListener((property, before, now) -> {
            if (columns() != getColumnConstraints().size()) {
                // Not in the middle of the layout that has changed the width.
                Platform.runLater(this::arrange);
            }
        });
    }

    void show(List<Node> all) {
        cards = all;
        getChildren().setAll(all);
        arrange();
    }

    private void arrange() {
        int columns = columns();
        ColumnConstraints share = new ColumnConstraints();
        share.setPercentWidth(100.0 / columns);
        getColumnConstraints().setAll(Collections.nCopies(columns, share));
        for (int i = 0; i < cards.size(); i++) {
            setConstraints(cards.get(i), i % columns, i / columns);
        }
    }

    private int columns() {
        return Math.max(1, (int) (getWidth() + GAP) / (leastWidth + GAP));
    }
}
