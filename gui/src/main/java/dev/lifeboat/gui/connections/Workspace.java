package dev.lifeboat.gui.connections;

import dev.lifeboat.gui.common.Background;
import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.state.JobHistory;
import dev.lifeboat.gui.state.Preferences;
import javafx.scene.control.Button;

/** What the window gives to every page. */
public record Workspace(
        Navigator navigator,
        Background background,
        Connections connections,
        Preferences preferences,
        JobHistory history) {
    public Query query() {
        return new Query(background);
    }

    /** The button that leaves the page. */
    public Button back() {
        return Ui.back("Back", navigator::back);
    }
}
