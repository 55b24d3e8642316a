package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Ui;
import java.util.Optional;
import javafx.beans.binding.BooleanBinding;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.ChoiceBox;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;

/** A secret, or where to find it. Only the latter is ever saved. */
final class SecretField {
    private static final String TYPED = "Type it";
    private static final String VARIABLE = "Environment variable";
    private static final String FILE = "File";
    private static final String COMMAND = "Command";

    private final ChoiceBox<String> kind =
            new ChoiceBox<>(FXCollections.observableArrayList(TYPED, VARIABLE, FILE, COMMAND));
    private final PasswordField secret = new PasswordField();
    private final TextField source;
    private final Optional<SecretSource> original;

    SecretField(String id, Optional<SecretSource> original) {
        this.original = original;
        source = Ui.field(id + "-source", "");
        secret.setId(id);
        kind.setValue(TYPED);
        original.ifPresent(this::show);
    }

    Node row(String label) {
        BooleanBinding typing = kind.valueProperty().isEqualTo(TYPED);
        return Form.row(
                label,
                kind,
                "A typed one is kept only until you close Lifeboat. Cron jobs need one of the other sources.",
                Ui.shownWhen(typing, Ui.grow(Ui.named(label, secret))),
                Ui.shownWhen(typing.not(), Ui.grow(Ui.named("Where to find the " + label, source))));
    }

    Optional<SecretSource> value() {
        return switch (kind.getValue()) {
            case VARIABLE -> Form.typed(source).map(SecretSource.Variable::new);
            case FILE -> Form.path(source).map(SecretSource.File::new);
            case COMMAND ->
                // A command that the file gives as a list of words stays one unless it is edited.
                original.filter(saved -> saved instanceof SecretSource.Command command
                                && line(command).equals(source.getText()))
                        .or(() -> Form.typed(source).map(SecretSource.Command::shell));
            default -> typed(secret);
        };
    }

    private static Optional<SecretSource> typed(PasswordField field) {
        return Optional.of(field.getText())
                .filter(text -> !text.isEmpty())
                .map(text -> new SecretSource.Given(new Secret(text)));
    }

    private void show(SecretSource saved) {
        if (saved instanceof SecretSource.Given given) {
            secret.setText(given.secret().reveal());
        } else if (saved instanceof SecretSource.Variable variable) {
            show(VARIABLE, variable.name());
        } else if (saved instanceof SecretSource.File file) {
            show(FILE, file.path().toString());
        } else if (saved instanceof SecretSource.Command command) {
            show(COMMAND, line(command));
        }
    }

    private void show(String chosen, String text) {
        kind.setValue(chosen);
        source.setText(text);
    }

    private static String line(SecretSource.Command command) {
        String last = command.words().get(command.words().size() - 1);
        return command.equals(SecretSource.Command.shell(last)) ? last : String.join(" ", command.words());
    }
}
