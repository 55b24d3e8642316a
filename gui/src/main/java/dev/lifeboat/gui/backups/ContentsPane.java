package dev.lifeboat.gui.backups;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.Show;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.restore.Choice;
import dev.lifeboat.gui.restore.DatadirForm;
import dev.lifeboat.gui.restore.TargetForm;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** What the selected backup holds, and the way on to restoring it. */
final class ContentsPane {
    private record Opened(Show.Result backup, List<ContentRow> rows) {}

    private final Workspace workspace;
    private final Query reading;
    private final ContentsTable table = new ContentsTable();
    private final TextField identityField = Ui.field("identity", "");
    private final VBox view = Ui.stack();
    private Optional<Path> identity = Optional.empty();

    ContentsPane(Workspace workspace) {
        this.workspace = workspace;
        reading = new Query(workspace.background());
    }

    Node view() {
        return view;
    }

    void focusSearch() {
        table.search().requestFocus();
    }

    /** The repository with the identity that the user has given, if any. */
    Connection unlocked(Connection repository) {
        return repository.withIdentity(identity);
    }

    void clear() {
        reading.drop();
        explain("No backup is selected", "Select one above to see its tables.");
    }

    void show(Connection repository, BackupSummary backup) {
        reading.drop();
        if (!BackupTable.isComplete(backup)) {
            explain(
                    "%s is %s".formatted(backup.name(), backup.state()),
                    Objects.requireNonNullElse(backup.problem(), "Only a complete backup can be restored."));
        } else if (backup.encrypted() && identity.isEmpty()) {
            askForIdentity(repository, backup, Optional.empty());
        } else {
            explain("Reading " + backup.name() + "…", "");
            Connection source = backup.encrypted() ? unlocked(repository) : repository;
            reading.ask(
                    job -> {
                        Show.Result found = Show.run(
                                new Show.Options(source.repositoryForBrowsing(job), backup.name(), Optional.empty()),
                                job);
                        return new Opened(found, ContentRow.of(found));
                    },
                    opened -> present(source, opened),
                    failure -> failed(repository, backup, failure));
        }
    }

    private void failed(Connection repository, BackupSummary backup, Failure failure) {
        if (backup.encrypted()) {
            identity = Optional.empty();
            askForIdentity(repository, backup, Optional.of(failure));
        } else {
            view.getChildren().setAll(new Banner("contents-failure").show(failure));
        }
    }

    private void askForIdentity(Connection repository, BackupSummary backup, Optional<Failure> lastTry) {
        Banner complaint = new Banner("contents-failure");
        if (identityField.getText().isEmpty()) {
            workspace.connections().inProfilesOf(repository, Setting.IDENTITY).stream()
                    .findFirst()
                    .ifPresent(file -> identityField.setText(file.toString()));
        }
        lastTry.ifPresent(complaint::show);
        Button unlock = Ui.primary(
                "unlock",
                "Un_lock",
                () -> complaint.guard(() -> {
                    identity = Optional.of(Form.path(identityField)
                            .orElseThrow(() -> Failure.usage("No identity file is given.", "Choose the file.")));
                    show(repository, backup);
                }));
        view.getChildren()
                .setAll(
                        Ui.heading(backup.name() + " is encrypted"),
                        Form.row(
                                "Identity file",
                                identityField,
                                "The file with the private key, as lifeboat keygen or age-keygen wrote it.",
                                Form.chooseFile(identityField),
                                unlock),
                        complaint);
    }

    private void present(Connection repository, Opened opened) {
        BackupSummary backup = opened.backup().backup();
        if (backup.kind() == Manifest.Kind.LOGICAL) {
            presentTables(repository, opened);
        } else if (backup.kind() == Manifest.Kind.PHYSICAL) {
            explain(
                    "A whole server's files",
                    "This backup holds %s. It becomes a data directory to start a server on."
                            .formatted(Units.count(opened.backup().files().size(), "file")),
                    restoreButton(
                            "_Restore to a data directory…", () -> DatadirForm.page(workspace, repository, backup)));
        } else {
            explain("A stream of bytes", "It came from another program. `lifeboat get` gives it back as it was.");
        }
    }

    private void presentTables(Connection repository, Opened opened) {
        BackupSummary backup = opened.backup().backup();
        table.show(opened.rows());
        Button restore = restoreButton(
                "_Restore…",
                () -> TargetForm.page(
                        workspace, repository, backup, table.choice().get()));
        restore.disableProperty().bind(table.choice().map(Choice::isEmpty));
        Label ticked = new Label();
        ticked.textProperty()
                .bind(table.choice()
                        .map(choice -> choice.isEmpty() ? "Tick what you need back." : "Ticked: " + choice.summary()));
        String holds = Units.count(opened.backup().tables().size(), "table")
                + opened.backup().leftOut().stream()
                        .findFirst()
                        .map(first ->
                                "; left out or inexact: " + first.object() + (backup.skipped() > 1 ? " and more" : ""))
                        .orElse("");
        view.getChildren()
                .setAll(
                        Ui.row(
                                Ui.heading("In " + backup.name()),
                                Ui.styled(new Label(holds), Styles.TEXT_MUTED),
                                Ui.spacer(),
                                table.search()),
                        Ui.grow(table.view()),
                        Ui.row(ticked, Ui.spacer(), restore));
    }

    private Button restoreButton(String text, Supplier<Page> form) {
        return Ui.primary("restore", text, () -> workspace.navigator().open(form.get()));
    }

    private void explain(String title, String text, Node... actions) {
        view.getChildren().setAll(Ui.grow(Ui.empty(title, text, actions)));
    }
}
