package dev.lifeboat.gui.restore;

import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import java.util.function.Supplier;
import javafx.beans.binding.BooleanBinding;
import javafx.beans.value.ObservableBooleanValue;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.RadioButton;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;

/** The end of every restore's form. It makes the plan while the form is in view, so that a refusal can stand by its cause. */
final class PlanStep {
    private final Workspace workspace;
    private final Supplier<Request> request;
    private final Refusals refusals;
    private final Query planning;

    PlanStep(Workspace workspace, Supplier<Parties> parties, Supplier<Request> request) {
        this.workspace = workspace;
        this.request = request;
        refusals = new Refusals((failure, retry) -> Trouble.of(workspace, failure, parties.get(), retry));
        planning = workspace.query();
    }

    Refusals refusals() {
        return refusals;
    }

    /** {@code checking} holds the step back while the form is still being filled in for the user. */
    Node page(String title, Node form, ObservableBooleanValue checking, Node... back) {
        BooleanBinding working = planning.pending().or(checking);
        Button review = Ui.primary("review", "Show the _plan", this::review);
        review.disableProperty().bind(working);
        // Enter would otherwise toggle the option that has the focus.
        form.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.ENTER
                    && (key.getTarget() instanceof RadioButton || key.getTarget() instanceof CheckBox)) {
                key.consume();
                review.fire();
            }
        });
        return Ui.formPage(
                title,
                form,
                Ui.row(back),
                Ui.spacer(),
                Ui.shownWhen(working, Ui.spinner(18)),
                Ui.muted("Nothing changes until you approve the plan."),
                review);
    }

    void review() {
        refusals.guard(() -> {
            Request asked = request.get();
            planning.ask(
                    job -> Preview.make(asked, workspace.connections(), job),
                    preview -> workspace.navigator().open(PlanPage.of(workspace, asked, preview)),
                    failure -> refusals.show(failure, this::review));
        });
    }

    /** Forgets a plan that is being made, and what the last one refused. */
    void drop() {
        planning.drop();
        refusals.clear();
    }
}
