package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import javafx.beans.binding.Bindings;
import javafx.scene.Node;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The tables, rate, settings and log of a job. A part that the job has no use for takes no room. */
final class JobDetails {
    private JobDetails() {}

    static Node view(JobState state, ThroughputChart chart) {
        VBox right = Ui.grow(Ui.stack(chart.view(), settings(state)));
        right.setPrefWidth(400);
        HBox figures = new HBox(2 * Ui.GAP, tables(state), right);
        return Ui.stack(Ui.grow(figures), Ui.grow(Ui.stack(Ui.heading("Log"), LogView.of(state.log))));
    }

    private static Node tables(JobState state) {
        TableView<Event.TableProgress> table = Tables.of("tables", "Tables", state.tables);
        Tables.column(table, "Table", 190, Event.TableProgress::table);
        Tables.column(table, "Phase", 70, each -> Ui.lower(each.step()));
        Tables.figures(table, "Rows", 140, JobDetails::rows);
        table.setPrefSize(400, 140);
        return Ui.shownWhen(Bindings.isNotEmpty(state.tables), Ui.grow(Ui.stack(Ui.heading("Tables"), table)));
    }

    private static Node settings(JobState state) {
        TableView<Event.Setting> table = Tables.of("settings", "Server settings", state.settings);
        Tables.column(table, "Setting", 230, Event.Setting::name);
        Tables.column(table, "Now", 170, JobDetails::now);
        return Ui.shownWhen(
                Bindings.isNotEmpty(state.settings), Ui.grow(Ui.stack(Ui.heading("Server settings"), table)));
    }

    private static String now(Event.Setting setting) {
        String original = Words.settingValue(setting.name(), setting.original());
        return setting.restored()
                ? "✓ back to " + original
                : "%s (was %s)".formatted(Words.settingValue(setting.name(), setting.tuned()), original);
    }

    private static String rows(Event.TableProgress table) {
        return table.totalRows() > table.rows()
                ? Words.number(table.rows()) + " of " + Words.number(table.totalRows())
                : Words.number(table.rows());
    }
}
