package dev.lifeboat.gui.backups;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.ListBackups;
import dev.lifeboat.core.operations.Verify;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.ConnectionPage;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.progress.ProgressPage;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The first page: a repository's backups above, and what the selected one holds below. */
public final class BackupsPage implements Page {
    private static final KeyCombination FIND = new KeyCodeCombination(KeyCode.F, KeyCombination.SHORTCUT_DOWN);

    private final Workspace workspace;
    private final ComboBox<Connection> repositories = Ui.named("Repository", new ComboBox<>());
    private final BackupTable backups = new BackupTable();
    private final SizeChart chart = new SizeChart();
    private final ContentsPane contents;
    private final Query listing;
    private final Node toolbar;
    private final Node browser;
    private final BorderPane view = Ui.styled(new BorderPane(), "page");
    private String wanted = "";
    private boolean stale = true;

    public BackupsPage(Workspace workspace) {
        this.workspace = workspace;
        listing = new Query(workspace.background());
        contents = new ContentsPane(workspace);
        repositories.setId("repository");
        repositories.setPrefWidth(400);
        repositories.valueProperty().addListener((property, before, now) -> list());
        backups.selected().addListener((property, before, now) -> select(Optional.ofNullable(now)));

        Button verify = Ui.button("verify", "_Verify", this::verify);
        verify.disableProperty()
                .bind(backups.selected()
                        .map(backup -> !BackupTable.isComplete(backup))
                        .orElse(true));
        toolbar = Ui.styled(
                Ui.row(
                        repositories,
                        backups.filter(),
                        Ui.spacer(),
                        Ui.button("refresh", "Re_fresh", this::list),
                        verify,
                        Ui.button("back-up", "Back _up now…", this::backUp)),
                "page-title");
        HBox overview = new HBox(2 * Ui.GAP, Ui.grow(backups.view()), chart.view());
        overview.setMinHeight(6 * Ui.ROW_HEIGHT + 8);
        overview.prefHeightProperty().bind(view.heightProperty().multiply(0.28));
        browser = new VBox(14, overview, Ui.grow(contents.view()));
        view.addEventFilter(KeyEvent.KEY_PRESSED, this::shortcut);
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public void shown() {
        List<Connection> saved = workspace.connections().all(Group.REPOSITORIES).stream()
                .map(workspace.connections()::withTyped)
                .toList();
        if (saved.isEmpty()) {
            view.setTop(null);
            view.setCenter(welcome());
        } else if (stale || !saved.equals(repositories.getItems())) {
            String name = wanted;
            view.setTop(toolbar);
            repositories.setValue(null);
            repositories.getItems().setAll(saved);
            repositories.setValue(saved.stream()
                    .filter(repository -> repository.name().equals(name))
                    .findFirst()
                    .orElse(saved.get(0)));
        }
    }

    private Node welcome() {
        return Ui.empty(
                "Where are your backups?",
                "Tell Lifeboat the folder or bucket that your backup job writes to. Then tick the table that you need, "
                        + "and it comes back beside the live data, under a new name.",
                Ui.primary(
                        "add-repository",
                        "_Add a repository…",
                        () -> ConnectionPage.add(workspace, Group.REPOSITORIES, name -> wanted = name)));
    }

    private void list() {
        Connection repository = repositories.getValue();
        backups.show(List.of());
        if (repository == null) {
            return;
        }
        wanted = repository.name();
        stale = false;
        view.setCenter(Ui.empty("Reading the list of backups…", repository.address()));
        listing.ask(
                job -> ListBackups.run(
                        new ListBackups.Options(repository.repositoryForBrowsing(job), Optional.empty()), job),
                found -> {
                    view.setCenter(found.isEmpty() ? nothingIn(repository) : browser);
                    backups.show(found);
                },
                failure -> view.setCenter(Ui.stack(
                        new Banner("listing-failure").show(failure),
                        Ui.row(Ui.button("list-again", "_Try again", this::list), settingsOf(repository)))));
    }

    private Node nothingIn(Connection repository) {
        return Ui.empty(
                "No backups here yet",
                "There are none in %s. If you expected some, check the location.".formatted(repository.address()),
                settingsOf(repository));
    }

    private Button settingsOf(Connection repository) {
        return Ui.button("edit-repository", "Repository _settings…", () -> ConnectionPage.edit(workspace, repository));
    }

    private void select(Optional<BackupSummary> backup) {
        chart.show(backups.matching().stream()
                .filter(BackupTable::isComplete)
                .filter(other -> backup.map(BackupSummary::series).equals(Optional.of(other.series())))
                .toList());
        backup.ifPresentOrElse(chosen -> contents.show(repositories.getValue(), chosen), contents::clear);
    }

    private void shortcut(KeyEvent key) {
        if (FIND.match(key)) {
            contents.focusSearch();
        } else if (key.getCode() == KeyCode.F5) {
            list();
        }
    }

    private void backUp() {
        stale = true;
        workspace.navigator().open(new BackUpPage(workspace, repositories.getValue()));
    }

    private void verify() {
        String name = backups.selected().get().name();
        Connection repository = contents.unlocked(repositories.getValue());
        ProgressPage.start(workspace, Activity.of("Verification of " + name, job -> verify(repository, name, job)));
    }

    private static Outcome verify(Connection repository, String name, Job job) {
        Verify.Result result = Verify.run(new Verify.Options(repository.repository(job), name, Optional.empty()), job);
        result.damage().stream().skip(1).forEach(job::warn);
        result.verdict().ifPresent(damage -> {
            throw damage;
        });
        Outcome whole = new Outcome(
                "%s is whole.".formatted(name),
                "All of its %s (%s) match their checksums."
                        .formatted(Units.count(result.objects(), "object"), Units.size(result.storedBytes())));
        return result.decoded() ? whole : whole.and("It was not decrypted. Unlock it first to check that too.");
    }
}
