package dev.lifeboat.core.compare.undo;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.RowImage;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.compare.ComparedColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Finds a table's columns in its logged rows, which are of the table as it was or as it is now. */
final class LoggedColumns {
    private final ComparedColumns layout;
    private final List<LoggedCell> cells;
    /** In the old format, the log tells no fraction's length, and {@link LoggedCell} reads no time. */
    private final boolean misreadsOldTimes;

    private final List<String> oldColumns;
    private final List<String> liveColumns;
    private final Map<Integer, Optional<List<Integer>>> placesByWidth = new HashMap<>();

    LoggedColumns(TableDelta delta, List<String> liveColumns) {
        this.layout = delta.layout();
        this.liveColumns = liveColumns;
        this.oldColumns = layout.table().columns().stream().map(Column::name).toList();
        Map<String, String> types =
                delta.types().stream().collect(Collectors.toMap(SettableColumn::name, SettableColumn::type));
        this.cells = layout.columns().stream()
                .map(column -> new LoggedCell(column, requireNonNull(types.get(column.name()))))
                .toList();
        this.misreadsOldTimes = types.values().stream()
                        .anyMatch(type -> type.matches("(date)?time(stamp)?\\([1-6]\\).*"))
                || layout.identifying().stream()
                        .anyMatch(column -> layout.columns().get(column).type().contains("time"));
    }

    /** Shows each row before and after its change. Returns false if the rows cannot be read. */
    boolean read(TableMap map, LogEvent rows, boolean checksums, BiConsumer<RowImage, RowImage> visitor) {
        return !(misreadsOldTimes && map.hasOldTimes())
                && map.read(rows, checksums, visitor).isPresent();
    }

    LoggedCell cell(int column) {
        return cells.get(column);
    }

    /** Where each column is in the image. Empty if its width does not tell. */
    Optional<List<Integer>> placesIn(RowImage image) {
        return placesByWidth.computeIfAbsent(image.columns(), this::places);
    }

    private Optional<List<Integer>> places(int width) {
        List<Integer> old = placesAmong(oldColumns);
        List<Integer> live = placesAmong(liveColumns);
        if (old.equals(live) || live.contains(-1)) {
            return Optional.of(old);
        }
        return (width == oldColumns.size()) == (width == liveColumns.size())
                ? Optional.empty()
                : Optional.of(width == oldColumns.size() ? old : live);
    }

    private List<Integer> placesAmong(List<String> names) {
        return layout.columns().stream()
                .map(column -> Iterables.indexOf(names, column.name()::equalsIgnoreCase))
                .toList();
    }
}
