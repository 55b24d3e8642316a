package dev.lifeboat.gui.undo;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Confirmation;
import dev.lifeboat.gui.common.Focus;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Remarks;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.ServerColour;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.ProgressPage;
import dev.lifeboat.gui.state.JobEntry;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Works out what an undo would change on the chosen server, and applies it once the user agrees. */
public final class UndoPage implements Page {
    private record Found(UndoSummary summary, Remarks remarks) {}

    private final Workspace workspace;

    private final Optional<JobEntry> unfinished;
    private final Picker server;
    private final Query working;
    private final VBox body = Ui.stack();
    private final HBox actions = Ui.row();
    private final Node view;
    private UndoActivity wanted;

    /** {@code unfinished} is an earlier run of it. */
    UndoPage(Workspace workspace, UndoActivity wanted, Optional<JobEntry> unfinished) {
        this.workspace = workspace;
        this.wanted = wanted;
        this.unfinished = unfinished;
        working = workspace.query();
        server = Picker.ofServers(workspace, this::refresh);
        HBox leaving = Ui.row(workspace.back());
        unfinished.ifPresent(
                entry -> leaving.getChildren().add(Ui.button("forget", "_Leave it as it is", () -> forget(entry))));
        view = Ui.page(Ui.header("Undo " + wanted.subject(), server.control()), body, leaving, Ui.spacer(), actions);
        refresh();
    }

    public static Page of(
            Workspace workspace,
            String repository,
            Optional<String> series,
            List<String> transactions,
            String subject) {
        return new UndoPage(
                workspace, new UndoActivity(repository, series, transactions, subject, "", false), Optional.empty());
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return server.control();
    }

    @Override
    public void refresh() {
        actions.getChildren().clear();
        if (server.chosen().isEmpty()) {
            body.getChildren()
                    .setAll(Ui.empty(
                            Feather.SERVER,
                            "On which server?",
                            "Choose it at the top. You then see what would change, before anything does.",
                            Ui.button("add-server", "_Add a server…", server::add)));
            return;
        }
        UndoActivity undo = wanted.on(server.require());
        body.getChildren()
                .setAll(ServerColour.band(workspace, undo.server()), working.waiting("Working out what would change…"));
        working.ask(
                job -> {
                    Remarks remarks = new Remarks(job);
                    return new Found(undo.undo(workspace.connections(), false, remarks), remarks);
                },
                found -> offer(undo, found),
                failure -> body.getChildren().set(1, refusal(undo, failure)));
    }

    @Override
    public void closed() {
        working.drop();
    }

    private Node refusal(UndoActivity undo, Failure failure) {
        if (!OptionWords.named(failure).contains(Option.OTHER_SERVER)) {
            return Trouble.of(workspace, failure, undo.parties(), this::refresh);
        }
        Button goOn = Ui.button("remedy", "It has taken over that server's data", () -> {
            wanted = undo.takenOver();
            focus().requestFocus();
            refresh();
        });
        return new Banner("refusal")
                .show(
                        Tone.BAD,
                        failure.problem(),
                        "Choose the right server at the top, unless this one has replaced it.",
                        goOn);
    }

    private void offer(UndoActivity undo, Found found) {
        UndoSummary summary = found.summary();
        String headline = "On %s: %s".formatted(undo.server(), summary.effect(false));
        List<String> remarks = found.remarks().all();
        String detail = summary.detail() + "\n" + Words.bullets(remarks, UndoGrids.REMARKS_ABOVE);
        body.getChildren()
                .set(
                        1,
                        Ui.styled(
                                new Banner("summary")
                                        .show(
                                                found.remarks().omissions().isEmpty() ? Tone.INFO : Tone.CAUTION,
                                                headline,
                                                detail.strip()),
                                "lead"));
        body.getChildren().add(UndoGrids.of(summary, remarks));
        // An undo that was killed may have only its triggers left to put back.
        if (summary.changesAnything() || unfinished.isPresent()) {
            Confirmation confirmation = new Confirmation(undo.server());
            body.getChildren().add(confirmation.view("change live data"));
            actions.getChildren()
                    .add(confirmation.guard(Ui.button("start", Feather.ROTATE_CCW, "_Undo", () -> start(undo))));
            Focus.offer(confirmation.field());
        }
    }

    private void start(UndoActivity undo) {
        unfinished
                .filter(entry -> entry.recipe().equals(undo.recipe()))
                .ifPresentOrElse(
                        entry -> ProgressPage.carryOn(workspace, undo, entry),
                        () -> ProgressPage.start(workspace, undo));
    }

    private void forget(JobEntry entry) {
        workspace
                .history()
                .record(entry.with(
                        new JobEntry.Ending(
                                JobEntry.State.DISCARDED,
                                "Left as it is.",
                                "The rows that it had changed back stay so."),
                        List.of()));
        workspace.navigator().home();
    }
}
