package dev.lifeboat.gui.common;

import javafx.scene.Node;

/** What fills the window at one time. */
public interface Page {
    Node view();

    /** Called each time that the page comes into view. */
    default void shown() {}

    default void hidden() {}
}
