package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.server.Tls;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Ui;
import java.nio.file.Path;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.ChoiceBox;
import javafx.scene.control.TextField;

final class ServerFields implements ConnectionFields {
    private static final int HIGHEST_PORT = 65_535;

    private final Settings original;
    private final TextField host = Ui.field("host", "localhost");
    private final TextField port = Ui.field("port", "3306");
    private final TextField socket = Ui.field("socket", "Only for a server on this machine");
    private final TextField user = Ui.field("user", "");
    private final SecretField password;
    private final ChoiceBox<Tls.Mode> tls = new ChoiceBox<>(FXCollections.observableArrayList(Tls.Mode.values()));
    private final TextField authority = Ui.field("ssl-ca", "Certificates to trust, in PEM");

    ServerFields(Settings original) {
        this.original = original;
        password = new SecretField("secret", original.get(Setting.PASSWORD));
        host.setText(original.get(Setting.HOST).orElse(""));
        port.setText(original.get(Setting.PORT).map(String::valueOf).orElse(""));
        socket.setText(original.get(Setting.SOCKET).map(Path::toString).orElse(""));
        user.setText(original.get(Setting.USER).orElse(""));
        tls.setValue(original.get(Setting.SSL_MODE).orElse(Tls.Mode.PREFERRED));
        authority.setText(original.get(Setting.SSL_CA).map(Path::toString).orElse(""));
    }

    @Override
    public Node view() {
        return Ui.stack(
                Form.row("Host", host, ""),
                Form.row("Port", port, ""),
                Form.row("User", user, ""),
                password.row("Password"),
                Form.row(
                        "TLS",
                        tls,
                        "",
                        Ui.grow(Ui.named("Certificates to trust", authority)),
                        Form.chooseFile(authority)),
                Form.row("Socket", socket, ""));
    }

    @Override
    public Node first() {
        return host;
    }

    @Override
    public Settings settings() {
        // Left unset, the mode still follows the user's option files.
        boolean tlsUntouched = tls.getValue() == Tls.Mode.PREFERRED
                && original.get(Setting.SSL_MODE).isEmpty();
        return original.with(Setting.HOST, Form.typed(host).orElse(null))
                .with(Setting.PORT, Form.typed(port).map(ServerFields::port).orElse(null))
                .with(Setting.SOCKET, Form.path(socket).orElse(null))
                .with(Setting.USER, Form.typed(user).orElse(null))
                .with(Setting.PASSWORD, password.value().orElse(null))
                .with(Setting.SSL_MODE, tlsUntouched ? null : tls.getValue())
                .with(Setting.SSL_CA, Form.path(authority).orElse(null));
    }

    private static int port(String text) {
        int number = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
        if (number < 1 || number > HIGHEST_PORT) {
            throw Failure.usage("'%s' is not a port.".formatted(text), "Give a number from 1 to 65535.");
        }
        return number;
    }
}
