package dev.lifeboat.gui.restore;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.load.UnfinishedRestore;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Confirmation;
import dev.lifeboat.gui.common.Focus;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.ServerColour;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.ProgressPage;
import dev.lifeboat.gui.state.JobEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows what an interrupted restore has left on its server now, and resumes or discards it. */
final class UnfinishedPage implements Page {
    private final Workspace workspace;
    private final RestoreActivity restore;
    private final JobEntry entry;
    private final Query inspection;
    private final VBox body = Ui.grow(Ui.stack());
    private final HBox actions = Ui.row();
    private final Button back;
    private final Node view;

    UnfinishedPage(Workspace workspace, RestoreActivity restore, JobEntry entry) {
        this.workspace = workspace;
        this.restore = restore;
        this.entry = entry;
        inspection = workspace.query();
        back = workspace.back();
        view = Ui.formPage(
                restore.title(), Ui.stack(ServerColour.band(workspace, server()), body), back, Ui.spacer(), actions);
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return back;
    }

    @Override
    public void refresh() {
        body.getChildren().setAll(inspection.waiting("Looking at what it left…"));
        actions.getChildren().clear();
        inspection.ask(
                job -> restore.onServer(workspace.connections(), journal(), job).inspect(job), this::offer, failure -> {
                    body.getChildren().setAll(Trouble.of(workspace, failure, restore.parties(), this::refresh));
                    actions.getChildren().add(forget());
                });
    }

    @Override
    public void closed() {
        inspection.drop();
    }

    private void offer(Optional<UnfinishedRestore.Leftovers> found) {
        Confirmation confirmation = new Confirmation(server());
        List<String> risks = new ArrayList<>();
        Button resume = Ui.styled(Ui.button("resume", Feather.PLAY, "_Resume", this::resume), Styles.ACCENT);
        String resuming =
                "It carries on from where it stopped. " + restore.request().source();
        if (restore.mode().overwrite()) {
            confirmation.guard(resume);
            risks.add("resume");
            resuming += " It replaces live data. " + restore.request().loss();
        }
        Button discard = Ui.button("discard", Feather.TRASH_2, "_Discard", () -> found.ifPresent(this::discard));
        if (found.isEmpty() || !found.get().replaced().isEmpty()) {
            discard.setDisable(true);
        } else if (!found.get().partial().isEmpty()) {
            confirmation.guard(discard);
            risks.add("discard it");
        }
        Button forget = forget();
        // Replaced tables may refuse writes until it is resumed.
        if (found.isPresent() && !found.get().replaced().isEmpty()) {
            confirmation.guard(forget);
            risks.add("forget it");
        }
        String left = found.map(restore::describe)
                .orElse(
                        "No half-loaded table of it is left on the server. Only a replay of binary logs could still be resumed.");
        body.getChildren()
                .setAll(Ui.scrolling(Ui.stack(
                        new Banner("leftovers")
                                .show(
                                        Tone.CAUTION,
                                        "Started on %s, and unfinished.".formatted(Times.minute(entry.started())),
                                        left),
                        Ui.heading("If you resume it"),
                        Ui.text(resuming),
                        Ui.heading("If you discard it"),
                        Ui.text(found.map(ResultText::discarding).orElse("There is nothing to discard.")),
                        Ui.heading("If you forget it"),
                        Ui.text("The app stops reminding you of it. Nothing on the server changes."))));
        if (!risks.isEmpty()) {
            body.getChildren().add(confirmation.view(String.join(" or ", risks)));
            Focus.offer(confirmation.field());
        }
        actions.getChildren().setAll(forget, discard, resume);
    }

    private Button forget() {
        return Ui.button("forget", "_Forget it", () -> {
            workspace
                    .history()
                    .record(entry.with(
                            new JobEntry.Ending(
                                    JobEntry.State.DISCARDED, "Forgotten.", "Whatever it did on the server stays."),
                            List.of()));
            workspace.navigator().home();
        });
    }

    private void resume() {
        ProgressPage.carryOn(
                workspace, new RestoreActivity(restore.request(), restore.mode().resuming()), entry);
    }

    private void discard(UnfinishedRestore.Leftovers left) {
        ProgressPage.carryOn(workspace, new Discarding(restore, journal(), left), entry);
    }

    private String server() {
        return restore.request().target();
    }

    private String journal() {
        return entry.journal().orElseThrow();
    }
}
