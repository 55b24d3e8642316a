package dev.lifeboat.gui.backups;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.gui.common.Ui;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.FilteredList;
import javafx.collections.transformation.SortedList;
import javafx.scene.Node;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;

/** A repository's backups, newest first until the user sorts them otherwise. */
final class BackupTable {
    private final ObservableList<BackupSummary> all = FXCollections.observableArrayList();
    private final FilteredList<BackupSummary> matching = new FilteredList<>(all);
    private final TextField filter = Ui.named("Filter the backups", Ui.field("filter", "Filter"));
    private final TableView<BackupSummary> table;

    BackupTable() {
        SortedList<BackupSummary> sorted = new SortedList<>(matching);
        table = Ui.table("backups", "Backups", sorted);
        sorted.comparatorProperty().bind(table.comparatorProperty());
        Ui.column(table, "Backup", 215, BackupSummary::name);
        Ui.column(table, "Kind", 80, backup -> backup.kind().toString());
        TableColumn<BackupSummary, BackupSummary> age = Ui.figures(table, "Age", 80, BackupTable::age);
        age.setComparator(Comparator.comparing(BackupSummary::started).reversed());
        Ui.figures(table, "Size", 90, backup -> isComplete(backup) ? Units.size(backup.storedBytes()) : "")
                .setComparator(Comparator.comparingLong(BackupSummary::storedBytes));
        Ui.column(table, "State", 155, BackupTable::state);
        Ui.column(table, "Chain", 125, BackupTable::chain);
        table.getSortOrder().add(age);
        table.setPlaceholder(Ui.muted("No backup matches the filter."));
        filter.setPrefColumnCount(9);
        filter.textProperty().addListener((property, before, now) -> {
            String wanted = now.strip().toLowerCase(Locale.ROOT);
            matching.setPredicate(backup -> words(backup).contains(wanted));
        });
    }

    static boolean isComplete(BackupSummary backup) {
        return backup.state() == BackupEntry.State.COMPLETE;
    }

    Node view() {
        return table;
    }

    TextField filter() {
        return filter;
    }

    ObservableList<BackupSummary> matching() {
        return matching;
    }

    ReadOnlyObjectProperty<BackupSummary> selected() {
        return table.getSelectionModel().selectedItemProperty();
    }

    /** Selects the newest complete one, which is what most people have come for. */
    void show(List<BackupSummary> backups) {
        table.getSelectionModel().clearSelection();
        all.setAll(backups);
        matching.stream()
                .filter(BackupTable::isComplete)
                .max(Comparator.comparing(BackupSummary::started))
                .ifPresent(table.getSelectionModel()::select);
    }

    private static String words(BackupSummary backup) {
        return String.join(" ", backup.name(), backup.series(), backup.kind().toString(), state(backup), chain(backup))
                .toLowerCase(Locale.ROOT);
    }

    private static String age(BackupSummary backup) {
        Duration age = Duration.between(backup.started(), Instant.now());
        return age.toMinutes() < 1 ? "just now" : Units.duration(age);
    }

    private static String state(BackupSummary backup) {
        if (!isComplete(backup)) {
            return backup.state().toString();
        }
        String state = backup.skipped() > 0
                ? backup.skipped() + " skipped"
                : backup.unchecked() ? "unchecked" : backup.lastProven() != null ? "proven" : "complete";
        return state
                + (backup.filtered() ? ", filtered" : "")
                + (backup.holds().isEmpty() ? "" : ", held")
                + (backup.encrypted() ? ", encrypted" : "");
    }

    private static String chain(BackupSummary backup) {
        return backup.incremental() ? "after " + Objects.requireNonNullElse(backup.parent(), "?") : "full";
    }
}
