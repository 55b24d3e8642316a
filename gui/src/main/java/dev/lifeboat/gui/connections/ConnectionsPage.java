package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.TableView;

/** Lists the saved repositories and servers. */
public final class ConnectionsPage implements Page {
    private final Workspace workspace;
    private final Banner banner = new Banner("connections-result");
    private final Node view;

    public ConnectionsPage(Workspace workspace) {
        this.workspace = workspace;
        view = Ui.page(
                "Connections",
                Ui.stack(
                        section(
                                Group.REPOSITORIES,
                                "Repositories",
                                "repository",
                                "A repository is where backups are kept."),
                        section(Group.SERVERS, "Servers", "server", "Add the server that you want to restore to."),
                        banner),
                Ui.muted("Saved in %s, which the command line reads too. Passwords are never saved."
                        .formatted(workspace.connections().file())));
    }

    @Override
    public Node view() {
        return view;
    }

    private Node section(Group group, String title, String noun, String whenEmpty) {
        TableView<Connection> table =
                Ui.table(noun + "-list", title, workspace.connections().all(group));
        Ui.column(table, "Name", 200, Connection::name).setSortable(false);
        Ui.column(table, "Address", 600, Connection::address).setSortable(false);
        table.setPlaceholder(Ui.muted(whenEmpty));
        ReadOnlyObjectProperty<Connection> chosen = table.getSelectionModel().selectedItemProperty();
        Button edit = Ui.button("edit-" + noun, "Change…", () -> ConnectionPage.edit(workspace, chosen.get()));
        Button forget = Ui.button("forget-" + noun, "Forget", () -> forget(chosen.get()));
        edit.disableProperty().bind(chosen.isNull());
        forget.disableProperty().bind(chosen.isNull());
        Button add =
                Ui.button("add-" + noun, "Add a " + noun + "…", () -> ConnectionPage.add(workspace, group, name -> {}));
        return Ui.grow(Ui.stack(Ui.row(Ui.heading(title), Ui.spacer(), add, edit, forget), Ui.grow(table)));
    }

    private void forget(Connection connection) {
        String outcome = "It was %s. Nothing there has changed.".formatted(connection.address());
        workspace
                .connections()
                .remove(
                        connection,
                        () -> banner.show(Banner.Tone.INFO, "Forgot " + connection.name() + ".", outcome),
                        banner::show);
    }
}
