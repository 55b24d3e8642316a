package dev.lifeboat.gui;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import atlantafx.base.theme.Styles;
import dev.lifeboat.gui.backups.BackupsPage;
import dev.lifeboat.gui.common.Background;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.ConnectionsPage;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.restore.DumpForm;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javafx.application.Application;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.stage.Stage;

/** The app's one window: a bar of sections above the current page. */
public final class MainWindow {
    private static final int WIDTH = 1024;
    private static final int HEIGHT = 700;

    private final Stage stage;
    private final Workspace workspace;
    private final ToggleGroup sections = new ToggleGroup();
    private final BooleanProperty dark = new SimpleBooleanProperty();
    private final HBox sectionBar;

    /** Shows the window. Call it on the UI thread. */
    public MainWindow(Stage stage, Path configFile, Map<String, String> environment) {
        this.stage = stage;
        Background background = new Background();
        workspace = new Workspace(new Navigator(), background, new Connections(configFile, environment, background));
        BackupsPage backups = new BackupsPage(workspace);
        sectionBar = Ui.row(
                section("show-backups", "_Backups", () -> backups),
                section("show-dump", "Dump f_ile", () -> DumpForm.page(workspace)),
                section("show-connections", "Co_nnections", () -> new ConnectionsPage(workspace)));
        sectionBar.disableProperty().bind(workspace.navigator().locked());

        BorderPane root = new BorderPane(workspace.navigator().view());
        Label name = Ui.styled(new Label("Lifeboat"), Styles.TITLE_4, "app-name");
        root.setTop(Ui.styled(Ui.row(name, sectionBar, Ui.spacer(), themeSwitch()), "top-bar"));
        Scene scene = new Scene(root, WIDTH, HEIGHT);
        scene.getStylesheets()
                .add(Objects.requireNonNull(MainWindow.class.getResource("lifeboat.css"))
                        .toExternalForm());
        stage.setScene(scene);
        stage.setTitle("Lifeboat");
        stage.setMinWidth(WIDTH);
        stage.setMinHeight(HEIGHT);
        stage.setOnCloseRequest(request -> {
            request.consume();
            close();
        });
        loadConnections();
        stage.show();
    }

    /** Closes once every job has stopped, since a restore puts the server's settings back as it stops. */
    public void close() {
        workspace.background().stopAll(stage::hide);
    }

    private void loadConnections() {
        workspace.navigator().locked().set(true);
        workspace
                .connections()
                .load(
                        () -> {
                            workspace.navigator().locked().set(false);
                            ((ToggleButton) sections.getToggles().get(0)).fire();
                        },
                        failure -> {
                            Node page = Ui.page(
                                    "The configuration cannot be read",
                                    Ui.stack(new Banner("config-failure").show(failure)),
                                    Ui.primary("reload", "_Try again", this::loadConnections));
                            workspace.navigator().startAt(() -> page);
                        });
    }

    private ToggleButton section(String id, String text, Supplier<Page> page) {
        ToggleButton button = Ui.styled(new ToggleButton(text), "section");
        button.setId(id);
        button.setMnemonicParsing(true);
        button.setToggleGroup(sections);
        button.setOnAction(event -> {
            button.setSelected(true);
            workspace.navigator().startAt(page.get());
        });
        return button;
    }

    private Node themeSwitch() {
        Button button = Ui.styled(Ui.button("theme", "", () -> dark.set(!dark.get())), "section");
        button.textProperty().bind(dark.map(isDark -> isDark ? "Light the_me" : "Dark the_me"));
        dark.subscribe(isDark -> Application.setUserAgentStylesheet(
                (isDark ? new PrimerDark() : new PrimerLight()).getUserAgentStylesheet()));
        return button;
    }
}
