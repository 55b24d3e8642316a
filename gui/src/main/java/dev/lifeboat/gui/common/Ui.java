package dev.lifeboat.gui.common;

import atlantafx.base.theme.Styles;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.Tooltip;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The controls that pages are made of, so that they look and behave alike. */
public final class Ui {
    public static final int GAP = 10;

    private Ui() {}

    /** A title, a body that takes the room that is left, and buttons that never scroll away. */
    public static BorderPane page(String title, Node body, Node... footer) {
        return page(header(title), body, footer);
    }

    public static BorderPane page(Node header, Node body, Node... footer) {
        BorderPane page = styled(new BorderPane(body), "page");
        page.setMinSize(0, 0);
        page.setTop(header);
        page.setBottom(footer.length == 0 ? null : styled(row(footer), "page-footer"));
        return page;
    }

    /** A page of fields or of text, which a wide window leaves narrow enough to read, with its buttons near. */
    public static BorderPane formPage(String title, Node body, Node... footer) {
        return styled(page(title, body, footer), "narrow");
    }

    public static Node header(String title, Node... tools) {
        HBox header = row(styled(new Label(title), Styles.TITLE_3), spacer());
        header.getChildren().addAll(tools);
        return styled(header, "page-header");
    }

    public static ScrollPane scrolling(Node content) {
        ScrollPane pane = new ScrollPane(styled(content, "scrolled"));
        pane.setFitToWidth(true);
        pane.setHbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        return grow(pane);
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

    /** SQL or a command, to read and to copy from. */
    public static TextArea code(String id, String text) {
        TextArea area = styled(new TextArea(text), "code");
        area.setId(id);
        area.setEditable(false);
        area.setWrapText(true);
        return area;
    }

    public static Node icon(Feather icon) {
        return new FontIcon(icon);
    }

    public static Node spinner(int size) {
        ProgressIndicator spinner = named("Working", new ProgressIndicator());
        spinner.setMinSize(size, size);
        spinner.setMaxSize(size, size);
        return spinner;
    }

    /** An underscore in the text marks the letter that presses it with Alt. */
    public static Button button(String id, String text, Runnable action) {
        Button button = new Button(text);
        button.setId(id);
        button.setMinWidth(Region.USE_PREF_SIZE);
        button.setOnAction(event -> action.run());
        return button;
    }

    public static Button button(String id, Feather icon, String text, Runnable action) {
        Button button = button(id, text, action);
        button.setGraphic(icon(icon));
        return button;
    }

    public static Button refresh(Runnable action) {
        return explained(
                "Read again (F5)", styled(button("refresh", Feather.REFRESH_CW, "", action), Styles.BUTTON_ICON));
    }

    /** The button that Enter presses. */
    public static Button primary(String id, String text, Runnable action) {
        Button button = button(id, text, action);
        button.setDefaultButton(true);
        return button;
    }

    /** For a button that appears where another was: the rest of a double click on that one does not press it. */
    public static Button deliberate(Button button) {
        button.addEventFilter(MouseEvent.MOUSE_PRESSED, press -> {
            if (press.getClickCount() > 1) {
                press.consume();
            }
        });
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

    /** A list to choose from, which starts at its first item. */
    public static <T> ComboBox<T> choice(String id, String accessibleText, List<T> items) {
        ComboBox<T> choice = named(accessibleText, new ComboBox<>(FXCollections.observableArrayList(items)));
        choice.setId(id);
        // JavaFX would otherwise lay out every item to find the widest.
        choice.getProperties().put("comboBoxRowsToMeasureWidth", 20);
        choice.getSelectionModel().selectFirst();
        return choice;
    }

    public static TabPane tabs(Tab... tabs) {
        TabPane pane = grow(new TabPane(tabs));
        pane.setTabClosingPolicy(TabPane.TabClosingPolicy.UNAVAILABLE);
        pane.setMinHeight(0);
        return pane;
    }

    /** What few people need, behind its title. It is made when it is first opened. */
    public static Node fold(String id, String title, Supplier<Node> content) {
        ToggleButton toggle = styled(new ToggleButton(title, icon(Feather.CHEVRON_RIGHT)), "fold");
        toggle.setId(id);
        VBox inside = shownWhen(toggle.selectedProperty(), new VBox());
        VBox fold = new VBox(4, toggle, inside);
        toggle.selectedProperty().addListener((property, before, open) -> {
            toggle.setGraphic(icon(open ? Feather.CHEVRON_DOWN : Feather.CHEVRON_RIGHT));
            if (inside.getChildren().isEmpty()) {
                inside.getChildren().add(content.get());
            }
            Platform.runLater(() -> Focus.reveal(fold));
        });
        return fold;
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

    public static <N extends Region> N wide(double width, N node) {
        node.setMinWidth(width);
        node.setPrefWidth(width);
        node.setMaxWidth(width);
        return node;
    }

    public static <N extends Node> N styled(N node, String... classes) {
        node.getStyleClass().addAll(classes);
        return node;
    }

    public static <N extends Node> N withId(String id, N node) {
        node.setId(id);
        return node;
    }

    /** Gives a control that has no label beside it a name for screen readers. */
    public static <N extends Node> N named(String accessibleText, N node) {
        node.setAccessibleText(accessibleText);
        return node;
    }

    /** The same with a tooltip. */
    public static <N extends Node> N explained(String text, N node) {
        Tooltip.install(node, new Tooltip(text));
        return named(text, node);
    }

    public static <N extends Node> N shownWhen(ObservableValue<Boolean> condition, N node) {
        node.visibleProperty().bind(condition);
        node.managedProperty().bind(condition);
        return node;
    }

    /** What stands where there is nothing yet: why, and what to do. */
    public static VBox empty(Feather icon, String title, String explanation, Node... actions) {
        HBox buttons = row(actions);
        buttons.setAlignment(Pos.CENTER);
        return grow(styled(
                stack(icon(icon), styled(text(title), Styles.TITLE_4), muted(explanation), buttons), "empty-state"));
    }

    /** A constant's name, for an id or a style class. */
    public static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static void copy(String text) {
        Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text));
    }
}
