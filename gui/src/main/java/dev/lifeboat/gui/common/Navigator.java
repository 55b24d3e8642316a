package dev.lifeboat.gui.common;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.Node;
import javafx.scene.layout.StackPane;

/** The pages that led to the one in view. They keep what was typed and where the focus was, so going back loses nothing. */
public final class Navigator {
    private final Function<Section, Page> firstPages;
    private final StackPane view = new StackPane();
    private final Deque<Page> pages = new ArrayDeque<>();
    private final Map<Page, Node> lastFocused = new HashMap<>();
    private final ObjectProperty<Section> section = new SimpleObjectProperty<>();
    private final BooleanProperty busy = new SimpleBooleanProperty();

    public Navigator(Function<Section, Page> firstPages) {
        this.firstPages = firstPages;
        view.setMinSize(0, 0);
    }

    public Node view() {
        return view;
    }

    /** Holds null until the configuration has been read. */
    public ReadOnlyObjectProperty<Section> section() {
        return section;
    }

    /** True while a job runs, whose page must stay in view. */
    public BooleanProperty busy() {
        return busy;
    }

    public void show(Section wanted) {
        show(wanted, firstPages.apply(wanted));
    }

    public void show(Section wanted, Page first) {
        section.set(wanted);
        startAt(first);
    }

    public void startAt(Page page) {
        keepOnly(0);
        open(page);
    }

    public void open(Page page) {
        Node focused = view.getScene().getFocusOwner();
        if (!pages.isEmpty() && Focus.isWithin(focused, view)) {
            lastFocused.put(pages.getFirst(), focused);
        }
        pages.push(page);
        display();
    }

    public void back() {
        keepOnly(pages.size() - 1);
        display();
    }

    /** Back to the page that the current task started from, brought up to date. */
    public void home() {
        keepOnly(1);
        display();
        refresh();
    }

    public void refresh() {
        pages.getFirst().refresh();
    }

    private void keepOnly(int count) {
        while (pages.size() > count) {
            Page page = pages.pop();
            lastFocused.remove(page);
            page.closed();
        }
    }

    private void display() {
        Page page = pages.getFirst();
        view.getChildren().setAll(page.view());
        // A control inside a scroll pane can take the focus only once the pane has its skin.
        view.applyCss();
        Node earlier = lastFocused.remove(page);
        (earlier != null && Focus.isWithin(earlier, view) && !earlier.isDisabled() ? earlier : page.focus())
                .requestFocus();
    }
}
