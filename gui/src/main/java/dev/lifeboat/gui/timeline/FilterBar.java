package dev.lifeboat.gui.timeline;

import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import org.kordamp.ikonli.feather.Feather;

/** The controls of a {@link Filter}. */
final class FilterBar {
    private static final String EVERY_TABLE = "Every table";

    private final ComboBox<Filter.Period> period = Ui.choice("period", "Period", List.of(Filter.Period.values()));
    private final ComboBox<String> table = Ui.choice("which-table", "Table", List.of(EVERY_TABLE));
    private final ComboBox<Filter.Size> size = Ui.choice("size", "Size", List.of(Filter.Size.values()));
    private final ObjectProperty<Optional<TimeRange>> zoom = new SimpleObjectProperty<>(Optional.empty());
    private final Runnable changed;

    FilterBar(Runnable changed) {
        this.changed = changed;
        period.setValue(Filter.Period.DAY);
        table.setPrefWidth(230);
        List.of(period, table, size)
                .forEach(control -> control.valueProperty().addListener((property, before, now) -> changed.run()));
    }

    Node view() {
        Button zoomed = Ui.button("zoom-out", Feather.ZOOM_OUT, "", () -> {
            zoom.set(Optional.empty());
            period.requestFocus();
            changed.run();
        });
        zoomed.textProperty()
                .bind(zoom.map(range -> range.map(FilterBar::describe).orElse("")));
        return Ui.row(
                Ui.shownWhen(zoom.map(Optional::isEmpty), period),
                Ui.shownWhen(zoom.map(Optional::isPresent), zoomed),
                table,
                size);
    }

    Filter filter() {
        return new Filter(
                zoom.get().orElseGet(() -> period.getValue().before(Instant.now())),
                Optional.of(table.getValue()).filter(name -> !name.equals(EVERY_TABLE)),
                size.getValue());
    }

    void zoomTo(TimeRange range) {
        zoom.set(Optional.of(range));
        changed.run();
    }

    /** While one table is chosen, the others stay on offer. */
    void offer(List<String> tables) {
        if (table.getValue().equals(EVERY_TABLE)) {
            table.getItems().remove(1, table.getItems().size());
            table.getItems().addAll(tables);
        }
    }

    private static String describe(TimeRange range) {
        String pattern = Duration.between(range.since(), range.until()).toHours() >= 12 ? "d MMM HH:mm" : "HH:mm:ss";
        return Times.format(pattern, range.since()) + " to " + Times.format(pattern, range.until());
    }
}
