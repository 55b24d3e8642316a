package dev.lifeboat.gui.backups;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.Show;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.ProgressPage;
import dev.lifeboat.gui.restore.Choice;
import dev.lifeboat.gui.restore.DatadirForm;
import dev.lifeboat.gui.restore.MomentField;
import dev.lifeboat.gui.restore.TargetForm;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** What the selected backup holds, and the ways on from it. */
final class ContentsPane {
    private record Opened(Show.Result backup, List<ContentRow> rows) {}

    private final Workspace workspace;
    private final Query reading;
    private final ContentsTable table = new ContentsTable();
    private final LiveMarks live;
    private final SizeChart chart = new SizeChart();
    private final Node side;
    private final VBox view = Ui.grow(Ui.stack());

    ContentsPane(Workspace workspace) {
        this.workspace = workspace;
        reading = workspace.query();
        live = new LiveMarks(workspace, table);
        VBox column = new VBox(14, live.view(), chart.view());
        column.prefWidthProperty().bind(view.widthProperty().multiply(0.29));
        column.setMinWidth(Region.USE_PREF_SIZE);
        view.setMinSize(0, 0);
        side = column;
    }

    Node view() {
        return view;
    }

    void focusSearch() {
        table.search().requestFocus();
    }

    /** Asks the chosen server again which tables it has. */
    void compare() {
        live.read();
    }

    void clear() {
        reading.drop();
        view.getChildren()
                .setAll(Ui.empty(Feather.ARCHIVE, "No backup is selected", "Select one above to see its tables."));
    }

    void close() {
        reading.drop();
        live.close();
    }

    void show(String repository, BackupSummary backup, List<BackupSummary> series) {
        reading.drop();
        if (!BackupState.isComplete(backup)) {
            view.getChildren()
                    .setAll(Ui.empty(
                            Feather.ALERT_TRIANGLE,
                            "%s is %s".formatted(backup.name(), backup.state()),
                            OptionWords.in(Objects.requireNonNullElse(
                                    backup.problem(), "Only a complete backup can be restored."))));
            return;
        }
        chart.show(series);
        Banner damage = new Banner("damage");
        if (backup.problem() != null) {
            damage.show(Tone.BAD, "Do not rely on this backup. " + backup.problem(), "");
        }
        view.getChildren().setAll(heading(repository, backup), damage, reading.waiting("Reading its contents…"));
        Consumer<Node> fill = content -> view.getChildren().set(2, Ui.grow(content));
        reading.ask(
                job -> open(workspace.connections().repository(repository), backup, job),
                opened -> fill.accept(present(repository, opened)),
                failure -> fill.accept(Ui.stack(Trouble.of(
                        workspace,
                        failure,
                        Parties.ofRepository(repository),
                        () -> show(repository, backup, series)))));
    }

    private static Opened open(Connection repository, BackupSummary backup, Job job) {
        RepositorySettings settings =
                backup.encrypted() ? repository.repositoryForBrowsing(job) : repository.repositoryForListing(job);
        Show.Result found = Show.run(new Show.Options(settings, backup.name(), Optional.empty()), job);
        if (!found.opened()) {
            throw Failure.usage(
                    backup.name() + " is encrypted.",
                    "It opens with %s, which holds the private key.".formatted(Option.IDENTITY));
        }
        return new Opened(found, ContentRow.of(found));
    }

    private Node heading(String repository, BackupSummary backup) {
        Button prove = Ui.button(
                "prove",
                Feather.SHIELD,
                "_Prove",
                () -> ProgressPage.start(
                        workspace,
                        Checks.drill(
                                repository,
                                backup.name(),
                                workspace.connections().assertionsOf(repository, backup.series()))));
        prove.setDisable(backup.kind() == Manifest.Kind.STREAM);
        return Ui.row(
                Ui.styled(new Label(backup.name()), Styles.TITLE_4),
                Ui.styled(new Label(BackupState.traits(backup)), Styles.TEXT_MUTED),
                Ui.spacer(),
                Ui.explained(
                        "Read every object, and check its checksum",
                        Ui.button(
                                "verify",
                                Feather.CHECK_SQUARE,
                                "_Verify",
                                () -> ProgressPage.start(workspace, Checks.verification(repository, backup.name())))),
                Ui.explained("Restore it on a private server, as a test", prove));
    }

    private Node present(String repository, Opened opened) {
        BackupSummary backup = opened.backup().backup();
        return switch (backup.kind()) {
            case LOGICAL -> tables(repository, opened);
            case PHYSICAL ->
                Ui.empty(
                        Feather.HARD_DRIVE,
                        "A whole server's files",
                        "This backup holds %s. It becomes a data directory to start a server on."
                                .formatted(Units.count(opened.backup().files().size(), "file")),
                        Ui.primary(
                                "restore",
                                "_Restore to a data directory…",
                                () -> go(new DatadirForm(workspace, MomentField.of(repository, backup)))));
            case STREAM ->
                Ui.empty(
                        Feather.FILE,
                        "A stream of bytes",
                        "It came from another program. `lifeboat get` gives it back as it was.");
        };
    }

    private Node tables(String repository, Opened opened) {
        BackupSummary backup = opened.backup().backup();
        Consumer<ObjectName> look = name -> go(new TablePage(workspace, repository, backup, name));
        table.show(opened.rows(), look);
        live.count();
        Button inside = Ui.button(
                "look",
                Feather.EYE,
                "_Look inside",
                () -> table.current().getValue().ifPresent(look));
        inside.disableProperty().bind(table.current().map(Optional::isEmpty));
        Button export = Ui.button(
                "export",
                Feather.DOWNLOAD,
                "_Export…",
                () -> go(new ExportPage(
                        workspace, repository, backup.name(), table.choice().get())));
        Button restore = Ui.primary(
                "restore",
                "_Restore…",
                () -> go(new TargetForm(
                        workspace,
                        MomentField.of(repository, backup),
                        table.choice().get())));
        List.of(export, restore)
                .forEach(button -> button.disableProperty().bind(table.choice().map(Choice::isEmpty)));
        Label ticked = Ui.withId("ticked", new Label());
        ticked.textProperty()
                .bind(table.choice()
                        .map(choice -> choice.isEmpty() ? "Tick what you need back." : "Ticked: " + choice.summary()));
        HBox footer = Ui.row(ticked, Ui.spacer(), inside, export, restore);
        List<String> leftOut =
                opened.backup().leftOut().stream().map(Words::omission).toList();
        if (!leftOut.isEmpty()) {
            footer.getChildren()
                    .add(
                            1,
                            Ui.explained(
                                    OptionWords.in(Words.bullets(leftOut, 10)),
                                    Tone.CAUTION.pill(leftOut.size() + " left out or inexact")));
        }
        return Ui.stack(Ui.grow(new HBox(2 * Ui.GAP, table.view(), side)), footer);
    }

    private void go(Page page) {
        workspace.navigator().open(page);
    }
}
