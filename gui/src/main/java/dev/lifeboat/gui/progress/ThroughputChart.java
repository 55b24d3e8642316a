package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.Ui;
import javafx.scene.Node;
import javafx.scene.chart.AreaChart;
import javafx.scene.chart.NumberAxis;
import javafx.scene.chart.XYChart;

/** The rate of the last few minutes, a point a second. */
final class ThroughputChart {
    private static final int POINTS = 300;

    private final XYChart.Series<Number, Number> series = new XYChart.Series<>();
    private final long started = System.nanoTime();
    private double lastSecond;
    private long lastBytes;

    ThroughputChart() {
        series.getData().add(new XYChart.Data<>(0, 0));
    }

    Node view() {
        NumberAxis seconds = new NumberAxis();
        NumberAxis rate = new NumberAxis();
        seconds.setForceZeroInRange(false);
        seconds.setMinorTickVisible(false);
        rate.setMinorTickVisible(false);
        AreaChart<Number, Number> chart = Ui.named("Throughput over time", new AreaChart<>(seconds, rate));
        chart.setAnimated(false);
        chart.setLegendVisible(false);
        chart.setCreateSymbols(false);
        chart.setMinHeight(110);
        chart.setPrefHeight(150);
        chart.getData().add(series);
        return Ui.stack(Ui.row(Ui.heading("Throughput"), Ui.muted("MiB/s, by second")), chart);
    }

    void sample(long bytes) {
        double second = (System.nanoTime() - started) / 1e9;
        if (second - lastSecond >= 1) {
            series.getData().add(new XYChart.Data<>(second, (bytes - lastBytes) / (second - lastSecond) / Units.MIB));
            if (series.getData().size() > POINTS) {
                series.getData().remove(0);
            }
            lastSecond = second;
            lastBytes = bytes;
        }
    }
}
