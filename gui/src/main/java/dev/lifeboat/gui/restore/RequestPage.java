package dev.lifeboat.gui.restore;

import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Workspace;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Toggle;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;

/** A form that describes a restore, and leads to its plan. {@code focus} puts the cursor where typing starts. */
record RequestPage(Node view, Runnable focus) implements Page {
    static RequestPage of(
            Workspace workspace, String title, Node form, Runnable focus, Supplier<Request> request, Node... back) {
        Banner complaint = new Banner("complaint");
        Runnable review = () -> workspace.navigator().open(new PlanPage(workspace, request.get()));
        // Enter would otherwise toggle the option that has the focus.
        form.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.ENTER
                    && (key.getTarget() instanceof Toggle || key.getTarget() instanceof CheckBox)) {
                key.consume();
                complaint.guard(review);
            }
        });
        return new RequestPage(
                Ui.page(
                        title,
                        Ui.stack(Ui.grow(Ui.scrolling(form)), complaint),
                        Ui.row(back),
                        Ui.spacer(),
                        Ui.muted("Nothing changes until you approve the plan."),
                        Ui.primary("review", "Show the _plan", () -> complaint.guard(review))),
                focus);
    }

    @Override
    public void shown() {
        focus.run();
    }
}
