package dev.lifeboat.gui.history;

import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.LogView;
import dev.lifeboat.gui.restore.RestoreActivity;
import dev.lifeboat.gui.state.JobEntry;
import dev.lifeboat.gui.state.JobHistory;
import dev.lifeboat.gui.state.Recipe;
import dev.lifeboat.gui.undo.UndoActivity;
import java.util.List;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.TableView;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The jobs that the app has run, and the way to carry on with an unfinished one. */
public final class HistoryPage implements Page {
    private final Workspace workspace;
    private final TableView<JobEntry> table = Tables.of("jobs", "Jobs", FXCollections.observableArrayList());
    private final VBox details = Ui.stack();
    private final Banner problem = new Banner("history-problem");
    private final BorderPane view = Ui.page("History", Ui.stack());

    public HistoryPage(Workspace workspace) {
        this.workspace = workspace;
        Tables.column(table, "Started", 170, entry -> Times.minute(entry.started()));
        Tables.column(table, "Job", 500, JobEntry::title);
        Tables.drawn(
                table,
                "Result",
                120,
                (cell, entry) -> cell.setGraphic(entry.state().tone().pill(Ui.lower(entry.state()))));
        table.getSelectionModel().selectedItemProperty().addListener((property, before, now) -> {
            details.getChildren().setAll(now == null ? List.of() : describe(now));
        });
        details.prefHeightProperty().bind(view.heightProperty().multiply(0.45));
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return table;
    }

    @Override
    public void refresh() {
        JobHistory history = workspace.history();
        history.problem()
                .ifPresent(failure -> problem.show(Tone.CAUTION, "The history may have gaps.", failure.problem()));
        table.getSelectionModel().clearSelection();
        table.getItems().setAll(history.entries());
        history.unfinished().stream()
                .findFirst()
                .ifPresentOrElse(table.getSelectionModel()::select, table.getSelectionModel()::selectFirst);
        view.setCenter(
                history.entries().isEmpty()
                        ? Ui.stack(
                                problem,
                                Ui.empty(
                                        Feather.CLOCK,
                                        "No jobs yet",
                                        "Each restore, undo, import and proof that you start here is listed with its log. One that is "
                                                + "interrupted can be resumed, even after a restart."))
                        : Ui.stack(problem, table, details));
    }

    private List<Node> describe(JobEntry entry) {
        Node[] buttons = entry.recipe().filter(recipe -> entry.state() == JobEntry.State.UNFINISHED).stream()
                .map(recipe -> Ui.primary(
                        "follow-up", "_Resume or discard…", () -> problem.guard(() -> followUp(entry, recipe))))
                .toArray(Node[]::new);
        return List.of(
                new Banner("job-ending")
                        .show(
                                entry.state().tone(),
                                entry.ending().headline(),
                                entry.ending().detail(),
                                buttons),
                LogView.of(FXCollections.observableArrayList(entry.log())));
    }

    private void followUp(JobEntry entry, Recipe recipe) {
        Activity activity = switch (recipe.kind()) {
            case RESTORE -> recipe.as(RestoreActivity.class);
            case UNDO -> recipe.as(UndoActivity.class);
        };
        workspace.navigator().open(activity.followUp(workspace, entry));
    }
}
