package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Ui;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.TableView;
import javafx.scene.layout.VBox;

/** A plan, with what matters most first: the target, what stands in the way, and what would be replaced. */
final class PlanView {
    private static final int ROWS_SHOWN = 6;
    private static final int CAUTIONS_SHOWN = 50;

    private PlanView() {}

    static Node of(Request.Preview preview) {
        RestorePlan plan = preview.plan();
        VBox view = Ui.stack(Ui.text("Into %s (%s), from %s.".formatted(plan.target(), plan.server(), plan.source())));
        List<Node> parts = view.getChildren();
        plan.refusal().ifPresent(refusal -> parts.add(new Banner("refusal").show(refusal)));
        List<String> cautions = Stream.concat(
                        plan.warnings().stream(),
                        plan.omissions().stream()
                                .map(left -> "Left out or inexact: %s: %s".formatted(left.object(), left.reason())))
                .toList();
        if (!cautions.isEmpty()) {
            parts.add(new Banner("cautions").show(Banner.Tone.CAUTION, "Before you start", bullets(cautions)));
        }
        if (!plan.objects().isEmpty()) {
            parts.addAll(List.of(Ui.heading(counts(plan)), objects(plan)));
        }
        preview.replay().ifPresent(replay -> parts.add(Ui.heading("Then replays " + ResultText.describe(replay))));
        if (!plan.notes().isEmpty()) {
            parts.add(Ui.muted(OptionWords.in(bullets(plan.notes()))));
        }
        if (!plan.settings().isEmpty()) {
            parts.addAll(List.of(Ui.heading("Settings that change only until the restore ends"), settings(plan)));
        }
        return view;
    }

    private static String counts(RestorePlan plan) {
        List<String> counts = new ArrayList<>();
        for (RestorePlan.Action action : RestorePlan.Action.values()) {
            int count = plan.objects(action).size();
            if (count > 0) {
                counts.add("%s to %s".formatted(Units.count(count, "object"), verb(action)));
            }
        }
        boolean replaces = !plan.objects(RestorePlan.Action.REPLACE).isEmpty();
        return String.join(", ", counts) + (replaces ? "" : ", nothing to replace");
    }

    private static Node objects(RestorePlan plan) {
        List<RestorePlan.Item> items = new ArrayList<>(plan.objects());
        items.sort(Comparator.comparing(item -> item.action() != RestorePlan.Action.REPLACE));
        TableView<RestorePlan.Item> table = Ui.table("objects", "Objects", FXCollections.observableList(items));
        Ui.column(table, "Action", 90, item -> verb(item.action()));
        Ui.column(table, "Kind", 90, item -> item.kind().noun());
        Ui.column(table, "Name on the target", 440, RestorePlan.Item::name);
        Ui.figures(table, "Rows", 120, item -> item.rows() == 0 ? "" : Ui.number(item.rows()))
                .setComparator(Comparator.comparingLong(RestorePlan.Item::rows));
        Ui.figures(table, "Size", 100, item -> item.bytes() == 0 ? "" : Units.size(item.bytes()))
                .setComparator(Comparator.comparingLong(RestorePlan.Item::bytes));
        return fitted(table, ROWS_SHOWN);
    }

    private static Node settings(RestorePlan plan) {
        TableView<SettingChange> table =
                Ui.table("planned-settings", "Settings", FXCollections.observableArrayList(plan.settings()));
        Ui.column(table, "Setting", 235, SettingChange::name);
        Ui.column(
                table,
                "For",
                110,
                change -> change.scope() == SettingChange.Scope.GLOBAL ? "whole server" : "this restore");
        Ui.column(
                table,
                "Change",
                200,
                change -> Ui.settingValue(change.name(), change.original()) + " → "
                        + Ui.settingValue(change.name(), change.tuned()));
        Ui.column(table, "Why", 380, SettingChange::reason);
        return fitted(table, plan.settings().size());
    }

    private static Node fitted(TableView<?> table, int mostRows) {
        table.setPrefHeight(Ui.ROW_HEIGHT * Math.min(mostRows, table.getItems().size()) + 37);
        return table;
    }

    private static String verb(RestorePlan.Action action) {
        return action == RestorePlan.Action.APPEND ? "add to" : action.name().toLowerCase(Locale.ROOT);
    }

    private static String bullets(List<String> lines) {
        String shown = "•  " + String.join("\n•  ", lines.subList(0, Math.min(CAUTIONS_SHOWN, lines.size())));
        return lines.size() > CAUTIONS_SHOWN
                ? shown + "\nAnd %d more, which the log will list.".formatted(lines.size() - CAUTIONS_SHOWN)
                : shown;
    }
}
