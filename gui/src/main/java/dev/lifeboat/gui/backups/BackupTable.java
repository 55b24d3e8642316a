package dev.lifeboat.gui.backups;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.FilteredList;
import javafx.collections.transformation.SortedList;
import javafx.scene.control.ContentDisplay;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import org.kordamp.ikonli.feather.Feather;

/** A repository's backups, newest first until the user sorts them otherwise. */
final class BackupTable {
    private final ObservableList<BackupSummary> all = FXCollections.observableArrayList();
    private final FilteredList<BackupSummary> matching = new FilteredList<>(all);
    private final TextField filter = Ui.named("Filter the backups", Ui.field("filter", "Filter"));
    private final TableView<BackupSummary> table;

    BackupTable(String wanted) {
        SortedList<BackupSummary> sorted = new SortedList<>(matching);
        table = Tables.of("backups", "Backups", sorted);
        sorted.comparatorProperty().bind(table.comparatorProperty());
        TableColumn<BackupSummary, BackupSummary> date = Tables.sorted(
                Tables.column(table, "Date", 160, backup -> Times.minute(backup.started())),
                Comparator.comparing(BackupSummary::started));
        Tables.sorted(
                Tables.drawn(table, "Backup", 200, (cell, backup) -> {
                    cell.setText(backup.name());
                    cell.setGraphic(backup.encrypted() ? Ui.named("encrypted", Ui.icon(Feather.LOCK)) : null);
                    cell.setContentDisplay(ContentDisplay.RIGHT);
                }),
                Comparator.comparing(BackupSummary::name));
        Tables.column(table, "Series", 110, BackupSummary::series).setSortable(true);
        Tables.sorted(
                Tables.figures(
                        table,
                        "Size",
                        90,
                        backup -> BackupState.isComplete(backup) ? Units.size(backup.storedBytes()) : ""),
                Comparator.comparingLong(BackupSummary::storedBytes));
        Tables.drawn(
                table,
                "Proof",
                115,
                (cell, backup) -> Optional.ofNullable(backup.lastProven()).ifPresent(proven -> {
                    cell.setText(Times.format("d MMM", proven));
                    cell.setGraphic(Tone.GOOD.icon());
                }));
        Tables.drawn(table, "State", 110, (cell, backup) -> {
            BackupState state = BackupState.of(backup);
            cell.setGraphic(state.tone().pill(state.word()));
        });
        date.setSortType(TableColumn.SortType.DESCENDING);
        table.getSortOrder().add(date);
        table.setPlaceholder(Ui.muted("No backup matches the filter."));
        filter.setPrefColumnCount(10);
        filter.textProperty().addListener((property, before, now) -> {
            String text = now.strip().toLowerCase(Locale.ROOT);
            matching.setPredicate(backup -> words(backup).contains(text));
            selectBest(Optional.ofNullable(selected().get()));
        });
        filter.setText(wanted);
    }

    TableView<BackupSummary> view() {
        return table;
    }

    TextField filter() {
        return filter;
    }

    ReadOnlyObjectProperty<BackupSummary> selected() {
        return table.getSelectionModel().selectedItemProperty();
    }

    /** The complete backups of that one's series, oldest first. */
    List<BackupSummary> seriesOf(BackupSummary backup) {
        return all.stream()
                .filter(other -> BackupState.isComplete(other) && other.series().equals(backup.series()))
                .toList();
    }

    void show(List<BackupSummary> backups) {
        Optional<BackupSummary> earlier = Optional.ofNullable(selected().get());
        table.getSelectionModel().clearSelection();
        all.setAll(backups);
        selectBest(earlier);
    }

    /** The one that was selected, or else the newest complete one, which is what most people have come for. */
    private void selectBest(Optional<BackupSummary> earlier) {
        earlier.flatMap(old -> matching.stream()
                        .filter(backup -> backup.name().equals(old.name()))
                        .findFirst())
                .or(() -> matching.stream()
                        .filter(BackupState::isComplete)
                        .max(Comparator.comparing(BackupSummary::started)))
                .ifPresent(table.getSelectionModel()::select);
    }

    private static String words(BackupSummary backup) {
        return String.join(
                        " ",
                        backup.name(),
                        backup.series(),
                        BackupState.traits(backup),
                        BackupState.of(backup).word())
                .toLowerCase(Locale.ROOT);
    }
}
