package dev.lifeboat.gui.backups;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.server.Connector;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Trouble;
import dev.lifeboat.gui.connections.Workspace;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.layout.VBox;

/** Chooses the server that a backup is held against, and says which of the backup's tables it lacks. */
final class LiveMarks {
    private final Workspace workspace;
    private final ContentsTable table;
    private final Picker server;
    private final Query listing;
    private final VBox status = Ui.withId("lacking", new VBox());
    private final CheckBox onlyMissing = Ui.withId("only-missing", new CheckBox());
    private boolean known;

    LiveMarks(Workspace workspace, ContentsTable table) {
        this.workspace = workspace;
        this.table = table;
        listing = workspace.query();
        server = Picker.ofServers(workspace, this::read);
        server.control().setMaxWidth(Double.MAX_VALUE);
        onlyMissing.selectedProperty().addListener((property, before, now) -> table.showOnlyMissing(now));
    }

    Node view() {
        return new VBox(6, Ui.heading("Compare with"), server.control(), status);
    }

    void read() {
        known = false;
        onlyMissing.setSelected(false);
        table.mark(Optional.empty());
        say(server.chosen().isPresent() ? "Looking…" : "Choose a server to see which of these tables it lacks.");
        server.chosen()
                .ifPresent(name -> listing.ask(
                        job -> workspace.connections().server(name).tables(job),
                        live -> {
                            known = true;
                            table.mark(Optional.of(live.tables()));
                            count();
                        },
                        failure -> status.getChildren()
                                .setAll(Ui.button(
                                        "sign-in",
                                        Connector.isLoginRefused(failure) ? "Sign in…" : "No answer. See why…",
                                        () -> explain(name, failure)))));
    }

    /** Call it when the table shows another backup. */
    void count() {
        if (known) {
            long missing = table.missing();
            onlyMissing.setText("Only the missing (%s)".formatted(Words.number(missing)));
            status.getChildren().setAll(missing == 0 ? Ui.muted("It has all these tables.") : onlyMissing);
            onlyMissing.setSelected(onlyMissing.isSelected() && missing > 0);
        }
    }

    void close() {
        listing.drop();
    }

    private void say(String text) {
        status.getChildren().setAll(Ui.muted(text));
    }

    private void explain(String name, Failure failure) {
        Node trouble = Trouble.of(workspace, failure, Parties.ofServer(name), () -> {
            workspace.navigator().back();
            read();
        });
        Button back = workspace.back();
        workspace.navigator().open(Page.of(Ui.page("Connect to " + name, Ui.stack(trouble), back), back));
    }
}
