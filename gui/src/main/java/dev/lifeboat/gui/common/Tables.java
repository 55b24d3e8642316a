package dev.lifeboat.gui.common;

import atlantafx.base.theme.Styles;
import com.google.common.base.Strings;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.css.PseudoClass;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Tables that look and behave alike. They make cells only for the rows in view, so they may be of any length. */
public final class Tables {
    public static final int ROW_HEIGHT = 30;

    private static final int HEADER_HEIGHT = 37;
    private static final int CHARACTER_WIDTH = 8;
    private static final PseudoClass NULL = PseudoClass.getPseudoClass("null");

    private Tables() {}

    /** Its columns share its width. */
    public static <T> TableView<T> of(String id, String accessibleText, ObservableList<T> items) {
        TableView<T> table = Ui.styled(Ui.named(accessibleText, new TableView<>(items)), Styles.DENSE);
        table.setId(id);
        table.setFixedCellSize(ROW_HEIGHT);
        table.setMinHeight(HEADER_HEIGHT + ROW_HEIGHT);
        table.setPrefHeight(table.getMinHeight());
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        return Ui.grow(table);
    }

    /** A database's rows, which scroll sideways. The widths of the columns follow their contents. */
    public static TableView<List<@Nullable String>> ofRows(
            String id, List<String> columns, List<List<@Nullable String>> rows) {
        TableView<List<@Nullable String>> table = of(id, "Rows", FXCollections.observableList(rows));
        table.setColumnResizePolicy(TableView.UNCONSTRAINED_RESIZE_POLICY);
        table.setPlaceholder(Ui.muted("It has no rows."));
        for (int i = 0; i < columns.size(); i++) {
            int place = i;
            int longest = rows.stream()
                    .mapToInt(row -> String.valueOf(row.get(place)).length())
                    .reduce(columns.get(i).length() + 1, Math::max);
            values(
                    table,
                    columns.get(i),
                    Math.min(320, 30 + CHARACTER_WIDTH * longest),
                    row -> Optional.ofNullable(row.get(place)));
        }
        return Ui.styled(table, Styles.BORDERED);
    }

    public static <T> TableColumn<T, T> column(TableView<T> table, String title, int width, Function<T, String> text) {
        TableColumn<T, T> column = drawn(table, title, width, (cell, item) -> cell.setText(oneLine(text.apply(item))));
        column.setComparator(Comparator.comparing(text));
        return column;
    }

    /** A column of figures, aligned on the right. */
    public static <T> TableColumn<T, T> figures(TableView<T> table, String title, int width, Function<T, String> text) {
        TableColumn<T, T> column = column(table, title, width, text);
        column.getStyleClass().add("figures");
        return column;
    }

    /** A column of a database's values, in which NULL cannot be taken for a text. */
    public static <T> TableColumn<T, T> values(
            TableView<T> table, String title, int width, Function<T, Optional<String>> value) {
        return drawn(table, title, width, (cell, item) -> {
            cell.setText(value.apply(item).map(Tables::oneLine).orElse("NULL"));
            cell.pseudoClassStateChanged(NULL, value.apply(item).isEmpty());
        });
    }

    /** A column whose cells {@code draw} fills. It sorts once it is given a comparator. */
    public static <T> TableColumn<T, T> drawn(
            TableView<T> table, String title, int width, BiConsumer<TableCell<T, T>, T> draw) {
        TableColumn<T, T> column = new TableColumn<>(title);
        column.setPrefWidth(width);
        column.setReorderable(false);
        column.setSortable(false);
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(cell.getValue()));
        column.setCellFactory(unused -> new TableCell<>() {
            {
                setOnMouseEntered(entered -> setTooltip(wholeText(this)));
            }

            @Override
            protected void updateItem(@Nullable T item, boolean empty) {
                super.updateItem(item, empty);
                setText("");
                setGraphic(null);
                setTooltip(null);
                if (item != null) {
                    draw.accept(this, item);
                }
            }
        });
        table.getColumns().add(column);
        return column;
    }

    /** Lets a click on the column's title sort by {@code order}. */
    public static <T> TableColumn<T, T> sorted(TableColumn<T, T> column, Comparator<T> order) {
        column.setComparator(order);
        column.setSortable(true);
        return column;
    }

    /** As high as its rows, or as {@code mostRows} of them. */
    public static <T> TableView<T> fitted(TableView<T> table, int mostRows) {
        table.setMinHeight(
                HEADER_HEIGHT + ROW_HEIGHT * Math.min(mostRows, table.getItems().size()));
        VBox.setVgrow(table, Priority.NEVER);
        return table;
    }

    /** Runs the action on a double click on a row. */
    public static <T> void onOpen(TableView<T> table, Consumer<T> action) {
        table.setRowFactory(unused -> {
            TableRow<T> row = new TableRow<>();
            row.setOnMouseClicked(click -> {
                if (click.getClickCount() == 2 && !row.isEmpty()) {
                    action.accept(row.getItem());
                }
            });
            return row;
        });
    }

    /** Null unless the cell may be too narrow for its text. */
    private static @Nullable Tooltip wholeText(TableCell<?, ?> cell) {
        String text = Strings.nullToEmpty(cell.getText());
        if (text.length() * CHARACTER_WIDTH <= cell.getWidth()) {
            return null;
        }
        Tooltip whole = new Tooltip(text);
        whole.setWrapText(true);
        whole.setMaxWidth(600);
        return whole;
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\R", " ↵ ");
    }
}
