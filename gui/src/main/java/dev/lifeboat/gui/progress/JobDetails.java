package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.gui.common.Ui;
import java.util.Locale;
import javafx.beans.binding.Bindings;
import javafx.collections.ListChangeListener;
import javafx.scene.Node;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** The tables, settings and log of a job. A part that the job has no use for takes no room. */
final class JobDetails {
    private JobDetails() {}

    static Node view(JobState state, ThroughputChart chart) {
        VBox left = Ui.grow(Ui.stack(tables(state), log(state)));
        VBox right = Ui.stack(chart.view(), settings(state));
        left.setPrefWidth(100);
        right.setMinWidth(450);
        right.setPrefWidth(450);
        return new HBox(2 * Ui.GAP, left, right);
    }

    private static Node tables(JobState state) {
        TableView<Event.TableProgress> table = Ui.table("tables", "Tables", state.tables);
        Ui.column(table, "Table", 220, Event.TableProgress::table);
        Ui.column(table, "Phase", 90, JobDetails::phase);
        Ui.figures(table, "Rows", 170, JobDetails::rows);
        table.getColumns().forEach(column -> column.setSortable(false));
        table.setPrefHeight(200);
        return Ui.shownWhen(Bindings.isNotEmpty(state.tables), Ui.grow(Ui.stack(Ui.heading("Tables"), Ui.grow(table))));
    }

    private static Node settings(JobState state) {
        TableView<Event.Setting> table = Ui.table("settings", "Server settings", state.settings);
        Ui.column(table, "Setting", 250, Event.Setting::name);
        Ui.column(table, "Now", 190, JobDetails::now);
        table.getColumns().forEach(column -> column.setSortable(false));
        table.setPrefHeight(100);
        return Ui.shownWhen(
                Bindings.isNotEmpty(state.settings), Ui.grow(Ui.stack(Ui.heading("Server settings"), Ui.grow(table))));
    }

    private static Node log(JobState state) {
        ListView<String> lines = Ui.styled(Ui.named("Log", new ListView<>(state.log)), "log");
        lines.setId("log");
        lines.setCellFactory(unused -> new WrappedLine());
        lines.setPrefHeight(80);
        state.log.addListener((ListChangeListener<String>) change -> lines.scrollTo(state.log.size() - 1));
        return Ui.grow(Ui.stack(Ui.heading("Log"), Ui.grow(lines)));
    }

    private static final class WrappedLine extends ListCell<String> {
        WrappedLine() {
            setWrapText(true);
            setPrefWidth(0);
        }

        @Override
        protected void updateItem(@Nullable String line, boolean empty) {
            super.updateItem(line, empty);
            setText(line);
        }
    }

    private static String now(Event.Setting setting) {
        String original = Ui.settingValue(setting.name(), setting.original());
        return setting.restored()
                ? "✓ back to " + original
                : "%s (was %s)".formatted(Ui.settingValue(setting.name(), setting.tuned()), original);
    }

    private static String phase(Event.TableProgress table) {
        return table.step().name().toLowerCase(Locale.ROOT);
    }

    private static String rows(Event.TableProgress table) {
        return table.totalRows() > table.rows()
                ? Ui.number(table.rows()) + " of " + Ui.number(table.totalRows())
                : Ui.number(table.rows());
    }
}
