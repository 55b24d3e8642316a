package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Ui;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.TextField;

/** Adds, changes and tests one repository or server. */
public final class ConnectionPage implements Page {
    private final Workspace workspace;
    private final Connection original;
    private final Consumer<String> saved;
    private final ConnectionFields fields;
    private final TextField name = Ui.field("name", "");
    private final Banner banner = new Banner("connection-result");
    private final Query test;
    private final Node view;

    private ConnectionPage(Workspace workspace, Connection original, Consumer<String> saved) {
        this.workspace = workspace;
        this.original = original;
        this.saved = saved;
        test = new Query(workspace.background());
        fields = original.group() == Group.SERVERS
                ? new ServerFields(original.settings())
                : new RepositoryFields(original.settings());
        name.setText(original.name());
        // Profiles refer to it by this name.
        name.setDisable(!isNew());
        view = Ui.page(
                (isNew() ? "Add a " : "Change the ") + original.noun(),
                Ui.stack(
                        Ui.grow(Ui.scrolling(Ui.stack(
                                Form.row("Name", name, "Yours to choose, such as production."), fields.view()))),
                        banner),
                Ui.back("Cancel", workspace.navigator()::back),
                Ui.spacer(),
                Ui.button("test", "_Test", () -> banner.guard(this::test)),
                Ui.primary("save", "_Save", () -> banner.guard(this::save)));
    }

    /** {@code saved} is given the new entry's name. */
    public static void add(Workspace workspace, Group group, Consumer<String> saved) {
        Connection blank = workspace.connections().describe(group, "", Settings.NONE);
        workspace.navigator().open(new ConnectionPage(workspace, blank, saved));
    }

    public static void edit(Workspace workspace, Connection connection) {
        Connection current = workspace.connections().withTyped(connection);
        workspace.navigator().open(new ConnectionPage(workspace, current, name -> {}));
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public void shown() {
        name.requestFocus();
    }

    @Override
    public void hidden() {
        test.drop();
    }

    private boolean isNew() {
        return original.name().isEmpty();
    }

    private Connection typed() {
        return workspace
                .connections()
                .describe(original.group(), isNew() ? name.getText().strip() : original.name(), fields.settings());
    }

    private void test() {
        Connection candidate = typed();
        banner.show(Banner.Tone.INFO, "Connecting…", "");
        test.ask(candidate::test, found -> banner.show(Banner.Tone.GOOD, "It works.", found), banner::show);
    }

    private void save() {
        Connection connection = typed();
        if (isNew()
                && workspace
                        .connections()
                        .find(connection.group(), connection.name())
                        .isPresent()) {
            throw Failure.usage(
                    "There already is a %s named %s.".formatted(connection.noun(), connection.name()),
                    "Choose another name.");
        }
        view.setDisable(true);
        workspace
                .connections()
                .save(
                        connection,
                        () -> {
                            saved.accept(connection.name());
                            if (view.getScene() != null) {
                                workspace.navigator().back();
                            }
                        },
                        failure -> {
                            view.setDisable(false);
                            banner.show(failure);
                        });
    }
}
