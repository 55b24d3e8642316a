package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The awkward data goes to a server in another time zone and SQL mode, and the independent judge sees no difference. */
class RoundTripIT {
    private static final String SCHEMAS = "awkward%";

    /** Their JSON holds what its text cannot carry. */
    private static final List<String> INEXACT = List.of("json_doubles", "json_typed_scalars");

    /** The recipe of docs/format.md, as it is for a full backup that is not encrypted. */
    private static final String BY_HAND = """
            find . -name '*.zst' -exec zstd -dq {} +
            cat schema/0*.sql | "$@" --binary-mode --comments --local-infile
            """;

    private Product product;

    @AfterEach
    void dropSchemas() {
        Servers.source(product).dropSchemas(SCHEMAS);
        Servers.target(product).dropSchemas(SCHEMAS);
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void everyBitComesBackOrIsNamed(Product product) {
        this.product = product;
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        List<String> scripts = product.isMariaDb()
                ? List.of("common", "mariadb", "more", "more-mariadb")
                : List.of("common", "mysql", "more");
        scripts.forEach(name -> source.load(Tools.data("awkward/" + name + ".sql")));
        List<String> expected = exactPart(source);
        Repo repo = Repo.folder();

        Result backup = Lifeboat.run(
                "backup",
                repo,
                source,
                "--name",
                "b",
                "--database",
                "awkward*",
                "--chunk-size",
                "16K",
                "--threads",
                3,
                "--json");

        assertThat(backup.json().path("omissions").findValuesAsText("object"))
                .as(backup.stderr())
                .containsExactlyInAnyOrderElementsOf(
                        product.isMariaDb()
                                ? List.of()
                                : INEXACT.stream()
                                        .map(name -> "table awkward_mysql." + name)
                                        .toList());
        backup.expectExit(product.isMariaDb() ? 0 : 3);

        String localInfile = target.value("SELECT @@GLOBAL.local_infile");
        target.execute("SET GLOBAL local_infile = 1");
        try {
            Command.shell(BY_HAND)
                    .with(target.client("mysql").words())
                    .in(copyOf(repo.path().resolve("b")))
                    .succeed();
        } finally {
            target.execute("SET GLOBAL local_infile = " + localInfile);
        }
        assertThat(exactPart(target))
                .as("restored with the vendor's client alone")
                .containsExactlyElementsOf(expected);
        target.dropSchemas(SCHEMAS);

        Result restore = Lifeboat.run("restore", repo, "b", target, "--verify");

        assertThat(restore.expectExit(3).stderr()).contains(product.isMariaDb() ? "orphan_definer" : INEXACT.get(0));
        assertThat(exactPart(target)).as(restore.toString()).containsExactlyElementsOf(expected);
        // The judge cannot see the defaults of a table without rows.
        target.execute("SET sql_mode = ''", "INSERT INTO awkward_more.blurred_empty (id) VALUES (1)");
        String defaults =
                "SELECT f * 1e0, g * 1e0, HEX(e), HEX(s), HEX(v), HEX(b), HEX(sj), HEX(u) FROM awkward_more.%s WHERE id = 1";
        assertThat(target.rows(defaults.formatted("blurred_empty")))
                .isEqualTo(source.rows(defaults.formatted("blurred")));
    }

    static List<String> exactPart(Database database) {
        return database.fingerprint(SCHEMAS).stream()
                .map(line -> INEXACT.stream().anyMatch(line::contains) ? line.replaceFirst("\tdata=.*", "") : line)
                .toList();
    }

    private static Path copyOf(Path folder) {
        Path copy = Scratch.folder().resolve("copy");
        Command.of("cp", "-R", folder, copy).succeed();
        return copy;
    }
}
