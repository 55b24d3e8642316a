package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.state.Preferences;
import java.util.Locale;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/** The colour that a server has wherever it is named, so that production is not taken for a copy. */
public enum ServerColour {
    RED,
    ORANGE,
    GREEN,
    TEAL,
    BLUE,
    PURPLE;

    /** A band across the page that names the server which is about to change. */
    public static Node band(Workspace workspace, String server) {
        String address = workspace
                .connections()
                .find(Group.SERVERS, server)
                .map(Connection::address)
                .orElse("");
        HBox band = Ui.row(Ui.icon(Feather.SERVER), Ui.heading(server), new Label(address));
        return Ui.withId(
                "server-band",
                Ui.styled(
                        band, "server-band", of(workspace.preferences(), server).styleClass()));
    }

    static ServerColour of(Preferences preferences, String server) {
        return preferences.choice(key(server), ServerColour.class).orElseGet(() -> byName(server));
    }

    /** Red is kept for what sounds like production. */
    static ServerColour byName(String server) {
        return server.toLowerCase(Locale.ROOT).matches("(?!.*(non|pre).?prod).*(prod|live|primary).*")
                ? RED
                : values()[1 + Math.floorMod(server.hashCode(), values().length - 1)];
    }

    void remember(Preferences preferences, String server) {
        preferences.set(key(server), name());
    }

    Node dot() {
        return Ui.styled(new Region(), "server-dot", styleClass());
    }

    private String styleClass() {
        return "server-" + Ui.lower(this);
    }

    private static String key(String server) {
        return "colour." + server;
    }
}
