package dev.lifeboat.gui.restore;

import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.ServerChooser;
import dev.lifeboat.gui.connections.Workspace;
import java.util.List;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.RadioButton;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleGroup;
import org.jspecify.annotations.Nullable;

/** Where the ticked part of a logical backup goes, and under which names. */
public final class TargetForm {
    private static final int NAME_ROW_HEIGHT = 44;
    private static final int NAME_ROWS_SHOWN = 4;

    private TargetForm() {}

    public static Page page(Workspace workspace, Connection repository, BackupSummary backup, Choice choice) {
        ServerChooser server = new ServerChooser(workspace);
        NewNames names = new NewNames(choice);
        UntilField until = new UntilField(backup);
        ToggleGroup naming = new ToggleGroup();
        RadioButton copy = option("as-copy", "A _copy under a new name. What is on the server stays as it is.", naming);
        RadioButton original = option("as-original", "Under the _original names", naming);
        copy.setSelected(true);
        CheckBox verify = new CheckBox("Read the rows back and compare them with the backup");
        verify.setSelected(true);
        Node form = Ui.stack(
                Ui.muted("From the backup %s, in the repository %s.".formatted(backup.name(), repository.name())),
                server.view(),
                Form.row("Restore as", copy, ""),
                Ui.shownWhen(copy.selectedProperty(), Form.row("", nameList(names), "")),
                Form.row("", original, "If they exist, the plan asks before it replaces them."),
                until.view(),
                Form.row("Afterwards", verify, ""));
        return RequestPage.of(
                workspace,
                "Restore " + choice.summary(),
                form,
                server::focus,
                () -> new BackupRequest(
                        repository,
                        backup.name(),
                        choice,
                        server.chosen(),
                        copy.isSelected() ? names.renames() : List.of(),
                        until.value(),
                        verify.isSelected()),
                Ui.back("Back", workspace.navigator()::back));
    }

    private static RadioButton option(String id, String text, ToggleGroup group) {
        RadioButton option = new RadioButton(text);
        option.setId(id);
        option.setToggleGroup(group);
        // Alt with the option's letter sends the action without selecting.
        option.setOnAction(event -> option.setSelected(true));
        return option;
    }

    private static ListView<NewNames.Entry> nameList(NewNames names) {
        ListView<NewNames.Entry> list =
                Ui.grow(Ui.named("New names", new ListView<>(FXCollections.observableList(names.entries()))));
        list.setFocusTraversable(false);
        list.setFixedCellSize(NAME_ROW_HEIGHT);
        list.setPrefHeight(
                NAME_ROW_HEIGHT * Math.min(NAME_ROWS_SHOWN, names.entries().size()) + 4);
        list.setCellFactory(unused -> new NameCell());
        return list;
    }

    private static final class NameCell extends ListCell<NewNames.Entry> {
        private final Label original = new Label();
        private final TextField newName = Ui.styled(new TextField(), "new-name");
        private final Node row = Ui.row(original, new Label("→"), Ui.grow(newName));

        NameCell() {
            original.setMaxWidth(320);
            original.setLabelFor(newName);
            newName.textProperty().addListener((property, before, now) -> {
                if (getItem() != null) {
                    getItem().newName().set(now);
                }
            });
        }

        @Override
        protected void updateItem(NewNames.@Nullable Entry entry, boolean empty) {
            super.updateItem(entry, empty);
            setGraphic(entry == null ? null : row);
            if (entry != null) {
                original.setText((entry.table().isPresent() ? "Table " : "Schema ") + entry.original());
                newName.setText(entry.newName().get());
                newName.setAccessibleText("New name of " + entry.original());
            }
        }
    }
}
