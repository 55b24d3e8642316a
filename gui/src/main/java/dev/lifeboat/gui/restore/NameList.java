package dev.lifeboat.gui.restore;

import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** The names of {@link NewNames}, to edit. */
final class NameList {
    private static final int ROW_HEIGHT = 44;
    private static final int ROWS_SHOWN = 3;

    private NameList() {}

    static ListView<NewNames.Entry> of(NewNames names) {
        ListView<NewNames.Entry> list =
                Ui.withId("names", Ui.named("Names", new ListView<>(FXCollections.observableList(names.entries()))));
        list.setFocusTraversable(false);
        list.setFixedCellSize(ROW_HEIGHT);
        list.setPrefHeight(ROW_HEIGHT * Math.min(ROWS_SHOWN, names.entries().size()) + 4);
        list.setCellFactory(unused -> new NameCell());
        return list;
    }

    private static final class NameCell extends ListCell<NewNames.Entry> {
        private final Label original = new Label();
        private final TextField newName = Ui.styled(Ui.field("new-name", ""), "new-name");
        private final Label own = Tone.GOOD.pill("its own name");
        private final Node row = Ui.row(original, Ui.icon(Feather.ARROW_RIGHT), Ui.grow(newName), own);
        private @Nullable StringProperty bound;

        NameCell() {
            Ui.wide(220, original);
            original.setLabelFor(newName);
            setPrefWidth(0);
        }

        @Override
        protected void updateItem(NewNames.@Nullable Entry entry, boolean empty) {
            super.updateItem(entry, empty);
            if (bound != null) {
                newName.textProperty().unbindBidirectional(bound);
                bound = null;
            }
            setGraphic(entry == null ? null : row);
            if (entry != null) {
                bound = entry.newName();
                newName.textProperty().bindBidirectional(bound);
                newName.setAccessibleText("Name for " + entry.original());
                original.setText((entry.table().isPresent() ? "Table " : "Schema ") + entry.original());
                Ui.shownWhen(newName.textProperty().isEqualTo(entry.ownName()), own);
            }
        }
    }
}
