package dev.lifeboat.gui.timeline;

import atlantafx.base.theme.Styles;
import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.search.ActivityChart;
import dev.lifeboat.core.binlog.search.LogSearch;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.chart.Plot;
import dev.lifeboat.gui.chart.Scale;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The rows that changed over time, with backups, gaps and destructive transactions marked. Dragging over it zooms in. */
final class ActivityPlot {
    /** More flags than this would hide one another. */
    private static final int MOST_FLAGS = 40;

    private static final int LEAST_DRAG = 5;

    private final Plot plot = new Plot("activity", "Rows changed over time");
    private final Label title = Ui.heading("");
    private final Region brush = Ui.styled(new Region(), "brush");
    private final Consumer<LoggedTransaction> choose;
    private double dragStart;

    ActivityPlot(Consumer<LoggedTransaction> choose, Consumer<TimeRange> zoom) {
        this.choose = choose;
        plot.setOnMousePressed(mouse -> dragStart = mouse.getX());
        plot.setOnMouseDragged(mouse -> {
            double x = Math.max(0, Math.min(plot.getWidth(), mouse.getX()));
            brush.resizeRelocate(Math.min(dragStart, x), 0, Math.abs(x - dragStart), plot.getHeight());
        });
        plot.setOnMouseReleased(mouse -> {
            brush.resize(0, 0);
            long from = (long) Math.floor(plot.valueAt(Math.min(dragStart, mouse.getX())));
            long until = (long) Math.ceil(plot.valueAt(Math.max(dragStart, mouse.getX())));
            if (Math.abs(mouse.getX() - dragStart) >= LEAST_DRAG && from < until) {
                zoom.accept(new TimeRange(Instant.ofEpochSecond(from), Instant.ofEpochSecond(until)));
            }
        });
    }

    Node view(ObservableValue<? extends Number> height) {
        plot.prefHeightProperty().bind(height);
        plot.setMinHeight(Region.USE_PREF_SIZE);
        Node legend = Ui.row(
                key("backup", "backup"),
                key("destructive", "drop or wipe"),
                key("gap", "gap"),
                Ui.styled(Ui.muted("Drag to zoom"), "hint"));
        return new VBox(4, Ui.row(title, Ui.spacer(), legend), plot);
    }

    void show(Findings findings) {
        LogSearch.Summary summary = findings.summary();
        TimeRange span = findings.span();
        long most = summary.activity().stream()
                .mapToLong(ActivityChart.Interval::rows)
                .max()
                .orElse(0);
        plot.start(Scale.ofTime(span.since(), span.until(), 8, ZoneId.systemDefault()), Scale.ofCount(most));
        title.setText("Rows changed per " + Times.span(summary.interval()).replaceFirst("^1 ", ""));
        for (History.Gap gap : findings.gaps()) {
            String text = "The archive lacks %s to %s".formatted(Times.second(gap.from()), Times.second(gap.until()));
            plot.band(Ui.explained(text, Ui.styled(new Region(), "gap")), second(gap.from()), second(gap.until()));
        }
        for (ActivityChart.Interval each : summary.activity()) {
            Region bar = Ui.styled(new Region(), each.marked() > 0 ? "marked-bar" : "bar");
            plot.bar(bar, second(each.start()), second(each.start().plus(summary.interval())), (double) each.rows());
        }
        for (BackupSummary backup : spread(Lists.reverse(findings.backups()), BackupSummary::started, span)) {
            flag("backup", Feather.ARCHIVE, "Backup " + backup.name(), backup.started());
        }
        List<LoggedTransaction> destructive = findings.transactions().stream()
                .filter(each -> !each.marks().isEmpty())
                .toList();
        for (LoggedTransaction each : spread(destructive, LoggedTransaction::time, span)) {
            flag("destructive", Feather.ZAP, Ascii.truncate(TransactionText.what(each), 100, "…"), each.time())
                    .setOnMouseClicked(click -> choose.accept(each));
        }
        plot.overlay(brush);
    }

    /** Of those that would stand on top of one another, the first. */
    static <T> List<T> spread(List<T> items, Function<T, Instant> time, TimeRange span) {
        double width = (second(span.until()) - second(span.since())) / MOST_FLAGS;
        Set<Long> taken = new HashSet<>();
        return items.stream()
                .filter(item -> span.contains(time.apply(item)))
                .filter(item -> taken.add((long) ((second(time.apply(item)) - second(span.since())) / width)))
                .toList();
    }

    private Node flag(String kind, Feather icon, String text, Instant time) {
        StackPane flag =
                Ui.explained(text + ", " + Times.second(time), Ui.styled(new StackPane(Ui.icon(icon)), "flag", kind));
        plot.flag(flag, Ui.styled(new Region(), "pole", kind), second(time));
        return flag;
    }

    private static Node key(String kind, String text) {
        return Ui.styled(new Label(text, Ui.styled(new Region(), "key", kind)), "hint", Styles.TEXT_MUTED);
    }

    private static double second(Instant time) {
        return time.toEpochMilli() / 1000.0;
    }
}
