package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.state.JobEntry;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Runs an activity, shows how it goes and how it ended, and keeps the history up to date. */
public final class ProgressPage implements Page {
    private final Workspace workspace;
    private final Activity activity;
    private final boolean resumed;
    private final JobState state = new JobState();
    private final ThroughputChart chart = new ThroughputChart();
    private final Label phase = Ui.heading("");
    private final Label figures = new Label();
    private final Label retries = Tone.CAUTION.paint(Ui.styled(Ui.text(""), "tone-text"));
    private final ProgressBar bar = Ui.named("Progress", new ProgressBar());
    private final VBox result = Ui.stack();
    private final BooleanProperty running = new SimpleBooleanProperty(true);
    private final BooleanProperty stopping = new SimpleBooleanProperty();
    private final BooleanProperty unfinished = new SimpleBooleanProperty();
    private final Timeline beat = new Timeline(new KeyFrame(javafx.util.Duration.millis(250), tick -> redraw()));
    private final Button copy =
            Ui.button("copy-log", Feather.COPY, "Copy the _log", () -> Ui.copy(String.join("\n", state.log)));
    private final Button done;
    private final Job job;
    private final Node view;
    private JobEntry entry;
    private volatile Activity.Remains remains = Activity.Remains.NONE;
    private volatile Optional<String> journal;

    private ProgressPage(Workspace workspace, Activity activity, JobEntry earlier) {
        this.workspace = workspace;
        this.activity = activity;
        resumed = earlier.state() == JobEntry.State.UNFINISHED;
        entry = earlier.with(JobEntry.Ending.NOT_YET, List.of());
        journal = entry.journal();
        done = Ui.primary("done", "_Done", workspace.navigator()::home);
        bar.setMaxWidth(Double.MAX_VALUE);
        Button cancel = Ui.deliberate(Ui.button("cancel", "_Stop", this::cancel));
        cancel.disableProperty().bind(stopping);
        Button followUp = Ui.button(
                "follow-up",
                "_Resume or discard…",
                () -> workspace.navigator().open(activity.followUp(workspace, entry)));
        view = Ui.page(
                activity.title(),
                Ui.stack(
                        Ui.shownWhen(running, Ui.stack(Ui.row(phase, Ui.spacer(), figures), bar)),
                        Ui.shownWhen(running.not(), result),
                        Ui.shownWhen(retries.textProperty().isNotEmpty().and(running), retries),
                        Ui.grow(JobDetails.view(state, chart))),
                copy,
                Ui.spacer(),
                Ui.shownWhen(running, cancel),
                Ui.shownWhen(unfinished, followUp),
                Ui.shownWhen(running.not(), done));
        state.write(activity.title());
        workspace.history().record(entry);
        workspace.navigator().busy().set(true);
        job = workspace.background().start(this::hear, this::work, this::succeeded, this::failed);
        beat.setCycleCount(Animation.INDEFINITE);
        beat.play();
        redraw();
    }

    public static void start(Workspace workspace, Activity activity) {
        JobEntry fresh = JobEntry.begin(activity.title(), Instant.now());
        carryOn(workspace, activity, activity.recipe().map(fresh::withRecipe).orElse(fresh));
    }

    /** As more of a job that the history has. */
    public static void carryOn(Workspace workspace, Activity activity, JobEntry entry) {
        workspace.navigator().open(new ProgressPage(workspace, activity, entry));
    }

    @Override
    public Node view() {
        return view;
    }

    /** Not Stop: a second press of the key that started the job must not end it. */
    @Override
    public Node focus() {
        return copy;
    }

    private Outcome work(Job own) {
        try {
            return activity.run(workspace.connections(), own);
        } catch (RuntimeException | Error thrown) {
            remains = activity.remains(workspace.connections(), Failure.of(thrown), journal, resumed);
            throw thrown;
        }
    }

    /** The journal is recorded at once, since the app may not live to see the end. */
    private void hear(Event event) {
        state.accept(event);
        if (event instanceof Event.Journal begun) {
            journal = Optional.of(begun.id());
            Platform.runLater(() -> record(entry.withJournal(begun.id())));
        }
    }

    private void record(JobEntry changed) {
        entry = changed;
        workspace.history().record(changed);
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
        copy.requestFocus();
        stopping.set(true);
        workspace.background().cancel(job);
    }

    private void succeeded(Outcome outcome) {
        JobEntry.Ending ending = Endings.of(outcome, job.omissions().size(), state.cautions());
        end(ending, ending.state().tone());
    }

    private void failed(Failure failure) {
        boolean stopped = Endings.isPlainStop(failure);
        if (!stopped) {
            // Even if the window was being closed, this must be read.
            workspace.background().stayOpen();
        }
        end(Endings.of(failure, remains, state.cautions()), stopped ? Tone.CAUTION : Tone.BAD);
        Trouble.question(workspace, failure, activity.parties(), () -> carryOn(workspace, activity, entry))
                .ifPresent(question -> result.getChildren().setAll(question));
    }

    private void end(JobEntry.Ending ending, Tone tone) {
        state.write(ending.headline());
        beat.stop();
        redraw();
        record(entry.with(ending, state.log));
        // An indeterminate bar animates even when it is hidden.
        bar.setProgress(0);
        running.set(false);
        unfinished.set(ending.state() == JobEntry.State.UNFINISHED);
        workspace.navigator().busy().set(false);
        result.getChildren().setAll(new Banner("result").show(tone, ending.headline(), ending.detail()));
        done.requestFocus();
    }
}
