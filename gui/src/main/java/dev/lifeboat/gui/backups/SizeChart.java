package dev.lifeboat.gui.backups;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.common.Ui;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import javafx.scene.Node;
import javafx.scene.chart.AreaChart;
import javafx.scene.chart.NumberAxis;
import javafx.scene.chart.XYChart;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** How the size of a series has developed. A sudden drop is how a lost table shows. */
final class SizeChart {
    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("d MMM", Locale.ENGLISH).withZone(ZoneId.systemDefault());

    private final XYChart.Series<Number, Number> series = new XYChart.Series<>();
    private final NumberAxis time = new NumberAxis(0, 1, 1);
    private final NumberAxis size = new NumberAxis(0, 1, 1);
    private final Label largest = Ui.muted("");
    private final Label from = Ui.muted("");
    private final Label to = Ui.muted("");

    Node view() {
        for (NumberAxis axis : List.of(time, size)) {
            axis.setTickLabelsVisible(false);
            axis.setTickMarkVisible(false);
            axis.setMinorTickVisible(false);
        }
        AreaChart<Number, Number> chart = Ui.named("Size over time", new AreaChart<>(time, size));
        chart.setAnimated(false);
        chart.setLegendVisible(false);
        chart.setMinSize(0, 0);
        chart.setPrefHeight(0);
        chart.getData().add(series);
        VBox view = new VBox(2, Ui.heading("Size over time"), largest, Ui.grow(chart), Ui.row(from, Ui.spacer(), to));
        view.setMinWidth(190);
        view.setMaxWidth(190);
        return view;
    }

    /** {@code backups} are complete, and oldest first. */
    void show(List<BackupSummary> backups) {
        series.getData()
                .setAll(backups.stream()
                        .map(backup -> new XYChart.Data<Number, Number>(
                                backup.started().getEpochSecond(), backup.storedBytes()))
                        .toList());
        if (backups.isEmpty()) {
            List.of(largest, from, to).forEach(label -> label.setText(""));
            return;
        }
        Instant first = backups.get(0).started();
        Instant last = backups.get(backups.size() - 1).started();
        long most = backups.stream().mapToLong(BackupSummary::storedBytes).max().orElseThrow();
        double margin = Math.max(1, (last.getEpochSecond() - first.getEpochSecond()) / 20.0);
        span(time, first.getEpochSecond() - margin, last.getEpochSecond() + margin);
        span(size, 0, Math.max(1, most * 1.1));
        largest.setText("This series, up to " + Units.size(most));
        from.setText(DAY.format(first));
        to.setText(DAY.format(last));
    }

    private static void span(NumberAxis axis, double lower, double upper) {
        axis.setTickUnit(upper - lower);
        axis.setLowerBound(lower);
        axis.setUpperBound(upper);
    }
}
