package dev.lifeboat.gui.backups;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.restore.Choice;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ListView;
import javafx.scene.control.cell.CheckBoxListCell;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;

/** A server's schemas, to tick. All are ticked at first. */
final class SchemaList {
    private final Map<String, BooleanProperty> ticks = new LinkedHashMap<>();
    private final ListView<String> list = Ui.withId("schemas", Ui.named("Schemas. Space ticks one.", new ListView<>()));
    private final CheckBox everything = Ui.withId("select-all", new CheckBox("Select all, with the accounts"));

    SchemaList() {
        list.setCellFactory(unused -> {
            CheckBoxListCell<String> cell = new CheckBoxListCell<>(ticks::get);
            cell.setMnemonicParsing(false);
            return cell;
        });
        list.setPrefHeight(170);
        list.setPlaceholder(Ui.muted("The server's schemas appear here."));
        list.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            BooleanProperty tick = ticks.get(list.getFocusModel().getFocusedItem());
            if (key.getCode() == KeyCode.SPACE && tick != null) {
                tick.set(!tick.get());
                key.consume();
            }
        });
        everything.setSelected(true);
        everything.setOnAction(event -> {
            boolean wanted = everything.isSelected();
            ticks.values().forEach(tick -> tick.set(wanted));
        });
    }

    Node view(Refusals refusals) {
        return refusals.under(
                Ui.stack(Form.row("Schemas", everything, ""), Form.row("", list, "")), list, Option.DATABASE);
    }

    void show(Collection<String> schemas) {
        ticks.clear();
        for (String schema : schemas) {
            BooleanProperty tick = new SimpleBooleanProperty(true);
            tick.addListener((property, before, now) ->
                    everything.setSelected(now && ticks.values().stream().allMatch(BooleanProperty::get)));
            ticks.put(schema, tick);
        }
        everything.setSelected(true);
        list.getItems().setAll(schemas);
        list.refresh();
    }

    Selection selection() {
        if (everything.isSelected()) {
            return Selection.all();
        }
        List<String> ticked = ticks.entrySet().stream()
                .filter(tick -> tick.getValue().get())
                .map(Map.Entry::getKey)
                .toList();
        if (ticked.isEmpty()) {
            throw Failure.usage("No schema is ticked.", "Make %s.".formatted(Option.DATABASE));
        }
        return new Choice(ticked, List.of(), List.of()).selection();
    }
}
