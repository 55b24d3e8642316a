package dev.lifeboat.gui.timeline;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.binlog.event.Destruction;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.Navigator;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.restore.Choice;
import dev.lifeboat.gui.restore.DatadirForm;
import dev.lifeboat.gui.restore.MomentField;
import dev.lifeboat.gui.restore.Origin;
import dev.lifeboat.gui.restore.TargetForm;
import dev.lifeboat.gui.undo.UndoPage;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** What the chosen transactions did, and the ways back from them. */
final class TransactionPane {
    private static final int HEIGHT = 150;

    private final Workspace workspace;
    private final VBox view = Ui.withId("transaction", Ui.styled(new VBox(8), "card"));

    TransactionPane(Workspace workspace) {
        this.workspace = workspace;
        view.setMinHeight(HEIGHT);
        view.setPrefHeight(HEIGHT);
    }

    Node view() {
        return view;
    }

    /** {@code chosen} is newest first. */
    void show(String repository, Findings findings, List<LoggedTransaction> chosen) {
        if (chosen.isEmpty()) {
            view.getChildren()
                    .setAll(Ui.empty(
                            Feather.MOUSE_POINTER,
                            "Choose the transaction that did the damage",
                            "You can then undo it, or get its tables back as they were just before."));
            return;
        }
        LoggedTransaction first = chosen.get(chosen.size() - 1);
        String facts = chosen.size() > 1
                ? "and %d later".formatted(chosen.size() - 1)
                : Stream.of(Words.some(first.tables()), TransactionText.rows(first), Units.size(first.bytes()))
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining("  ·  "));
        Label time = Ui.heading(Times.second(first.time()));
        time.setMinWidth(Region.USE_PREF_SIZE);
        TextArea statements = Ui.grow(Ui.named(
                "Its statements",
                Ui.code(
                        "statements",
                        first.statements().isEmpty()
                                ? "-- The log has its rows, and not its statements. “Undo this” shows the rows before it changes any."
                                : String.join(";\n", first.statements()))));
        statements.setPrefRowCount(1);
        statements.setMinHeight(0);
        view.getChildren()
                .setAll(
                        Ui.row(
                                time,
                                new Label(facts),
                                Ui.spacer(),
                                Ui.styled(new Label(first.transaction()), Styles.TEXT_MUTED, "hint")),
                        statements,
                        actions(repository, findings.seriesBefore(first.time()), chosen, first));
    }

    private Node actions(
            String repository, List<String> allSeries, List<LoggedTransaction> chosen, LoggedTransaction first) {
        if (allSeries.isEmpty()) {
            return Ui.row(
                    Tone.CAUTION.icon(),
                    Ui.text("There is no backup from before this, so there is no way back to it."));
        }
        ComboBox<String> series =
                Ui.explained("The series of backups to start from", Ui.choice("series", "Series", allSeries));
        series.setPrefWidth(130);
        Supplier<MomentField> before =
                () -> MomentField.fixed(Origin.before(repository, Optional.of(series.getValue()), first));
        Navigator navigator = workspace.navigator();
        Choice choice = TransactionText.choice(chosen);
        Button undo = Ui.button(
                "undo",
                Feather.ROTATE_CCW,
                chosen.size() > 1 ? "_Undo these" : "_Undo this",
                () -> navigator.open(UndoPage.of(
                        workspace,
                        repository,
                        Optional.of(series.getValue()),
                        chosen.stream().map(LoggedTransaction::transaction).toList(),
                        TransactionText.subject(chosen))));
        Button restore = Ui.button(
                "restore-before",
                Feather.REWIND,
                "_Restore as it was just before",
                () -> navigator.open(new TargetForm(workspace, before.get(), choice)));
        restore.setDisable(choice.isEmpty());
        Button whole = Ui.explained(
                "The whole server as it was just before, into a new data directory",
                Ui.button(
                        "restore-server",
                        "_Whole server…",
                        () -> navigator.open(new DatadirForm(workspace, before.get()))));
        Ui.styled(first.marks().contains(Destruction.DROP) ? restore : undo, Styles.ACCENT);
        HBox row = Ui.row(undo, restore, whole, Ui.spacer());
        if (allSeries.size() > 1) {
            row.getChildren().addAll(new Label("Series"), series);
        }
        return row;
    }
}
