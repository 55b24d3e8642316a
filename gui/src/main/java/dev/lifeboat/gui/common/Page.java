package dev.lifeboat.gui.common;

import javafx.scene.Node;

/** What fills the window at one time. */
public interface Page {
    Node view();

    /** Where the keyboard starts. */
    Node focus();

    /** Reads again what it shows: on F5, and after a job that it led to. */
    default void refresh() {}

    /** It will not be shown again. */
    default void closed() {}

    static Page of(Node view, Node focus) {
        record Plain(Node view, Node focus) implements Page {}
        return new Plain(view, focus);
    }
}
