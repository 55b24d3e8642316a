package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.server.Connector;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.OptionWords;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * Something that work cannot go on without, and that only the user knows.
 *
 * @param again whether an earlier answer has turned out to be wrong
 * @param read turns the answer into settings, off the UI thread, and throws a failure if it cannot be used
 */
record Question(
        Connection about,
        Kind kind,
        String label,
        String title,
        String explanation,
        boolean again,
        Function<String, Settings> read) {
    enum Kind {
        SECRET,
        FILE,
        FOLDER
    }

    private static final String NEVER_SAVED = "It is kept until you close Lifeboat, and never saved.";

    /** Empty if no answer would cure the failure. */
    static Optional<Question> raisedBy(Failure failure, Optional<Connection> repository, Optional<Connection> server) {
        return server.filter(asked -> Connector.isLoginRefused(failure) && !asked.hasPasswordSource())
                .map(Question::password)
                .or(() -> repository.flatMap(asked -> about(asked, failure)));
    }

    private static Question password(Connection server) {
        boolean again = server.settings().get(Setting.PASSWORD).isPresent();
        return new Question(
                server,
                Kind.SECRET,
                "Password",
                (again ? "%s refused that password" : "%s needs its password").formatted(server.name()),
                "For %s. %s".formatted(server.address(), NEVER_SAVED),
                again,
                text -> Settings.NONE.with(Setting.PASSWORD, new SecretSource.Given(new Secret(text))));
    }

    private static Optional<Question> about(Connection repository, Failure failure) {
        List<Option> named = OptionWords.named(failure);
        if (failure.subject() == Failure.Subject.INPUT
                && repository.missingSecret().isPresent()) {
            ProviderOption secret = repository.missingSecret().get();
            return Optional.of(new Question(
                    repository,
                    Kind.SECRET,
                    secret.label(),
                    "%s needs its %s"
                            .formatted(repository.name(), secret.label().toLowerCase(Locale.ROOT)),
                    NEVER_SAVED,
                    false,
                    text -> Settings.NONE.with(
                            Setting.secretOf(secret), new SecretSource.Given(new Secret(text.strip())))));
        }
        if (named.contains(Option.IDENTITY)) {
            boolean again = !repository.settings().list(Setting.IDENTITY).isEmpty();
            return Optional.of(new Question(
                    repository,
                    Kind.FILE,
                    "Identity file",
                    failure.problem(),
                    failure.remedy(),
                    again,
                    Question::identity));
        }
        if (named.contains(Option.SERVER_BIN)) {
            return Optional.of(folder(repository, "Vendor programs", Setting.SERVER_BIN, failure));
        }
        return named.contains(Option.WORK_DIR)
                ? Optional.of(folder(repository, "Work folder", Setting.WORK_DIR, failure))
                : Optional.empty();
    }

    private static Question folder(Connection repository, String label, Setting<Path> setting, Failure failure) {
        return new Question(
                repository,
                Kind.FOLDER,
                label,
                failure.problem(),
                failure.remedy(),
                true,
                text -> Settings.NONE.with(setting, Form.path(text)));
    }

    /** Read now, since a file that is no identity would spoil every later use of the repository. */
    private static Settings identity(String text) {
        Path file = Form.path(text);
        Identity.read(file);
        return Settings.NONE.with(Setting.IDENTITY, List.of(file));
    }
}
