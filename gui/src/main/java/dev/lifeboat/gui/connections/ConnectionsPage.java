package dev.lifeboat.gui.connections;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import java.util.function.Consumer;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.TableView;
import org.kordamp.ikonli.feather.Feather;

/** Lists the saved repositories and servers. */
public final class ConnectionsPage implements Page {
    private final Workspace workspace;
    private final Banner banner = new Banner("connections-result");
    private final TableView<Connection> repositories =
            Tables.of("repository-list", "Repositories", FXCollections.observableArrayList());
    private final TableView<Connection> servers =
            Tables.of("server-list", "Servers", FXCollections.observableArrayList());
    private final Node view;

    public ConnectionsPage(Workspace workspace) {
        this.workspace = workspace;
        view = Ui.page(
                "Connections",
                Ui.stack(
                        section(
                                Group.REPOSITORIES,
                                repositories,
                                "repository",
                                "Add the folder or bucket where your backups are kept."),
                        section(Group.SERVERS, servers, "server", "Add the server that you want to restore to."),
                        banner),
                Ui.muted("Saved in %s, which the command line reads too. Passwords are never saved."
                        .formatted(workspace.connections().file())));
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return repositories;
    }

    @Override
    public void refresh() {
        Connections all = workspace.connections();
        repositories
                .getItems()
                .setAll(all.names(Group.REPOSITORIES).stream()
                        .map(all::repository)
                        .toList());
        servers.getItems()
                .setAll(all.names(Group.SERVERS).stream().map(all::server).toList());
        servers.refresh();
    }

    private Node section(Group group, TableView<Connection> table, String noun, String whenEmpty) {
        Tables.drawn(table, "Name", 220, (cell, connection) -> {
            cell.setText(connection.name());
            cell.setGraphic(
                    group == Group.SERVERS
                            ? ServerColour.of(workspace.preferences(), connection.name())
                                    .dot()
                            : Ui.icon(Feather.HARD_DRIVE));
        });
        Tables.column(table, "Address", 560, Connection::address);
        table.setPlaceholder(Ui.muted(whenEmpty));
        Consumer<Connection> change =
                connection -> ConnectionPage.edit(workspace, group, connection.name(), this::refresh);
        Tables.onOpen(table, change);
        ReadOnlyObjectProperty<Connection> chosen = table.getSelectionModel().selectedItemProperty();
        Button edit = Ui.button("edit-" + noun, Feather.EDIT_2, "Change…", () -> change.accept(chosen.get()));
        Button forget = Ui.button("forget-" + noun, Feather.X, "Forget…", () -> askToForget(chosen.get(), table));
        edit.disableProperty().bind(chosen.isNull());
        forget.disableProperty().bind(chosen.isNull());
        Button add = Ui.button(
                "add-" + noun,
                Feather.PLUS,
                "Add a " + noun + "…",
                () -> ConnectionPage.add(workspace, group, name -> refresh()));
        return Ui.grow(Ui.stack(Ui.row(Ui.heading(table.getAccessibleText()), Ui.spacer(), add, edit, forget), table));
    }

    private void askToForget(Connection connection, Node table) {
        Button keep = Ui.button("keep", "Keep it", () -> {
            table.requestFocus();
            banner.clear();
        });
        Button forget =
                Ui.styled(Ui.button("really-forget", "Forget it", () -> forget(connection, table)), Styles.DANGER);
        banner.show(
                Tone.CAUTION,
                "Forget %s?".formatted(connection.name()),
                "Its entry leaves the configuration file, so a script or a cron job that names it will fail.",
                Ui.row(keep, forget));
        keep.requestFocus();
    }

    private void forget(Connection connection, Node table) {
        table.requestFocus();
        workspace
                .connections()
                .remove(
                        connection,
                        () -> {
                            refresh();
                            banner.show(
                                    Tone.INFO,
                                    "Forgot " + connection.name() + ".",
                                    "It was %s. Nothing there has changed.".formatted(connection.address()));
                        },
                        banner::show);
    }
}
