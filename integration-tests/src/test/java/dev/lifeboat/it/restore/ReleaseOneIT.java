package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What scripts read from version 1.0.0, and what it left on servers. The files are its output: never change them. */
class ReleaseOneIT {

    private static final Path RESOURCES = Tools.ROOT.resolve("integration-tests/src/test/resources");
    private static final Path FROZEN = RESOURCES.resolve("release-1");
    private static final Path SCRIPT = RESOURCES.resolve("format-1/before.sql");
    private static final List<Object> RESTORE =
            List.of("restore", "--repo", RESOURCES.resolve("format-1/plain"), "logical");

    /** Only the type of these is fixed. */
    private static final Set<String> VARYING =
            Set.of("target", "server", "elapsed", "input", "source", "problem", "remedy", "reason");

    private final Database server = Servers.secondMariadb();

    @AfterEach
    void cleanUp() {
        List.of("frozen%", "\\_lifeboat%").forEach(server::dropSchemas);
    }

    @Test
    void jsonKeepsEveryFieldAndValue() throws IOException {
        matches("restore-plan", RESTORE, "--dry-run", "--rename", "frozen=frozen2");
        matches("restore", RESTORE, "--verify");
        matches("restore-refused", RESTORE, "--dry-run");
        matches("restore-omissions", RESTORE, "--table", "frozen.keyless", "--rename", "frozen.keyless=frozen.other");
        cleanUp();
        matches("import-plan", List.of("import", SCRIPT), "--dry-run");
        matches("import", List.of("import", SCRIPT));
    }

    /** Each file is a mariadb-dump of a server on which {@code restore --overwrite} was killed at that step. */
    @ParameterizedTest
    @ValueSource(strings = {"loading", "swapping"})
    void itsJournalResumes(String step) throws IOException {
        Lifeboat.succeed(RESTORE, server);
        List<String> expected = server.fingerprint("frozen");
        cleanUp();
        server.load(FROZEN.resolve("journal-" + step + ".sql"));

        JsonNode plan = Lifeboat.succeed(RESTORE, server, "--resume", "--verify", "--json")
                .json()
                .findValue("plan");

        assertThat(plan.path("resuming").asBoolean()).isTrue();
        assertThat(server.fingerprint("frozen")).isEqualTo(expected);
        assertThat(Store.journals(server)).isEmpty();
    }

    private void matches(String name, List<Object> command, Object... options) throws IOException {
        JsonNode actual = Lifeboat.command(command, server, "--json", "--tuning", "none", "--threads", 2)
                .with(options)
                .run()
                .json();
        if (command.equals(RESTORE)) {
            // The one note that 1.0.0 did not have.
            for (JsonNode notes : actual.findValues("notes")) {
                assertThat(((ArrayNode) notes).remove(notes.size() - 1).asText())
                        .contains("does not record its server's settings");
            }
        }
        requireAll(new ObjectMapper().readTree(FROZEN.resolve(name + ".json").toFile()), actual, name);
    }

    /** New fields may appear. */
    private static void requireAll(JsonNode golden, JsonNode actual, String path) {
        assertThat(actual.getNodeType()).as(path).isEqualTo(golden.getNodeType());
        if (golden.isObject()) {
            golden.fieldNames()
                    .forEachRemaining(name -> requireAll(golden.get(name), actual.path(name), path + "." + name));
        } else if (golden.isArray()) {
            assertThat(actual).as(path).hasSameSizeAs(golden);
            for (int i = 0; i < golden.size(); i++) {
                requireAll(golden.get(i), actual.get(i), path + "." + i);
            }
        } else if (!VARYING.contains(path.substring(path.lastIndexOf('.') + 1))) {
            assertThat(actual).as(path).isEqualTo(golden);
        }
    }
}
