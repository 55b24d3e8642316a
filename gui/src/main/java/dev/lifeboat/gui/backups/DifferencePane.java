package dev.lifeboat.gui.backups;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Diff;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import java.util.List;
import java.util.Optional;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.TableView;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Compares a backup's table with the one on the chosen server. */
final class DifferencePane {
    private static final int ROWS_LISTED = 500;

    private final Workspace workspace;
    private final String repository;
    private final String backup;
    private final ObjectName table;
    private final Picker server;
    private final Query comparing;
    private final VBox result = Ui.grow(Ui.stack());

    DifferencePane(Workspace workspace, String repository, String backup, ObjectName table) {
        this.workspace = workspace;
        this.repository = repository;
        this.backup = backup;
        this.table = table;
        comparing = workspace.query();
        server = Picker.ofServers(workspace, this::compare);
    }

    Node view() {
        return Ui.stack(server.row(), result);
    }

    /** Compares, unless it has already. */
    void start() {
        if (result.getChildren().isEmpty()) {
            compare();
        }
    }

    void close() {
        comparing.drop();
    }

    private void compare() {
        result.getChildren()
                .setAll(Ui.empty(Feather.SERVER, "With which server?", "Choose it above. Its table is only read."));
        server.chosen().ifPresent(name -> {
            result.getChildren().setAll(comparing.waiting("Comparing every row…"));
            comparing.ask(
                    job -> compare(name, job),
                    this::present,
                    failure -> result.getChildren()
                            .setAll(Trouble.of(workspace, failure, Parties.of(repository, name), this::compare)));
        });
    }

    private Difference compare(String name, Job job) {
        Connection source = workspace.connections().repository(repository);
        Diff.Options options = new Diff.Options(
                source.repositoryForBrowsing(job),
                backup,
                new Diff.AgainstServer(workspace.connections().server(name).server(job)),
                Optional.empty(),
                Selection.exactly(List.of(), List.of(table)),
                source.privateServer(),
                true,
                ROWS_LISTED);
        Difference found = Difference.of(Diff.run(options, job), name);
        List<String> omissions = job.omissions().stream().map(Words::omission).toList();
        return omissions.isEmpty()
                ? found
                : new Difference(
                        Tone.CAUTION,
                        found.headline(),
                        found.detail() + "\n" + Words.bullets(omissions, 2),
                        found.lines());
    }

    private void present(Difference difference) {
        result.getChildren()
                .setAll(new Banner("verdict").show(difference.tone(), difference.headline(), difference.detail()));
        if (!difference.lines().isEmpty()) {
            TableView<Difference.Line> grid =
                    Tables.of("differences", "The first differences", FXCollections.observableList(difference.lines()));
            Tables.column(grid, "Row", 130, Difference.Line::row);
            Tables.column(grid, "Column", 130, Difference.Line::column);
            Tables.values(grid, "In the backup", 260, Difference.Line::backup)
                    .getStyleClass()
                    .add("coming");
            Tables.values(grid, "On the server", 260, Difference.Line::live)
                    .getStyleClass()
                    .add("staying");
            result.getChildren().add(grid);
        }
    }
}
