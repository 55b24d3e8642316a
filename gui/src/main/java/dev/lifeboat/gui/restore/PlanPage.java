package dev.lifeboat.gui.restore;

import atlantafx.base.theme.Styles;
import com.google.common.base.Ascii;
import dev.lifeboat.core.io.ShellWords;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Confirmation;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.ServerColour;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.ProgressPage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.TableView;
import javafx.scene.control.TextArea;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows what a restore would do, with what matters most first, and starts it once the user agrees. */
final class PlanPage {
    private static final int ROWS_SHOWN = 5;
    private static final int CAUTIONS_SHOWN = 20;

    private PlanPage() {}

    static Page of(Workspace workspace, Request request, Preview preview) {
        Mode mode = Mode.approving(preview);
        // Never the default button: the Enter that opened this page must not also approve it.
        Button start = Ui.styled(
                Ui.button(
                        "start",
                        mode.resume()
                                ? "_Resume"
                                : mode.overwrite()
                                        ? "_Replace"
                                        : request instanceof DumpRequest ? "Impo_rt" : "_Restore",
                        () -> ProgressPage.start(workspace, new RestoreActivity(request, mode))),
                Styles.ACCENT);
        VBox details = details(request, preview);
        details.getChildren()
                .add(Ui.fold(
                        "show-command",
                        "As a command",
                        () -> command(request.arguments(workspace.connections(), mode))));
        VBox body = Ui.stack(Ui.scrolling(details));
        request.parties().server().ifPresent(server -> body.getChildren().add(0, ServerColour.band(workspace, server)));
        Button back = workspace.back();
        Node view = Ui.formPage("The plan", body, back, Ui.spacer(), Ui.deliberate(start));
        if (!mode.overwrite()) {
            return Page.of(view, back);
        }
        Confirmation confirmation = new Confirmation(request.target());
        confirmation.guard(start);
        body.getChildren().add(confirmation.view("replace live data"));
        return Page.of(view, confirmation.field());
    }

    private static VBox details(Request request, Preview preview) {
        RestorePlan plan = preview.plan();
        PlanSummary summary = PlanSummary.of(request, preview);
        VBox view = Ui.stack(
                Ui.styled(new Banner("summary").show(summary.tone(), summary.headline(), summary.detail()), "lead"));
        List<Node> parts = view.getChildren();
        List<String> cautions = Stream.concat(plan.omissions().stream().map(Words::omission), plan.warnings().stream())
                .toList();
        if (!cautions.isEmpty()) {
            parts.add(new Banner("cautions")
                    .show(Tone.CAUTION, "Before you start", Words.bullets(cautions, CAUTIONS_SHOWN)));
        }
        if (!plan.objects().isEmpty()) {
            parts.add(objects(plan));
        }
        if (!plan.notes().isEmpty()) {
            parts.add(Ui.fold(
                    "show-notes",
                    "How it is done",
                    () -> Ui.muted(Words.bullets(
                            plan.notes().stream().map(OptionWords::ofNote).toList(), CAUTIONS_SHOWN))));
        }
        if (!plan.settings().isEmpty()) {
            String title = "Tuning: %s, until the restore ends"
                    .formatted(Units.count(plan.settings().size(), "setting"));
            parts.add(Ui.fold("show-tuning", title, () -> settings(plan)));
        }
        return view;
    }

    private static Node objects(RestorePlan plan) {
        List<RestorePlan.Item> items = new ArrayList<>(plan.objects());
        items.sort(Comparator.comparing(item -> item.action() != RestorePlan.Action.REPLACE));
        TableView<RestorePlan.Item> table = Tables.of("objects", "Objects", FXCollections.observableList(items));
        Tables.drawn(
                table,
                "Action",
                100,
                (cell, item) -> cell.setGraphic((item.action() == RestorePlan.Action.REPLACE ? Tone.BAD : Tone.GOOD)
                        .pill(item.action() == RestorePlan.Action.APPEND ? "add to" : Ui.lower(item.action()))));
        Tables.column(table, "Kind", 90, item -> item.kind().noun());
        Tables.column(table, "Name on the target", 380, RestorePlan.Item::name);
        if (items.stream().anyMatch(item -> item.rows() > 0)) {
            Tables.figures(table, "Rows", 120, item -> item.rows() == 0 ? "" : Words.number(item.rows()));
        }
        if (items.stream().anyMatch(item -> item.bytes() > 0)) {
            Tables.figures(table, "Size", 100, item -> item.bytes() == 0 ? "" : Units.size(item.bytes()));
        }
        return Tables.fitted(table, ROWS_SHOWN);
    }

    private static Node settings(RestorePlan plan) {
        TableView<SettingChange> table =
                Tables.of("planned-settings", "Settings", FXCollections.observableArrayList(plan.settings()));
        Tables.column(table, "Setting", 240, SettingChange::name);
        Tables.column(
                table,
                "For",
                110,
                change -> change.scope() == SettingChange.Scope.GLOBAL ? "whole server" : "this restore");
        Tables.column(
                table,
                "Change",
                170,
                change -> Words.settingValue(change.name(), change.original()) + " → "
                        + Words.settingValue(change.name(), change.tuned()));
        Tables.column(table, "Why", 300, SettingChange::reason);
        return Tables.fitted(table, plan.settings().size());
    }

    private static Node command(List<String> arguments) {
        String line = "lifeboat " + ShellWords.join(arguments);
        TextArea text = Ui.named("The command", Ui.code("command", Ascii.truncate(line, 4000, "…")));
        text.setPrefRowCount(3);
        return Ui.row(Ui.grow(text), Ui.button("copy-command", Feather.COPY, "_Copy", () -> Ui.copy(line)));
    }
}
