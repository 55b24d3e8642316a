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
    private static final double SHORTEST_SPAN = 10;
    private static final double TICKS = 5;

    private final XYChart.Series<Number, Number> series = new XYChart.Series<>();
    private final NumberAxis seconds = new NumberAxis(0, SHORTEST_SPAN, SHORTEST_SPAN / TICKS);
    private final long started = System.nanoTime();
    private double lastSecond;
    private long lastBytes;

    ThroughputChart() {
        series.getData().add(new XYChart.Data<>(0, 0));
    }

    Node view() {
        NumberAxis rate = new NumberAxis();
        seconds.setMinorTickVisible(false);
        rate.setMinorTickVisible(false);
        AreaChart<Number, Number> chart = Ui.named("Throughput over time", new AreaChart<>(seconds, rate));
        chart.setAnimated(false);
        chart.setLegendVisible(false);
        chart.setCreateSymbols(false);
        chart.setMinHeight(110);
        chart.setPrefHeight(150);
        chart.getData().add(series);
        return Ui.stack(Ui.row(Ui.heading("Throughput"), Ui.muted("MiB/s, against seconds since the start")), chart);
    }

    void sample(long bytes) {
        double second = (System.nanoTime() - started) / 1e9;
        if (second - lastSecond >= 1) {
            series.getData().add(new XYChart.Data<>(second, (bytes - lastBytes) / (second - lastSecond) / Units.MIB));
            if (series.getData().size() > POINTS) {
                series.getData().remove(0);
            }
            showFrom(series.getData().get(0).getXValue().doubleValue(), second);
            lastSecond = second;
            lastBytes = bytes;
        }
    }

    /** Left to itself, the axis crowds its labels with fractions of a second. */
    private void showFrom(double first, double last) {
        double span = Math.ceil((last - Math.floor(first)) / SHORTEST_SPAN) * SHORTEST_SPAN;
        seconds.setLowerBound(Math.floor(first));
        seconds.setUpperBound(Math.floor(first) + span);
        seconds.setTickUnit(span / TICKS);
    }
}
