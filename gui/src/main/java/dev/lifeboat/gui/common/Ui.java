package dev.lifeboat.gui.common;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.job.Units;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.value.ObservableValue;
import javafx.collections.ObservableList;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** The controls that pages are made of, so that they look and behave alike. */
public final class Ui {
    public static final int GAP = 10;
    public static final int ROW_HEIGHT = 30;

    private Ui() {}

    /** A title, a body that takes the room that is left, and buttons that never scroll away. */
    public static BorderPane page(String title, Node body, Node... footer) {
        BorderPane page = styled(new BorderPane(body), "page");
        page.setTop(styled(text(title), Styles.TITLE_3, "page-title"));
        page.setBottom(styled(row(footer), "page-footer"));
        return page;
    }

    public static ScrollPane scrolling(Node content) {
        ScrollPane pane = new ScrollPane(styled(content, "scrolled"));
        pane.setFitToWidth(true);
        return pane;
    }

    /** Text that wraps and is never cut. */
    public static Label text(String text) {
        Label label = new Label(text);
        label.setWrapText(true);
        label.setMinHeight(Region.USE_PREF_SIZE);
        return label;
    }

    public static Label muted(String text) {
        return styled(text(text), Styles.TEXT_MUTED);
    }

    public static Label heading(String text) {
        return styled(new Label(text), Styles.TEXT_BOLD);
    }

    /** An underscore in the text marks the letter that presses it with Alt. */
    public static Button button(String id, String text, Runnable action) {
        Button button = new Button(text);
        button.setId(id);
        button.setMinWidth(Region.USE_PREF_SIZE);
        button.setOnAction(event -> action.run());
        return button;
    }

    /** The button that Enter presses. */
    public static Button primary(String id, String text, Runnable action) {
        Button button = button(id, text, action);
        button.setDefaultButton(true);
        return button;
    }

    /** The button that Escape presses. */
    public static Button back(String text, Runnable action) {
        Button button = button("back", text, action);
        button.setCancelButton(true);
        return button;
    }

    public static TextField field(String id, String prompt) {
        TextField field = new TextField();
        field.setId(id);
        field.setPromptText(prompt);
        return field;
    }

    public static HBox row(Node... children) {
        HBox row = new HBox(GAP, children);
        row.setAlignment(Pos.CENTER_LEFT);
        return row;
    }

    public static VBox stack(Node... children) {
        return new VBox(GAP, children);
    }

    public static Region spacer() {
        return grow(new Region());
    }

    /** Makes the node take the spare room of its row or stack. */
    public static <N extends Node> N grow(N node) {
        HBox.setHgrow(node, Priority.ALWAYS);
        VBox.setVgrow(node, Priority.ALWAYS);
        return node;
    }

    public static <N extends Node> N styled(N node, String... classes) {
        node.getStyleClass().addAll(classes);
        return node;
    }

    /** Gives a control that has no label beside it a name for screen readers. */
    public static <N extends Node> N named(String accessibleText, N node) {
        node.setAccessibleText(accessibleText);
        return node;
    }

    public static <N extends Node> N shownWhen(ObservableValue<Boolean> condition, N node) {
        node.visibleProperty().bind(condition);
        node.managedProperty().bind(condition);
        return node;
    }

    /** What stands where there is nothing yet: why, and what to do. */
    public static VBox empty(String title, String explanation, Node... actions) {
        HBox buttons = row(actions);
        buttons.setAlignment(Pos.CENTER);
        return styled(stack(styled(new Label(title), Styles.TITLE_4), muted(explanation), buttons), "empty-state");
    }

    public static <T> TableView<T> table(String id, String accessibleText, ObservableList<T> items) {
        TableView<T> table = styled(named(accessibleText, new TableView<>(items)), Styles.DENSE);
        table.setId(id);
        table.setFixedCellSize(ROW_HEIGHT);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        return table;
    }

    public static <T> TableColumn<T, T> column(TableView<T> table, String title, int width, Function<T, String> text) {
        TableColumn<T, T> column = new TableColumn<>(title);
        column.setPrefWidth(width);
        column.setReorderable(false);
        column.setComparator(Comparator.comparing(text));
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(cell.getValue()));
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(@Nullable T item, boolean empty) {
                super.updateItem(item, empty);
                setText(item == null ? "" : text.apply(item));
            }
        });
        table.getColumns().add(column);
        return column;
    }

    /** A column of figures, aligned on the right. */
    public static <T> TableColumn<T, T> figures(TableView<T> table, String title, int width, Function<T, String> text) {
        TableColumn<T, T> column = column(table, title, width, text);
        column.getStyleClass().add("figures");
        return column;
    }

    public static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** A server setting's value, with a number of bytes made readable. */
    public static String settingValue(String name, String value) {
        boolean bytes = name.matches(".*(_size|log_capacity|_packet)") && value.matches("[0-9]{1,18}");
        return bytes ? Units.size(Long.parseLong(value)) : value;
    }

    public static void copy(String text) {
        Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text));
    }
}
