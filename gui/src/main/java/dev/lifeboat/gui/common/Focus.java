package dev.lifeboat.gui.common;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.geometry.Bounds;
import javafx.scene.Node;
import javafx.scene.Scene;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextInputControl;
import org.jspecify.annotations.Nullable;

/** Keeps the keyboard where the user needs it while a page changes under it. */
public final class Focus {
    private Focus() {}

    /** For a control that has just appeared. It does not interrupt typing. */
    public static void offer(Node node) {
        Platform.runLater(() -> {
            Scene scene = node.getScene();
            if (scene != null && !isTyping(scene.getFocusOwner())) {
                node.requestFocus();
            }
        });
    }

    /** Scrolls the enclosing pane, if there is one, until the node can be seen. */
    public static void reveal(Node node) {
        ancestry(node)
                .filter(ScrollPane.class::isInstance)
                .map(ScrollPane.class::cast)
                .findFirst()
                .ifPresent(pane -> {
                    pane.applyCss();
                    pane.layout();
                    Bounds place = pane.getContent().sceneToLocal(node.localToScene(node.getLayoutBounds()));
                    double seen = pane.getViewportBounds().getHeight();
                    double hidden = pane.getContent().getLayoutBounds().getHeight() - seen;
                    double top = Math.min(place.getMinY(), Math.max(pane.getVvalue() * hidden, place.getMaxY() - seen));
                    pane.setVvalue(hidden > 0 ? top / hidden : 0);
                });
    }

    /** The node in the container that has the keyboard. */
    public static Optional<Node> ownerIn(Node container) {
        return Optional.ofNullable(container.getScene())
                .map(Scene::getFocusOwner)
                .filter(owner -> isWithin(owner, container));
    }

    static boolean isWithin(@Nullable Node node, Node container) {
        return ancestry(node).anyMatch(container::equals);
    }

    static boolean isShown(Node node) {
        return ancestry(node).allMatch(Node::isVisible);
    }

    private static boolean isTyping(@Nullable Node owner) {
        return owner instanceof TextInputControl field
                && field.getScene() != null
                && field.isEditable()
                && !field.getText().isEmpty();
    }

    private static Stream<Node> ancestry(@Nullable Node node) {
        return Stream.iterate(node, Objects::nonNull, Node::getParent);
    }
}
