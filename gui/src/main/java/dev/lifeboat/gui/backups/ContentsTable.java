package dev.lifeboat.gui.backups;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.restore.Choice;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ChangeListener;
import javafx.beans.value.ObservableValue;
import javafx.beans.value.WeakChangeListener;
import javafx.collections.FXCollections;
import javafx.css.PseudoClass;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** A backup's schemas and tables, to search and tick. One flat, virtual list keeps it fluid at any size. */
final class ContentsTable {
    private static final PseudoClass SCHEMA = PseudoClass.getPseudoClass("schema");

    private final Ticks ticks = new Ticks();
    private final ObjectProperty<Choice> choice = new SimpleObjectProperty<>(ticks.choice());
    private final TextField search = Ui.named("Find a table", Ui.field("search", "Find a table"));
    private final CheckBox everything = Ui.withId("select-all", new CheckBox("Select _all"));
    private final TableView<ContentRow> table =
            Tables.of("contents", "Schemas and tables. Space ticks one.", FXCollections.observableArrayList());
    private final VBox view = Ui.grow(new VBox(6, Ui.row(everything, Ui.spacer(), search), table));
    private List<ContentRow> all = List.of();
    private Optional<Set<ObjectName>> live = Optional.empty();
    private boolean onlyMissing;
    private Consumer<ObjectName> look = name -> {};

    ContentsTable() {
        Tables.column(table, "Schema or table", 280, ContentRow::name).setCellFactory(unused -> new TickCell());
        Tables.drawn(table, "", 85, (cell, row) -> cell.setGraphic(isMissing(row) ? Tone.BAD.pill("missing") : null));
        Tables.figures(table, "Rows", 105, row -> Words.number(row.rows()));
        Tables.figures(table, "Size", 90, row -> Units.size(row.bytes()));
        table.setPlaceholder(Ui.muted("No such table is in this backup. An earlier one may hold it."));
        Tables.onOpen(table, row -> row.table().ifPresent(look));
        table.addEventFilter(KeyEvent.KEY_PRESSED, this::press);
        everything.setOnAction(event -> tickAll(everything.isSelected()));
        search.setPrefColumnCount(16);
        search.textProperty().addListener((property, before, now) -> filter());
        search.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.DOWN) {
                table.requestFocus();
                table.getSelectionModel().selectFirst();
                key.consume();
            }
        });
        view.setPrefWidth(0);
    }

    Node view() {
        return view;
    }

    TextField search() {
        return search;
    }

    ReadOnlyObjectProperty<Choice> choice() {
        return choice;
    }

    /** The table of the selected row. */
    ObservableValue<Optional<ObjectName>> current() {
        return table.getSelectionModel()
                .selectedItemProperty()
                .map(ContentRow::table)
                .orElse(Optional.empty());
    }

    /** The search stays, since whoever looks for a table in one backup looks for it in the next. */
    void show(List<ContentRow> rows, Consumer<ObjectName> onOpen) {
        all = rows;
        look = onOpen;
        ticks.clear();
        filter();
    }

    /** {@code tables} are those of a server, if that is known. */
    void mark(Optional<Set<ObjectName>> tables) {
        live = tables;
        table.refresh();
    }

    void showOnlyMissing(boolean only) {
        onlyMissing = only;
        filter();
    }

    long missing() {
        return all.stream().filter(this::isMissing).count();
    }

    private boolean isMissing(ContentRow row) {
        return live.flatMap(tables -> row.table().filter(name -> !tables.contains(name)))
                .isPresent();
    }

    private void filter() {
        String wanted = search.getText().strip().toLowerCase(Locale.ROOT);
        table.getItems()
                .setAll(all.stream()
                        .filter(row -> row.searchText().contains(wanted) && (!onlyMissing || isMissing(row)))
                        .toList());
        ticked();
    }

    private void press(KeyEvent key) {
        ContentRow focused = table.getFocusModel().getFocusedItem();
        if (key.getCode() == KeyCode.SPACE && focused != null) {
            toggle(focused);
            key.consume();
        } else if (key.getCode() == KeyCode.A && key.isShortcutDown()) {
            tickAll(!everything.isSelected());
            key.consume();
        }
    }

    private void toggle(ContentRow row) {
        table.getSelectionModel().select(row);
        table.requestFocus();
        ticks.toggle(row);
        ticked();
    }

    private void tickAll(boolean wanted) {
        ticks.set(table.getItems(), wanted);
        ticked();
    }

    private void ticked() {
        choice.set(ticks.choice());
        everything.setSelected(
                !table.getItems().isEmpty() && table.getItems().stream().allMatch(ticks::has));
    }

    private final class TickCell extends TableCell<ContentRow, ContentRow> {
        private final CheckBox box = new CheckBox();
        private final ChangeListener<Choice> follow =
                (property, before, now) -> box.setSelected(getItem() != null && ticks.has(getItem()));

        TickCell() {
            box.setMnemonicParsing(false);
            box.setFocusTraversable(false);
            box.setOnAction(event -> toggle(getItem()));
            choice.addListener(new WeakChangeListener<>(follow));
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
