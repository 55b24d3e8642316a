package dev.lifeboat.gui.undo;

import dev.lifeboat.core.compare.undo.UndoReport;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import java.util.List;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TableView;

/** An undo's changes and conflicts, a tab each. */
final class UndoGrids {
    /** More remarks than the page shows above the tabs get a tab too. */
    static final int REMARKS_ABOVE = 3;

    private UndoGrids() {}

    static Node of(UndoSummary summary, List<String> remarks) {
        TableView<UndoSummary.Line> changes = grid("changes", summary.report().changes());
        Tables.values(changes, "Now", 200, UndoSummary.Line::now)
                .getStyleClass()
                .add("going");
        Tables.values(changes, "After the undo", 200, UndoSummary.Line::before)
                .getStyleClass()
                .add("coming");

        TableView<UndoSummary.Line> conflicts =
                grid("conflicts", summary.report().conflicts());
        Tables.values(conflicts, "Before", 110, UndoSummary.Line::before);
        Tables.values(conflicts, "It wrote", 110, UndoSummary.Line::after);
        Tables.values(conflicts, "Stays", 120, UndoSummary.Line::now)
                .getStyleClass()
                .add("staying");
        Tables.column(conflicts, "Why", 240, UndoSummary.Line::reason);
        TabPane tabs = Ui.tabs(
                new Tab(title("Changes", summary.changes()), changes),
                new Tab(title("Conflicts", summary.conflicts()), conflicts));
        if (remarks.size() > REMARKS_ABOVE) {
            tabs.getTabs()
                    .add(new Tab(
                            "Notes (%d)".formatted(remarks.size()),
                            Ui.scrolling(Ui.text(Words.bullets(remarks, remarks.size())))));
        }
        return tabs;
    }

    private static TableView<UndoSummary.Line> grid(String id, List<UndoReport.RowChange> rows) {
        TableView<UndoSummary.Line> table = Tables.of(id, id, FXCollections.observableList(UndoSummary.lines(rows)));
        table.setPlaceholder(Ui.muted("There are none."));
        Tables.column(table, "Table", 150, UndoSummary.Line::table);
        Tables.column(table, "Row", 100, UndoSummary.Line::row);
        Tables.column(table, "Column", 110, UndoSummary.Line::column);
        return table;
    }

    private static String title(String name, long rows) {
        return rows > UndoActivity.ROWS_LISTED
                ? "%s (%d of %s)".formatted(name, UndoActivity.ROWS_LISTED, Words.number(rows))
                : "%s (%d)".formatted(name, rows);
    }
}
