package dev.lifeboat.gui.home;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Status;
import dev.lifeboat.gui.backups.BackUpPage;
import dev.lifeboat.gui.backups.BackupsPage;
import dev.lifeboat.gui.backups.Checks;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Section;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.ProgressPage;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** One series: its verdict, three facts, the problem in words, and what can be done. */
final class SeriesCard {
    private SeriesCard() {}

    static Node of(Workspace workspace, String repository, Series series) {
        Status.Line line = series.line();
        Health health = series.health();
        Label name = Ui.styled(new Label(line.series().isEmpty() ? repository : line.series()), Styles.TITLE_4);
        Label place = Ui.styled(
                new Label("%s  ·  %s  ·  %s"
                        .formatted(repository, Units.count(line.backups(), "backup"), Units.size(line.storedBytes()))),
                Styles.TEXT_MUTED,
                "hint");
        VBox card = Ui.stack(Ui.row(
                health.tone().icon(),
                new VBox(name, place),
                Ui.spacer(),
                health.tone().pill(health.verdict())));
        if (line.lastBackup() != null) {
            card.getChildren().add(facts(line, line.lastBackup()));
        }
        if (!health.reason().isEmpty()) {
            card.getChildren().add(Ui.styled(Ui.text(OptionWords.in(health.reason())), "tone-text"));
        }
        card.getChildren().addAll(Ui.spacer(), actions(workspace, repository, series));
        return Ui.withId("series-" + line.series(), health.tone().paint(Ui.styled(card, "card", "series-card")));
    }

    private static Node facts(Status.Line line, Instant lastBackup) {
        Instant now = Instant.now();
        Function<Instant, String> when = time -> Times.ago(time, now) + Times.format("' ('d MMM, HH:mm')'", time);
        GridPane facts = new GridPane(14, 4);
        BiConsumer<String, String> fact = (name, value) -> {
            Label label = Ui.styled(new Label(name), Styles.TEXT_MUTED);
            label.setMinWidth(Region.USE_PREF_SIZE);
            facts.addRow(facts.getRowCount(), label, new Label(value));
        };
        fact.accept("Newest backup", when.apply(lastBackup));
        fact.accept(
                "Last proof", Optional.ofNullable(line.lastProven()).map(when).orElse("never"));
        fact.accept(
                "Recovers up to",
                Optional.ofNullable(line.recoverableUntil()).map(when).orElse("that backup: no logs follow"));
        return facts;
    }

    private static Node actions(Workspace workspace, String repository, Series series) {
        Status.Line line = series.line();
        String backup = line.newest();
        if (backup == null) {
            return Ui.button(
                    "back-up",
                    Feather.SAVE,
                    "Back up now…",
                    () -> workspace.navigator().open(new BackUpPage(workspace, repository)));
        }
        List<String> assertions = workspace.connections().assertionsOf(repository, line.series());
        return Ui.row(
                Ui.button(
                        "prove",
                        Feather.SHIELD,
                        "Prove now",
                        () -> ProgressPage.start(workspace, Checks.drill(repository, backup, assertions))),
                Ui.button("browse", Feather.ARCHIVE, "Backups", () -> {
                    workspace.connections().choose(Group.REPOSITORIES, repository);
                    workspace.navigator().show(Section.BACKUPS, new BackupsPage(workspace, line.series()));
                }));
    }
}
