package dev.lifeboat.gui.backups;

import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.chart.Plot;
import dev.lifeboat.gui.chart.Scale;
import dev.lifeboat.gui.common.Ui;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.layout.VBox;

/** How the size of a series has developed. A sudden drop is how a lost table shows. */
final class SizeChart {
    private final Plot plot = Ui.grow(new Plot("sizes", "Size over time"));

    Node view() {
        plot.setMaxHeight(240);
        return Ui.grow(new VBox(4, Ui.heading("Size of the series"), plot));
    }

    /** {@code backups} are oldest first, and there is one. */
    void show(List<BackupSummary> backups) {
        Instant first = backups.stream()
                .map(BackupSummary::started)
                .min(Comparator.naturalOrder())
                .orElseThrow();
        Instant last = backups.stream()
                .map(BackupSummary::started)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        long most = backups.stream().mapToLong(BackupSummary::storedBytes).max().orElseThrow();
        Instant from = Collections.min(List.of(first, last.minus(Duration.ofHours(1))));
        plot.start(Scale.ofTime(from, last, 3, ZoneId.systemDefault()), Scale.ofBytes(most, ""));
        plot.area(backups.stream()
                .map(backup -> new Point2D((double) backup.started().getEpochSecond(), (double) backup.storedBytes()))
                .toList());
    }
}
