package dev.lifeboat.gui;

import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Section;
import dev.lifeboat.gui.common.Ui;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The name, the sections and the choice of theme. */
final class Sidebar {
    private Sidebar() {}

    static Node of(Navigator navigator, Appearance appearance) {
        VBox sections = new VBox(2);
        for (Section section : Section.values()) {
            sections.getChildren().add(button(section, navigator));
        }
        sections.disableProperty().bind(navigator.busy().or(navigator.section().isNull()));
        Label name = Ui.styled(new Label("Lifeboat", Logo.of(28)), "app-name");
        return Ui.styled(new VBox(name, sections, Ui.spacer(), themes(appearance)), "sidebar");
    }

    private static Node button(Section section, Navigator navigator) {
        ToggleButton button = Ui.styled(new ToggleButton(section.title(), Ui.icon(section.icon())), "section");
        button.setId("show-" + Ui.lower(section));
        button.setMaxWidth(Double.MAX_VALUE);
        button.setOnAction(event -> {
            button.setSelected(true);
            navigator.show(section);
        });
        navigator.section().subscribe(current -> button.setSelected(current == section));
        return button;
    }

    private static Node themes(Appearance appearance) {
        ToggleGroup group = new ToggleGroup();
        HBox row = new HBox(2);
        for (Appearance.Theme theme : Appearance.Theme.values()) {
            ToggleButton button = Ui.grow(Ui.styled(new ToggleButton("", Ui.icon(theme.icon)), "section", "theme"));
            button.setId("theme-" + Ui.lower(theme));
            button.setMaxWidth(Double.MAX_VALUE);
            button.setToggleGroup(group);
            button.setSelected(theme == appearance.theme());
            button.setOnAction(event -> button.setSelected(true));
            // The arrow keys select without an action.
            button.selectedProperty().addListener((property, before, selected) -> {
                if (selected) {
                    appearance.choose(theme);
                }
            });
            row.getChildren().add(Ui.explained(theme.title, button));
        }
        return row;
    }
}
