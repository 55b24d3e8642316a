package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.util.Duration;

/** Runs an activity, shows how it goes, and then how it ended. */
public final class ProgressPage implements Page {
    private static final int CAUTIONS_SHOWN = 3;

    private final Workspace workspace;
    private final Activity activity;
    private final JobState state = new JobState();
    private final ThroughputChart chart = new ThroughputChart();
    private final Label phase = Ui.heading("");
    private final Label figures = new Label();
    private final Label retries = Ui.styled(Ui.text(""), "caution-text");
    private final ProgressBar bar = Ui.named("Progress", new ProgressBar());
    private final Banner result = new Banner("result");
    private final BooleanProperty running = new SimpleBooleanProperty(true);
    private final BooleanProperty stopping = new SimpleBooleanProperty();
    private final BooleanProperty resumable = new SimpleBooleanProperty();
    private final Timeline beat = new Timeline(new KeyFrame(Duration.millis(250), tick -> redraw()));
    private final Button copy = Ui.button("copy-log", "Copy the _log", () -> Ui.copy(String.join("\n", state.log)));
    private final Job job;
    private final Node view;

    private ProgressPage(Workspace workspace, Activity activity, Function<Job, Outcome> work) {
        this.workspace = workspace;
        this.activity = activity;
        state.write(activity.title());
        job = workspace.background().start(state, work, this::succeeded, this::failed);
        bar.setMaxWidth(Double.MAX_VALUE);
        Button cancel = Ui.button("cancel", "_Cancel", this::cancel);
        cancel.disableProperty().bind(stopping);
        Node progress = Ui.stack(Ui.row(phase, Ui.spacer(), figures), bar);
        view = Ui.page(
                activity.title(),
                Ui.stack(
                        Ui.shownWhen(running, progress),
                        result,
                        Ui.shownWhen(retries.textProperty().isNotEmpty().and(running), retries),
                        Ui.grow(JobDetails.view(state, chart))),
                copy,
                Ui.spacer(),
                Ui.shownWhen(running, cancel),
                Ui.shownWhen(resumable, Ui.button("resume", "_Resume", this::resume)),
                Ui.shownWhen(running.not(), Ui.primary("done", "_Done", workspace.navigator()::home)));
    }

    public static void start(Workspace workspace, Activity activity) {
        workspace.navigator().open(new ProgressPage(workspace, activity, activity.work()));
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public void shown() {
        workspace.navigator().locked().set(true);
        // Not Cancel: a second press of the key that started the job must not stop it.
        copy.requestFocus();
        beat.setCycleCount(Animation.INDEFINITE);
        beat.play();
        redraw();
    }

    private void redraw() {
        JobState.Status status = state.catchUp();
        phase.setText(
                stopping.get() || job.isCancelled()
                        ? "Stopping, and putting everything back in order…"
                        : status.phase());
        figures.setText(status.figures());
        retries.setText(status.retries());
        bar.setProgress(status.fraction());
        chart.sample(status.bytes());
    }

    private void cancel() {
        stopping.set(true);
        workspace.background().cancel(job);
    }

    private void resume() {
        workspace
                .navigator()
                .open(new ProgressPage(
                        workspace, activity, activity.resumption().orElseThrow()));
    }

    private void succeeded(Outcome outcome) {
        int omissions = job.omissions().size();
        String headline = omissions == 0
                ? outcome.headline()
                : "%s But %s left out or inexact."
                        .formatted(
                                outcome.headline(),
                                Units.count(omissions, "thing") + (omissions == 1 ? " is" : " are"));
        end(omissions == 0 ? Banner.Tone.GOOD : Banner.Tone.CAUTION, headline, outcome.detail());
    }

    private void failed(Failure failure) {
        resumable.set(activity.resumption().isPresent() && failure.remedy().contains(RestoreEngine.RESUME_ADVICE));
        String remedy = failure.remedy().replace(RestoreEngine.RESUME_ADVICE, "Resume carries on from here.");
        boolean stopped = failure.kind() == Failure.Kind.CANCELLED;
        if (stopped && failure.aftermath().isEmpty()) {
            end(Banner.Tone.CAUTION, "Stopped before the end.", resumable.get() ? remedy : "");
            return;
        }
        // Even if the window was being closed, this must be read.
        workspace.background().stayOpen();
        String aftermath = failure.aftermath().stream()
                .map(also -> "\n" + also.problem() + " " + also.remedy())
                .collect(Collectors.joining());
        end(Banner.Tone.BAD, failure.problem(), remedy + aftermath);
    }

    private void end(Banner.Tone tone, String headline, String detail) {
        List<String> cautions = state.cautions();
        List<String> lines = new ArrayList<>(List.of(detail));
        lines.addAll(cautions.subList(0, Math.min(CAUTIONS_SHOWN, cautions.size())));
        if (cautions.size() > CAUTIONS_SHOWN) {
            lines.add("The log has %d more.".formatted(cautions.size() - CAUTIONS_SHOWN));
        }
        state.write(headline + " " + detail);
        beat.stop();
        redraw();
        // An indeterminate bar animates even when it is hidden.
        bar.setProgress(0);
        running.set(false);
        workspace.navigator().locked().set(false);
        result.show(tone, headline, String.join("\n", lines).strip());
    }
}
