package dev.lifeboat.gui;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.gui.backups.BackupsPage;
import dev.lifeboat.gui.common.Background;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Section;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.ConnectionsPage;
import dev.lifeboat.gui.connections.WelcomePage;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.history.HistoryPage;
import dev.lifeboat.gui.home.HomePage;
import dev.lifeboat.gui.restore.ImportPage;
import dev.lifeboat.gui.state.JobHistory;
import dev.lifeboat.gui.state.Preferences;
import dev.lifeboat.gui.state.StateFolder;
import dev.lifeboat.gui.timeline.TimelinePage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javafx.scene.Node;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.StackPane;
import javafx.stage.Stage;

/** The app's one window: a bar of sections beside the current page. */
public final class MainWindow {
    private final Stage stage;
    private final StateFolder state;
    private final Workspace workspace;
    private final BorderPane content = new BorderPane();
    private final StackPane root = new StackPane(content);

    /** Shows the window. Call it on the UI thread. */
    public MainWindow(Stage stage, Path configFile, Map<String, String> environment) {
        this.stage = stage;
        state = new StateFolder(environment);
        Background background = new Background();
        Preferences preferences = new Preferences(state);
        workspace = new Workspace(
                new Navigator(this::pageOf),
                background,
                new Connections(configFile, environment, background, preferences),
                preferences,
                new JobHistory(state));
        Appearance appearance = new Appearance(stage, preferences, background, environment);
        content.setLeft(Sidebar.of(workspace.navigator(), appearance));
        content.setCenter(workspace.navigator().view());

        Scene scene = new Scene(root, WindowPlace.LEAST_WIDTH, WindowPlace.LEAST_HEIGHT);
        scene.getStylesheets()
                .add(requireNonNull(MainWindow.class.getResource("lifeboat.css"))
                        .toExternalForm());
        scene.addEventFilter(KeyEvent.KEY_PRESSED, this::shortcut);
        stage.setScene(scene);
        stage.setTitle("Lifeboat");
        stage.getIcons().setAll(Logo.icons());
        stage.setOnCloseRequest(request -> {
            request.consume();
            askToClose();
        });
        WindowPlace.restore(stage, preferences);
        load();
        stage.show();
        Preloader.start();
    }

    /** Closes once every job has stopped, since a restore puts the server's settings back as it stops. */
    public void close() {
        WindowPlace.save(stage, workspace.preferences());
        workspace.background().stopAll(() -> state.afterWrites(stage::hide));
    }

    private void askToClose() {
        if (!workspace.navigator().busy().get()) {
            close();
        } else if (!content.isDisabled()) {
            CloseQuestion.ask(root, content, workspace.navigator().busy(), this::close);
        }
    }

    private Page pageOf(Section section) {
        return switch (section) {
            case HOME -> WelcomePage.or(workspace, HomePage::new);
            case TIMELINE -> WelcomePage.or(workspace, TimelinePage::new);
            case BACKUPS -> WelcomePage.or(workspace, BackupsPage::new);
            case IMPORT -> new ImportPage(workspace);
            case HISTORY -> new HistoryPage(workspace);
            case CONNECTIONS -> new ConnectionsPage(workspace);
        };
    }

    private void shortcut(KeyEvent key) {
        Navigator navigator = workspace.navigator();
        if (navigator.busy().get() || navigator.section().get() == null) {
            return;
        }
        List<Section> sections = List.of(Section.values());
        int number = key.getCode().getCode() - '1';
        if (key.getCode() == KeyCode.F5) {
            navigator.refresh();
        } else if (key.isShortcutDown() && !key.isAltDown() && number >= 0 && number < sections.size()) {
            navigator.show(sections.get(number));
        }
    }

    private void load() {
        Runnable goHome = () -> workspace.navigator().show(Section.HOME);
        workspace.connections().load(() -> workspace.history().load(workspace.background(), goHome), failure -> {
            Button again = Ui.primary("reload", "_Try again", this::load);
            Node why = Ui.stack(new Banner("config-failure").show(failure));
            workspace.navigator().startAt(Page.of(Ui.page("The configuration cannot be read", why, again), again));
        });
    }
}
