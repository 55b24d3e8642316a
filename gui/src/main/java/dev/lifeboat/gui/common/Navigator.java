package dev.lifeboat.gui.common;

import java.util.ArrayDeque;
import java.util.Deque;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.layout.StackPane;

/** The pages that led to the one in view. They keep what was typed, so going back loses nothing. */
public final class Navigator {
    private final StackPane view = new StackPane();
    private final Deque<Page> pages = new ArrayDeque<>();
    private final BooleanProperty locked = new SimpleBooleanProperty();

    public Node view() {
        return view;
    }

    /** True while a job's page must stay in view. */
    public BooleanProperty locked() {
        return locked;
    }

    public void startAt(Page page) {
        change(() -> {
            pages.clear();
            pages.push(page);
        });
    }

    public void open(Page page) {
        change(() -> pages.push(page));
    }

    public void back() {
        change(pages::pop);
    }

    /** Back to the page that the current task started from. */
    public void home() {
        startAt(pages.getLast());
    }

    private void change(Runnable step) {
        if (!pages.isEmpty()) {
            pages.getFirst().hidden();
        }
        step.run();
        view.getChildren().setAll(pages.getFirst().view());
        // A control inside a scroll pane can take the focus only once the pane has its skin.
        view.applyCss();
        pages.getFirst().shown();
    }
}
