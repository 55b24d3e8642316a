package dev.lifeboat.gui.restore;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.io.ShellWords;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.progress.ProgressPage;
import java.util.Optional;
import java.util.function.Function;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows what a restore would do, and starts it once the user agrees. */
final class PlanPage implements Page {
    private final Workspace workspace;
    private final Request request;
    private final Query planning;
    private final VBox body = Ui.stack(Ui.empty("Making the plan…", "Reading the source and looking at the target."));
    // Never the default button: the Enter that opened this page must not also approve it.
    private final Button start = Ui.styled(new Button("_Restore"), Styles.ACCENT);
    private final Node view;

    PlanPage(Workspace workspace, Request request) {
        this.workspace = workspace;
        this.request = request;
        planning = new Query(workspace.background());
        start.setId("start");
        start.setDisable(true);
        view = Ui.page(
                "Plan for " + request.targetName(),
                body,
                Ui.back("Back", workspace.navigator()::back),
                Ui.spacer(),
                start);
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public void shown() {
        planning.ask(
                this::plan, this::offer, failure -> body.getChildren().setAll(new Banner("refusal").show(failure)));
    }

    @Override
    public void hidden() {
        planning.drop();
    }

    /** Planned as if replacing were allowed, so that it lists what would be replaced rather than refusing. */
    private Request.Preview plan(Job job) {
        Request.Preview fresh = request.plan(Request.Mode.planning(false), job);
        boolean unobstructed = fresh.plan().refusals().isEmpty()
                && fresh.plan().objects(RestorePlan.Action.REPLACE).isEmpty();
        // What stands in the way may be an earlier, interrupted run of this very restore.
        if (unobstructed || !request.canResume()) {
            return fresh;
        }
        try {
            Request.Preview resumed = request.plan(Request.Mode.planning(true), job);
            return resumed.plan().resuming() && resumed.plan().refusals().isEmpty() ? resumed : fresh;
        } catch (Failure nothingToResume) {
            return fresh;
        }
    }

    private void offer(Request.Preview preview) {
        RestorePlan plan = preview.plan();
        Request.Mode mode = Request.Mode.approving(plan);
        body.getChildren().setAll(Ui.grow(Ui.scrolling(PlanView.of(preview))), commandLine(mode));
        if (plan.resuming()) {
            start.setText("_Resume");
            body.getChildren()
                    .add(
                            0,
                            new Banner("resuming")
                                    .show(
                                            Banner.Tone.INFO,
                                            "This restore was interrupted.",
                                            "It carries on where it stopped."));
        }
        if (!plan.refusals().isEmpty()) {
            return;
        }
        start.setOnAction(event -> begin(mode));
        if (mode.overwrite()) {
            body.getChildren().add(confirmation());
        } else {
            start.setDisable(false);
        }
    }

    private Node confirmation() {
        TextField name = Ui.field("confirm", "");
        Label question =
                Ui.text("This replaces data on %1$s. To allow that, type %1$s:".formatted(request.targetName()));
        question.setLabelFor(name);
        start.setText("_Replace");
        start.getStyleClass().setAll("button", Styles.DANGER);
        start.disableProperty().bind(name.textProperty().isNotEqualTo(request.targetName()));
        return Ui.styled(Ui.row(Ui.styled(question, Styles.TEXT_BOLD), Ui.grow(name)), "banner", "bad");
    }

    private Node commandLine(Request.Mode mode) {
        TextArea line = Ui.styled(new TextArea(), "command");
        line.setId("command");
        line.setWrapText(true);
        line.setPrefRowCount(2);
        line.setMinHeight(Region.USE_PREF_SIZE);
        line.setText("lifeboat " + ShellWords.join(request.arguments(mode)));
        line.setEditable(false);
        Label label = new Label("As a command");
        label.setLabelFor(line);
        label.setMinWidth(Region.USE_PREF_SIZE);
        return Ui.row(label, Ui.grow(line), Ui.button("copy-command", "_Copy", () -> Ui.copy(line.getText())));
    }

    private void begin(Request.Mode mode) {
        Function<Job, Outcome> resume = job -> request.run(mode.resuming(), job);
        ProgressPage.start(
                workspace,
                new Activity(
                        "Restore of %s to %s".formatted(request.subject(), request.targetName()),
                        job -> request.run(mode, job),
                        request.canResume() ? Optional.of(resume) : Optional.empty()));
    }
}
