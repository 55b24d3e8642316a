package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import java.util.function.Function;
import javafx.scene.Node;
import org.kordamp.ikonli.feather.Feather;

/** What stands in for the pages about backups until there is a repository. */
public final class WelcomePage {
    private WelcomePage() {}

    public static Page or(Workspace workspace, Function<Workspace, Page> page) {
        if (!workspace.connections().names(Group.REPOSITORIES).isEmpty()) {
            return page.apply(workspace);
        }
        Navigator navigator = workspace.navigator();
        Node add = Ui.primary(
                "add-repository",
                "_Add a repository…",
                () -> ConnectionPage.add(
                        workspace,
                        Group.REPOSITORIES,
                        name -> navigator.show(navigator.section().get())));
        return Page.of(
                Ui.empty(
                        Feather.LIFE_BUOY,
                        "Where are your backups?",
                        "Tell Lifeboat the folder or bucket that your backup job writes to. It then shows whether you are safe, "
                                + "what has happened to your data, and the way back.",
                        add),
                add);
    }
}
