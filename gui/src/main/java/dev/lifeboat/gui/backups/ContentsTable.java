package dev.lifeboat.gui.backups;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.restore.Choice;
import java.util.List;
import java.util.Locale;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.collections.FXCollections;
import javafx.css.PseudoClass;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import org.jspecify.annotations.Nullable;

/** A backup's schemas and tables, to search and tick. One flat, virtual list keeps it fluid at any size. */
final class ContentsTable {
    private static final PseudoClass SCHEMA = PseudoClass.getPseudoClass("schema");

    private final Ticks ticks = new Ticks();
    private final ObjectProperty<Choice> choice = new SimpleObjectProperty<>(ticks.choice());
    private final TextField search = Ui.field("search", "Find a table");
    private final TableView<ContentRow> table =
            Ui.table("contents", "Schemas and tables. Space ticks one.", FXCollections.observableArrayList());
    private List<ContentRow> all = List.of();

    ContentsTable() {
        Ui.column(table, "Schema or table", 620, ContentRow::name).setCellFactory(unused -> new TickCell());
        Ui.figures(table, "Rows", 150, row -> Ui.number(row.rows()));
        Ui.figures(table, "Size", 130, row -> Units.size(row.bytes()));
        table.getColumns().forEach(column -> column.setSortable(false));
        table.setPlaceholder(Ui.muted("No table has such a name in this backup. An earlier one may hold it."));
        table.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            ContentRow focused = table.getFocusModel().getFocusedItem();
            if (key.getCode() == KeyCode.SPACE && focused != null) {
                toggle(focused);
                key.consume();
            }
        });
        search.setAccessibleText("Find a table");
        search.setPrefColumnCount(20);
        search.textProperty().addListener((property, before, now) -> filter());
        search.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.DOWN) {
                table.requestFocus();
                table.getSelectionModel().selectFirst();
                key.consume();
            }
        });
    }

    Node view() {
        return table;
    }

    TextField search() {
        return search;
    }

    ReadOnlyObjectProperty<Choice> choice() {
        return choice;
    }

    /** The search stays, since whoever looks for a table in one backup looks for it in the next. */
    void show(List<ContentRow> rows) {
        all = rows;
        ticks.clear();
        choice.set(ticks.choice());
        filter();
    }

    private void filter() {
        String wanted = search.getText().strip().toLowerCase(Locale.ROOT);
        table.getItems()
                .setAll(all.stream()
                        .filter(row -> row.searchText().contains(wanted))
                        .toList());
    }

    private void toggle(ContentRow row) {
        ticks.toggle(row);
        choice.set(ticks.choice());
    }

    private final class TickCell extends TableCell<ContentRow, ContentRow> {
        private final CheckBox box = new CheckBox();

        TickCell() {
            box.setMnemonicParsing(false);
            box.setFocusTraversable(false);
            box.setOnAction(event -> toggle(getItem()));
            choice.addListener((property, before, now) -> box.setSelected(getItem() != null && ticks.has(getItem())));
        }

        @Override
        protected void updateItem(@Nullable ContentRow row, boolean empty) {
            super.updateItem(row, empty);
            setGraphic(row == null ? null : box);
            if (row != null) {
                box.setText(row.name());
                box.setSelected(ticks.has(row));
                box.pseudoClassStateChanged(SCHEMA, row.table().isEmpty());
            }
        }
    }
}
