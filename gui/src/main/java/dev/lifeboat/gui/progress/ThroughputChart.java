package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.chart.Plot;
import dev.lifeboat.gui.chart.Scale;
import dev.lifeboat.gui.common.Ui;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import javafx.geometry.Point2D;
import javafx.scene.Node;

/** Draws a job's {@link Rate}. */
final class ThroughputChart {
    private static final Duration SHORTEST_SPAN = Duration.ofSeconds(10);

    private final Plot plot = new Plot("throughput", "Throughput over time");
    private final Rate rate = new Rate(Instant.now());

    Node view() {
        plot.setMinHeight(110);
        draw();
        return Ui.grow(Ui.stack(Ui.heading("Throughput"), Ui.grow(plot)));
    }

    void sample(long bytes) {
        if (rate.sample(Instant.now(), bytes)) {
            draw();
        }
    }

    private void draw() {
        List<Rate.Point> points = rate.points();
        Instant first = points.get(0).time();
        Instant last = Collections.max(List.of(
                first.plus(SHORTEST_SPAN), points.get(points.size() - 1).time().plusSeconds(1)));
        long most = points.stream().mapToLong(Rate.Point::bytesPerSecond).reduce(Units.KIB, Math::max);
        plot.start(Scale.ofTime(first, last, 4, ZoneId.systemDefault()), Scale.ofBytes(most, "/s"));
        plot.area(points.stream()
                .map(point -> new Point2D(point.time().toEpochMilli() / 1000.0, (double) point.bytesPerSecond()))
                .toList());
    }
}
