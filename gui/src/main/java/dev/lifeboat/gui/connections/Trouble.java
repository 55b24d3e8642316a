package dev.lifeboat.gui.connections;

import atlantafx.base.theme.Styles;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Focus;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.common.Ui;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;

/** Shows why work cannot go on: as a question where an answer would help, and otherwise as a failure. */
public final class Trouble {
    private Trouble() {}

    public static Node of(Workspace workspace, Failure failure, Parties parties, Runnable retry) {
        return question(workspace, failure, parties, retry)
                .orElseGet(() -> failure(workspace, failure, parties, retry));
    }

    public static Optional<Node> question(Workspace workspace, Failure failure, Parties parties, Runnable retry) {
        Connections connections = workspace.connections();
        return Question.raisedBy(
                        failure,
                        parties.repository().flatMap(name -> connections.find(Group.REPOSITORIES, name)),
                        parties.server().flatMap(name -> connections.find(Group.SERVERS, name)))
                .map(question -> prompt(workspace, question, retry));
    }

    private static Node failure(Workspace workspace, Failure failure, Parties parties, Runnable retry) {
        HBox buttons = Ui.row(Ui.button("try-again", "Try again", retry));
        boolean ofServer = failure.subject() == Failure.Subject.SERVER;
        boolean settingsMayHelp = failure.kind() == Failure.Kind.UNREACHABLE || failure.kind() == Failure.Kind.FAILED;
        if (settingsMayHelp && (ofServer || failure.subject() == Failure.Subject.STORAGE)) {
            Group group = ofServer ? Group.SERVERS : Group.REPOSITORIES;
            (ofServer ? parties.server() : parties.repository())
                    .flatMap(name -> workspace.connections().savedName(group, name))
                    .ifPresent(name -> buttons.getChildren()
                            .add(Ui.button(
                                    "edit-connection",
                                    ofServer ? "Server settings…" : "Repository settings…",
                                    () -> ConnectionPage.edit(workspace, group, name, retry))));
        }
        return new Banner("trouble").show(Tone.BAD, failure.problem(), failure.remedy(), buttons);
    }

    private static Node prompt(Workspace workspace, Question question, Runnable retry) {
        TextField answer = question.kind() == Question.Kind.SECRET ? new PasswordField() : new TextField();
        Ui.named(question.label(), answer).setId("answer");
        Label complaint = Tone.BAD.paint(Ui.styled(Ui.text(""), "tone-text"));
        Query reading = workspace.query();
        Button submit = Ui.styled(
                Ui.button("submit", "Continue", () -> {
                    String text = answer.getText();
                    reading.ask(
                            job -> question.read().apply(text),
                            settings -> {
                                workspace.connections().supply(question.about(), settings);
                                retry.run();
                            },
                            failure -> complaint.setText(OptionWords.in(failure.problem() + " " + failure.remedy())));
                }),
                Styles.ACCENT);
        submit.disableProperty().bind(answer.textProperty().isEmpty());
        answer.setOnAction(event -> submit.fire());
        Label label = new Label(question.label());
        label.setMinWidth(Region.USE_PREF_SIZE);
        HBox line = Ui.row(label, Ui.grow(answer));
        if (question.kind() != Question.Kind.SECRET) {
            line.getChildren()
                    .add(question.kind() == Question.Kind.FILE ? Form.chooseFile(answer) : Form.chooseFolder(answer));
        }
        line.getChildren().add(submit);
        line.setMaxWidth(640);
        Focus.offer(answer);
        return new Banner("question")
                .show(
                        question.again() ? Tone.CAUTION : Tone.INFO,
                        question.title(),
                        question.explanation(),
                        line,
                        Ui.shownWhen(complaint.textProperty().isNotEmpty(), complaint));
    }
}
