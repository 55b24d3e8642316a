package dev.lifeboat.gui.backups;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.PeekTable;
import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.restore.Choice;
import dev.lifeboat.gui.restore.MomentField;
import dev.lifeboat.gui.restore.TargetForm;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TextArea;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** One table of a backup before it is restored: its first rows, its definition, and how the live one differs. */
final class TablePage implements Page {
    private static final int ROWS = 200;

    private final Workspace workspace;
    private final String repository;
    private final BackupSummary backup;
    private final ObjectName table;
    private final Query reading;
    private final DifferencePane difference;
    private final VBox rows = Ui.stack();
    private final TextArea definition = Ui.named("Definition", Ui.code("definition", ""));
    private final TabPane tabs;
    private final Node view;

    TablePage(Workspace workspace, String repository, BackupSummary backup, ObjectName table) {
        this.workspace = workspace;
        this.repository = repository;
        this.backup = backup;
        this.table = table;
        reading = workspace.query();
        difference = new DifferencePane(workspace, repository, backup.name(), table);
        Tab compared = new Tab("Against the live table", difference.view());
        // It reads all of the live table, so it waits until it is asked for.
        compared.setOnSelectionChanged(event -> difference.start());
        tabs = Ui.tabs(new Tab("Rows", rows), new Tab("Definition", definition), compared);
        Choice choice = new Choice(List.of(), List.of(table), List.of());
        Navigator navigator = workspace.navigator();
        view = Ui.page(
                Ui.header(
                        table.toString(),
                        Ui.styled(new Label("as of " + Times.minute(backup.started())), Styles.TEXT_MUTED)),
                tabs,
                workspace.back(),
                Ui.spacer(),
                Ui.button(
                        "export",
                        Feather.DOWNLOAD,
                        "_Export…",
                        () -> navigator.open(new ExportPage(workspace, repository, backup.name(), choice))),
                Ui.primary(
                        "restore",
                        "_Restore…",
                        () -> navigator.open(new TargetForm(workspace, MomentField.of(repository, backup), choice))));
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return tabs;
    }

    @Override
    public void refresh() {
        rows.getChildren().setAll(reading.waiting("Fetching its first rows…"));
        reading.ask(
                job -> PeekTable.run(
                        new PeekTable.Options(
                                workspace.connections().repository(repository).repositoryForBrowsing(job),
                                backup.name(),
                                table,
                                ROWS),
                        job),
                found -> {
                    String all = Units.count(found.totalRows(), "row");
                    definition.setText(found.definition());
                    rows.getChildren()
                            .setAll(
                                    Tables.ofRows("rows", found.columns(), found.rows()),
                                    Ui.withId(
                                            "row-count",
                                            Ui.muted(
                                                    found.totalRows() > ROWS
                                                            ? "The first %d of %s.".formatted(ROWS, all)
                                                            : all + ".")));
                },
                failure -> rows.getChildren()
                        .setAll(Trouble.of(workspace, failure, Parties.ofRepository(repository), this::refresh)));
    }

    @Override
    public void closed() {
        reading.drop();
        difference.close();
    }
}
