package dev.lifeboat.gui.connections;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Ui;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Chooses a saved server or repository. The next page starts with the same one. */
public final class Picker {
    private final Workspace workspace;
    private final Group group;
    private final ComboBox<String> box;

    private Picker(Workspace workspace, Group group, String noun, Runnable changed) {
        this.workspace = workspace;
        this.group = group;
        Connections connections = workspace.connections();
        box = Ui.choice(noun, "The " + noun, connections.choices(group));
        box.setPromptText("Choose a " + noun);
        box.setPrefWidth(220);
        box.setCellFactory(list -> new NameCell());
        box.setButtonCell(new NameCell());
        box.setValue(connections.chosen(group).orElse(null));
        box.valueProperty().addListener((property, before, now) -> {
            share();
            changed.run();
        });
        // A later page may have chosen or added another.
        box.sceneProperty().addListener((property, before, scene) -> {
            if (scene != null) {
                connections.choices(group).stream()
                        .filter(name -> !box.getItems().contains(name))
                        .forEach(box.getItems()::add);
                share();
            }
        });
    }

    public static Picker ofServers(Workspace workspace, Runnable changed) {
        return new Picker(workspace, Group.SERVERS, "server", changed);
    }

    /** There must be one. */
    public static Picker ofRepositories(Workspace workspace, Runnable changed) {
        return new Picker(workspace, Group.REPOSITORIES, "repository", changed);
    }

    public ComboBox<String> control() {
        return box;
    }

    /** As a row of a form, with the way to add a server. */
    public Node row() {
        Label address = Ui.styled(new Label(), Styles.TEXT_MUTED);
        address.textProperty()
                .bind(box.valueProperty()
                        .map(name -> workspace
                                .connections()
                                .find(group, name)
                                .map(Connection::address)
                                .orElse("")));
        box.setMinWidth(Region.USE_PREF_SIZE);
        Node add = Ui.button("add-server", Feather.PLUS, "_Add a server…", this::add);
        return Form.row("Server", box, "", address, Ui.spacer(), add);
    }

    /** Opens the form for a new one, and then chooses that. */
    public void add() {
        ConnectionPage.add(workspace, group, box::setValue);
    }

    public Optional<String> chosen() {
        return Optional.ofNullable(box.getValue());
    }

    public String require() {
        return chosen().orElseThrow(() ->
                Failure.refused(Failure.Subject.SERVER, "No server is chosen.", "Choose one, or add one."));
    }

    private void share() {
        chosen().ifPresent(name -> workspace.connections().choose(group, name));
    }

    private final class NameCell extends ListCell<String> {
        @Override
        protected void updateItem(@Nullable String name, boolean empty) {
            super.updateItem(name, empty);
            setText(name == null ? box.getPromptText() : name);
            setGraphicTextGap(8);
            if (name == null) {
                setGraphic(null);
            } else {
                setGraphic(
                        group == Group.SERVERS
                                ? ServerColour.of(workspace.preferences(), name).dot()
                                : Ui.icon(Feather.HARD_DRIVE));
            }
        }
    }
}
