package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Every field that version 1.0.0 printed with {@code --json} or stored is still there, with its type. New fields may
 * appear. {@code ReleaseOneIT} covers a restore into a server, and {@code import}.
 *
 * <p>{@code fields.txt} is what {@link #main} printed for 1.0.0. Mend the code, never that file.
 */
class JsonFieldsIT {
    private static final Path RESOURCES = Tools.ROOT.resolve("integration-tests/src/test/resources");
    private static final Path SCRIPT = RESOURCES.resolve("format-1/before.sql");

    /** Scripts compare these with constants, so their values are fixed as well. So are those of all booleans. */
    private static final Set<String> CONSTANTS =
            Set.of("command", "status", "exitCode", "kind", "state", "action", "series", "format", "flavor", "check");

    private final Set<String> fields = new TreeSet<>();
    private Path program = Lifeboat.PROGRAM;
    private String serverLabel = "";

    /** Prints the fields of the program that the argument names. */
    public static void main(String[] arguments) throws IOException {
        JsonFieldsIT recording = new JsonFieldsIT();
        recording.program = Path.of(arguments[0]);
        recording.runEveryCommand();
        recording.fields.forEach(System.out::println);
    }

    @Test
    void noFieldHasGoneOrChangedItsType() throws IOException {
        runEveryCommand();

        assertThat(Files.readAllLines(RESOURCES.resolve("release-1/fields.txt")))
                .isNotEmpty()
                .filteredOn(field -> !fields.contains(field))
                .as("fields of 1.0.0 that are missing")
                .isEmpty();
    }

    private void runEveryCommand() throws IOException {
        Repo repo = Repo.folder();
        Path files = Scratch.folder();
        try (DatabaseServer server = DatabaseServer.start(
                Product.MARIADB, "--log-bin=binlog", "--binlog-format=ROW", "--innodb-log-file-size=4M")) {
            server.load(SCRIPT);
            serverLabel = server.value("SELECT CONCAT(@@hostname, '-', @@port)");
            run("doctor", 0, "doctor", repo, server);
            run("tuning-revert", 0, "tuning", "revert", server);
            run("backup", 0, "backup", repo, server, "--name", "older", "--users");
            run("backup", 0, "backup", repo, server, "--name", "logical", "--users");
            run("backup-physical", 0, "backup", repo, server, "--name", "full", "--physical");
            server.load(RESOURCES.resolve("format-1/after.sql"));
            run("backup-increment", 0, "backup", repo, server, "--name", "increment", "--physical", "--incremental");
            run("binlog-archive", 0, "binlog", "archive", repo, server);
            List<String> selection = List.of("--database", "frozen", "--exclude", "frozen.keyless");
            run("backup-selection", 0, "backup", Repo.folder(), server, selection);
        }
        String series = "logical-" + serverLabel;
        run("keygen", 0, "keygen", "--output", files.resolve("key"));
        run("put", 0, "put", repo, "stream");
        run("get", 0, "get", repo, "full", "--extract", files.resolve("extracted"));
        run("export", 0, "export", repo, "logical", "--format", "sql", "--output", files.resolve("exported"));
        run("restore-datadir", 0, "restore", repo, "increment", "--datadir", files.resolve("data"));
        run("restore-until", 0, "restore", repo, "full", "--datadir", files.resolve("later"), "--until", "end");
        run("drill", 0, "drill", repo, "logical", "--assert", "SELECT COUNT(*) > 0 FROM frozen.parts");
        run("drill-physical", 0, "drill", repo, "increment");
        try (DatabaseServer target = DatabaseServer.start(Product.MARIADB)) {
            List<Object> recovery = List.of("restore", repo, target, "logical", "--until", "end", "--tuning", "none");
            run("recover-plan", 0, recovery, "--dry-run");
            run("recover", 0, recovery);
        }
        run("verify", 0, "verify", repo, "logical");
        run("list", 0, "list", repo);
        run("show", 0, "show", repo, "logical");
        run("show-physical", 0, "show", repo, "increment");
        run("show-missing", 2, "show", repo, "missing");
        run("check", 0, "check", repo, "--series", series, "--max-age=1h", "--max-drill-age=1h", "--max-binlog-age=1h");
        run("check-late", 4, "check", repo, "--series", series, "--max-age", "1s");
        run("copy", 0, "copy", repo, "increment", "--to", files.resolve("copy"));
        readStoredFiles(repo.path());
        run("prune", 0, "prune", repo, "--series", series, "--keep-last", 1);
        Files.writeString(repo.path().resolve("stream.md5"), "damaged");
        run("verify-damaged", 4, "verify", repo, "stream");
        run("delete", 0, "delete", repo, "increment");
    }

    private void run(String name, int exitCode, Object... words) {
        Result result =
                Command.of(program).with(words).with("--json").stdin(SCRIPT).run();
        collect(name + " ", result.expectExit(exitCode).json());
    }

    private void readStoredFiles(Path repo) throws IOException {
        try (Stream<Path> walk = Files.walk(repo)) {
            for (Path file : walk.filter(Files::isRegularFile).toList()) {
                String key = repo.relativize(file).toString();
                if (key.endsWith(".json") || key.endsWith(".json.zst")) {
                    // A file's kind is its first folder and its extension: the rest holds times and numbers.
                    String kind = key.replaceFirst("/.*?(\\.json.*)", "/*$1");
                    JsonNode content = key.endsWith(".zst")
                            ? Command.of("zstd", "-dc", file).succeed().json()
                            : new ObjectMapper().readTree(file.toFile());
                    collect("stored:" + kind + " ", content);
                }
            }
        }
    }

    private void collect(String path, JsonNode node) {
        String type = node.isIntegralNumber() ? "integer" : node.getNodeType().name();
        boolean fixed = node.isBoolean()
                || (node.isValueNode() && CONSTANTS.contains(path.substring(path.lastIndexOf('.') + 1)));
        fields.add(path.strip() + " " + type.toLowerCase(Locale.ROOT)
                + (fixed ? " " + node.asText().replace(serverLabel, "HOST-PORT") : ""));
        if (node.isArray()) {
            node.forEach(element -> collect(path + "[]", element));
        } else {
            node.fieldNames().forEachRemaining(name -> collect(path + "." + name, node.get(name)));
        }
    }
}
