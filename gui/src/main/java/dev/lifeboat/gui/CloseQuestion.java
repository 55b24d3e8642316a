package dev.lifeboat.gui;

import atlantafx.base.theme.Styles;
import dev.lifeboat.gui.common.Ui;
import java.util.Optional;
import javafx.beans.property.BooleanProperty;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Asks, over the dimmed window, whether a running job is to be stopped. */
final class CloseQuestion {
    private CloseQuestion() {}

    static void ask(StackPane root, Node content, BooleanProperty busy, Runnable close) {
        Node focused = root.getScene().getFocusOwner();
        StackPane shade = Ui.styled(new StackPane(), "shade");
        Runnable dismiss = () -> {
            root.getChildren().remove(shade);
            content.setDisable(false);
            Optional.ofNullable(focused).ifPresent(Node::requestFocus);
        };
        Button stay = Ui.button("keep-running", "_Keep it open", dismiss);
        stay.setCancelButton(true);
        Button stop = Ui.styled(
                Ui.button("stop-and-close", "", () -> {
                    dismiss.run();
                    close.run();
                }),
                Styles.DANGER);
        stop.textProperty().bind(busy.map(running -> running ? "_Stop and close" : "Clo_se"));
        Label title = Ui.styled(new Label(), Styles.TITLE_4);
        title.textProperty().bind(busy.map(running -> running ? "A job is still running" : "The job has ended"));
        Label consequence = Ui.text(
                "Closing stops it, and puts the server's settings back. A restore or an undo can be resumed later, from History.");
        VBox card = Ui.styled(
                Ui.stack(title, Ui.shownWhen(busy, consequence), Ui.row(Ui.spacer(), stay, stop)), "card", "question");
        card.setMaxHeight(Region.USE_PREF_SIZE);
        shade.getChildren().add(card);
        content.setDisable(true);
        root.getChildren().add(shade);
        stay.requestFocus();
    }
}
