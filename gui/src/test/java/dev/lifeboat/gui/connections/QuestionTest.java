package dev.lifeboat.gui.connections;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QuestionTest {
    private final Failure refusedLogin = Failure.failed(Failure.Subject.SERVER, "Could not connect.", "")
            .because(new SQLException("denied", "28000", 1045));

    @Test
    void aPasswordIsAskedForUnlessItsSourceIsSaved() {
        Settings saved = Settings.NONE.with(Setting.PASSWORD, new SecretSource.Variable("PW"));

        assertThat(Question.raisedBy(refusedLogin, Optional.empty(), connection(Group.SERVERS, Settings.NONE))
                        .map(Question::title))
                .contains("db needs its password");
        assertThat(Question.raisedBy(refusedLogin, Optional.empty(), connection(Group.SERVERS, saved)))
                .isEmpty();
    }

    @Test
    void missingProgramsAreAskedForAndOtherFailuresAreNot() {
        Optional<Connection> repository = connection(Group.REPOSITORIES, Settings.NONE);
        Failure noServer =
                Failure.refused(Failure.Subject.DISK, "mysqld was not found.", "Name its folder with --server-bin.");

        Question question =
                Question.raisedBy(noServer, repository, Optional.empty()).orElseThrow();
        assertThat(question.read().apply(" /opt/mysql/bin ").get(Setting.SERVER_BIN))
                .contains(Path.of("/opt/mysql/bin"));
        assertThat(Question.raisedBy(Failure.usage("No.", "Use --rename."), repository, Optional.empty()))
                .isEmpty();
    }

    @Test
    void onlyWhatSoundsLikeProductionStartsRed() {
        assertThat(Stream.of("Prod-eu", "live", "db-primary").map(ServerColour::byName))
                .containsOnly(ServerColour.RED);
        assertThat(Stream.of("pre-prod", "staging", "test", "").map(ServerColour::byName))
                .doesNotContain(ServerColour.RED);
    }

    private static Optional<Connection> connection(Group group, Settings settings) {
        return Optional.of(new Connection(group, "db", settings, List.of(), Path.of("lifeboat.toml"), Map.of()));
    }
}
