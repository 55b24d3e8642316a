package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Settings;
import javafx.scene.Node;

/** The part of a connection's form that differs between repositories and servers. */
interface ConnectionFields {
    Node view();

    Node first();

    /** The original settings with the form's over them. Throws a failure that names a value which cannot be used. */
    Settings settings();
}
