package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Ui;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.PasswordField;

/** The fields that pick a saved server, and ask for its password where no source of it is saved. */
public final class ServerChooser {
    private final Workspace workspace;
    private final ComboBox<Connection> server;
    private final PasswordField password = new PasswordField();

    public ServerChooser(Workspace workspace) {
        this.workspace = workspace;
        server = new ComboBox<>(workspace.connections().all(Group.SERVERS));
        server.setId("server");
        server.setPromptText("Choose a server");
        server.setPrefWidth(420);
        password.setId("password");
        server.valueProperty().addListener((property, before, now) -> password.setText(typedFor(now)));
        // With several, a guess could send a restore to the wrong one.
        if (server.getItems().size() == 1) {
            server.getSelectionModel().selectFirst();
        }
    }

    public Node view() {
        Node add = Ui.button(
                "add-server", "_Add a server…", () -> ConnectionPage.add(workspace, Group.SERVERS, this::choose));
        return Ui.stack(
                Form.row("Server", server, "", add),
                Ui.shownWhen(
                        server.valueProperty()
                                .map(chosen -> chosen.password().isEmpty())
                                .orElse(false),
                        Form.row("Password", password, "It is never saved. Leave it empty if ~/.my.cnf has it.")));
    }

    public void focus() {
        (server.getValue() != null && server.getValue().password().isEmpty() ? password : server).requestFocus();
    }

    public Connection chosen() {
        Connection chosen = server.getValue();
        if (chosen == null) {
            throw Failure.usage("No server is chosen.", "Choose one, or add one.");
        }
        if (chosen.password().isPresent()) {
            return chosen;
        }
        Connection withPassword =
                SecretField.typed(password).map(chosen::withPassword).orElse(chosen);
        workspace.connections().remember(withPassword);
        return withPassword;
    }

    private void choose(String name) {
        workspace.connections().find(Group.SERVERS, name).ifPresent(server::setValue);
    }

    private String typedFor(Connection connection) {
        return Optional.ofNullable(connection)
                .flatMap(chosen -> workspace.connections().withTyped(chosen).password())
                .map(secret -> secret instanceof SecretSource.Given given
                        ? given.secret().reveal()
                        : "")
                .orElse("");
    }
}
