package dev.lifeboat.gui.timeline;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.Focus;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import java.util.List;
import java.util.Optional;
import javafx.collections.FXCollections;
import javafx.collections.ListChangeListener;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TableView;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** What happened: a chart of the log, its transactions below, and what the chosen one did. */
public final class TimelinePage implements Page {
    private final Workspace workspace;
    private final Picker repository;
    private final FilterBar filters = new FilterBar(this::refresh);
    private final ActivityPlot plot = new ActivityPlot(this::select, filters::zoomTo);
    private final TableView<LoggedTransaction> table =
            Tables.of("transactions", "Transactions", FXCollections.observableArrayList());
    private final Label count = Ui.withId("found", Ui.styled(new Label(), Styles.TEXT_MUTED, "hint"));
    private final TransactionPane details;
    private final Query search;
    private final VBox body = Ui.grow(Ui.stack());
    private final Node chart;
    private final BorderPane view;
    private Optional<Findings> shown = Optional.empty();
    private boolean listWantsFocus = true;

    public TimelinePage(Workspace workspace) {
        this.workspace = workspace;
        search = workspace.query();
        details = new TransactionPane(workspace);
        repository = Picker.ofRepositories(workspace, this::refresh);
        Tables.column(table, "Time", 175, each -> Times.second(each.time()));
        Tables.drawn(table, "What", 330, (cell, each) -> {
            cell.setText(TransactionText.what(each));
            cell.setGraphic(TransactionText.mark(each).map(Tone.BAD::pill).orElse(null));
        });
        Tables.column(table, "Tables", 160, each -> Words.some(each.tables()));
        Tables.figures(table, "Rows", 130, TransactionText::rows);
        table.setPlaceholder(Ui.muted(
                "Nothing matches. Choose a longer period or, for what has only just happened, “Archive now”."));
        table.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        table.getSelectionModel().getSelectedIndices().addListener((ListChangeListener<Integer>) change -> describe());
        view = Ui.page(
                Ui.header("What happened?", repository.control(), archiveButton("archive"), Ui.refresh(this::refresh)),
                Ui.stack(filters.view(), body));
        chart = plot.view(view.heightProperty().multiply(0.17));
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return repository.control();
    }

    @Override
    public void refresh() {
        String name = repository.require();
        Filter filter = filters.filter();
        listWantsFocus |= Focus.ownerIn(body).isPresent();
        body.getChildren().setAll(search.waiting("Reading the binary logs…"));
        search.ask(
                job -> Findings.search(
                        workspace.connections().repository(name).repositoryForBrowsing(job), filter, job),
                found -> found.ifPresentOrElse(this::present, this::explainNoLogs),
                failure -> body.getChildren()
                        .setAll(Trouble.of(workspace, failure, Parties.ofRepository(name), this::refresh)));
    }

    @Override
    public void closed() {
        search.drop();
    }

    private void present(Findings findings) {

        shown = Optional.of(findings);
        filters.offer(findings.tables());
        plot.show(findings);
        count.setText(findings.describe());
        table.getSelectionModel().clearSelection();
        table.getItems().setAll(findings.transactions());
        table.scrollTo(0);
        HBox status = Ui.row(count, Ui.spacer());
        if (!findings.gaps().isEmpty()) {
            status.getChildren()
                    .add(Ui.withId(
                            "gaps",
                            Tone.CAUTION.pill("The archive has "
                                    + Units.count(findings.gaps().size(), "gap"))));
        }
        body.getChildren().setAll(chart, Ui.grow(new VBox(4, table, status)), details.view());
        describe();
        // Not after a change of the filter, whose control may be in the middle of being worked by keys.
        if (listWantsFocus) {
            listWantsFocus = false;
            Focus.offer(table);
        }
    }

    private void explainNoLogs() {
        body.getChildren()
                .setAll(Ui.empty(
                        Feather.ACTIVITY,
                        "No binary logs are archived here",
                        "With them you can see every change, undo one, and go back to any second. The server probably still has the last days.",
                        Ui.styled(archiveButton("archive-first"), Styles.ACCENT)));
    }

    private Button archiveButton(String id) {
        return Ui.button(
                id,
                Feather.DOWNLOAD_CLOUD,
                "Archive now…",
                () -> workspace.navigator().open(new ArchivePage(workspace, repository.require())));
    }

    private void select(LoggedTransaction transaction) {
        table.getSelectionModel().clearAndSelect(table.getItems().indexOf(transaction));
        table.scrollTo(Math.max(0, table.getSelectionModel().getSelectedIndex() - 2));
        table.requestFocus();
    }

    private void describe() {
        List<LoggedTransaction> chosen = table.getSelectionModel().getSelectedIndices().stream()
                .filter(row -> row >= 0 && row < table.getItems().size())
                .sorted()
                .map(table.getItems()::get)
                .toList();
        shown.ifPresent(findings -> details.show(repository.require(), findings, chosen));
    }
}
