package dev.lifeboat.gui.backups;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.operations.ListBackups;
import dev.lifeboat.gui.common.Focus;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** A repository's backups above, and what the selected one holds below. */
public final class BackupsPage implements Page {
    private static final KeyCombination FIND = new KeyCodeCombination(KeyCode.F, KeyCombination.SHORTCUT_DOWN);

    private final Workspace workspace;
    private final Picker repository;
    private final BackupTable backups;
    private final ContentsPane contents;
    private final Query listing;
    private final Node browser;
    private final BorderPane view;

    public BackupsPage(Workspace workspace) {
        this(workspace, "");
    }

    /** Starts with the list filtered by {@code wanted}. */
    public BackupsPage(Workspace workspace, String wanted) {
        this.workspace = workspace;
        listing = workspace.query();
        backups = new BackupTable(wanted);
        contents = new ContentsPane(workspace);
        repository = Picker.ofRepositories(workspace, this::refresh);
        backups.selected().addListener((property, before, now) -> {
            if (now == null) {
                contents.clear();
            } else {
                contents.show(repository.require(), now, backups.seriesOf(now));
            }
        });
        view = Ui.page(
                Ui.header(
                        "Backups",
                        backups.filter(),
                        repository.control(),
                        backUpButton("back-up"),
                        Ui.refresh(this::refresh)),
                Ui.stack());
        VBox.setVgrow(backups.view(), Priority.NEVER);
        backups.view().minHeightProperty().bind(view.heightProperty().multiply(0.268));
        browser = new VBox(14, backups.view(), contents.view());
        view.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (FIND.match(key)) {
                contents.focusSearch();
            }
        });
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return repository.control();
    }

    @Override
    public void refresh() {
        String name = repository.require();
        view.setCenter(listing.waiting("Reading the list of backups…"));
        listing.ask(
                job -> ListBackups.run(
                        new ListBackups.Options(
                                workspace.connections().repository(name).repositoryForListing(job), Optional.empty()),
                        job),
                found -> {
                    view.setCenter(found.isEmpty() ? nothingIn(name) : browser);
                    backups.show(found);
                    contents.compare();
                    Focus.offer(backups.view());
                },
                failure -> view.setCenter(
                        Ui.stack(Trouble.of(workspace, failure, Parties.ofRepository(name), this::refresh))));
    }

    @Override
    public void closed() {
        listing.drop();
        contents.close();
    }

    private Node nothingIn(String name) {
        return Ui.empty(
                Feather.INBOX,
                "No backups here yet",
                "There are none in %s. If you expected some, check the location under Connections."
                        .formatted(workspace.connections().repository(name).address()),
                Ui.styled(backUpButton("back-up-first"), Styles.ACCENT));
    }

    private Button backUpButton(String id) {
        return Ui.button(
                id,
                Feather.SAVE,
                "Back up now…",
                () -> workspace.navigator().open(new BackUpPage(workspace, repository.require())));
    }
}
