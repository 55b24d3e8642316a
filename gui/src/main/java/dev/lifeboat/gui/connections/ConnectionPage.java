package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import java.util.List;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.ListCell;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Adds, changes and tests one repository or server. */
public final class ConnectionPage implements Page {
    private final Workspace workspace;
    private final Connection original;
    private final Consumer<String> saved;
    private final ConnectionFields fields;
    private final TextField name = Ui.field("name", "");
    private final Banner banner = new Banner("connection-result");
    private final ComboBox<ServerColour> colour = Ui.choice("colour", "Colour", List.of(ServerColour.values()));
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
        VBox form = Ui.stack(Form.row("Name", name, "Yours to choose, such as production."), fields.view());
        if (original.group() == Group.SERVERS) {
            form.getChildren().add(colourRow());
        }
        view = Ui.formPage(
                (isNew() ? "Add a " : "Change the ") + original.noun(),
                Ui.stack(Ui.scrolling(form), banner),
                Ui.back("Cancel", workspace.navigator()::back),
                Ui.spacer(),
                Ui.button("test", "_Test", () -> banner.guard(this::test)),
                Ui.primary("save", "_Save", () -> banner.guard(this::save)));
    }

    /** Once the page has closed, {@code saved} is given the new entry's name. */
    public static void add(Workspace workspace, Group group, Consumer<String> saved) {
        Connection blank = workspace.connections().describe(group, "", Settings.NONE);
        workspace.navigator().open(new ConnectionPage(workspace, blank, saved));
    }

    public static void edit(Workspace workspace, Group group, String name, Runnable saved) {
        workspace
                .connections()
                .find(group, name)
                .ifPresent(current ->
                        workspace.navigator().open(new ConnectionPage(workspace, current, same -> saved.run())));
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return isNew() ? name : fields.first();
    }

    @Override
    public void closed() {
        test.drop();
    }

    /** It follows the name until the user chooses one. */
    private Node colourRow() {
        colour.setValue(ServerColour.of(workspace.preferences(), original.name()));
        colour.setCellFactory(list -> new ColourCell());
        colour.setButtonCell(new ColourCell());
        name.textProperty().addListener((property, before, now) -> {
            if (colour.getValue() == ServerColour.byName(before)) {
                colour.setValue(ServerColour.byName(now));
            }
        });
        return Form.row("Colour", colour, "Marks this server wherever it is about to change.");
    }

    private static final class ColourCell extends ListCell<ServerColour> {
        @Override
        protected void updateItem(@Nullable ServerColour item, boolean empty) {
            super.updateItem(item, empty);
            setText(item == null ? "" : Ui.lower(item));
            setGraphic(item == null ? null : item.dot());
            setGraphicTextGap(8);
        }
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
        banner.show(Tone.INFO, "Connecting…", "");
        test.ask(candidate::test, found -> banner.show(Tone.GOOD, "It works.", found), banner::show);
    }

    private void save() {
        Connection connection = typed();
        if (isNew() && workspace.connections().names(connection.group()).contains(connection.name())) {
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
                            if (connection.group() == Group.SERVERS) {
                                colour.getValue().remember(workspace.preferences(), connection.name());
                            }
                            if (view.getScene() != null) {
                                workspace.navigator().back();
                                saved.accept(connection.name());
                            }
                        },
                        failure -> {
                            view.setDisable(false);
                            focus().requestFocus();
                            banner.show(failure);
                        });
    }
}
