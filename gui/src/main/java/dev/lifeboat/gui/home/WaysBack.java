package dev.lifeboat.gui.home;

import atlantafx.base.theme.Styles;
import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Section;
import dev.lifeboat.gui.common.Ui;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The three things that people come for, for someone who has never seen the app and is in a hurry. */
final class WaysBack {
    private WaysBack() {}

    static HBox of(Navigator navigator) {
        return new HBox(
                14,
                way(
                        "accident",
                        Feather.ROTATE_CCW,
                        "Undo an accident",
                        "A bad UPDATE, a DELETE or a DROP",
                        Section.TIMELINE,
                        navigator),
                way(
                        "get-table",
                        Feather.ARCHIVE,
                        "Get a table back",
                        "Look inside a backup, and restore",
                        Section.BACKUPS,
                        navigator),
                way(
                        "load-file",
                        Feather.UPLOAD,
                        "Load a file",
                        "Another program's dump, or CSV",
                        Section.IMPORT,
                        navigator));
    }

    private static Node way(
            String id, Feather icon, String title, String explanation, Section section, Navigator navigator) {
        Button button = Ui.grow(Ui.styled(Ui.named(title, Ui.button(id, "", () -> navigator.show(section))), "way"));
        button.setGraphic(new VBox(
                4,
                Ui.row(Ui.icon(icon), Ui.heading(title)),
                Ui.styled(new Label(explanation), "hint", Styles.TEXT_MUTED)));
        button.setMinWidth(0);
        button.setPrefWidth(0);
        button.setMaxWidth(Double.MAX_VALUE);
        return button;
    }
}
