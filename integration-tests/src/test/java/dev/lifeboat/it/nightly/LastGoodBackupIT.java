package dev.lifeboat.it.nightly;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ordinary slips, after each of which a prune must still leave the one good backup. */
class LastGoodBackupIT {
    private static final String SHOP = """
            CREATE DATABASE shop;
            CREATE TABLE shop.orders (id INT PRIMARY KEY, note VARCHAR(80));
            CREATE TABLE shop.items (id INT PRIMARY KEY, note VARCHAR(80));
            INSERT INTO shop.orders WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200) SELECT i, UUID() FROM n;
            INSERT INTO shop.items SELECT id, UUID() FROM shop.orders;
            """;

    private final Repo repo = Repo.folder();

    @ParameterizedTest
    @EnumSource(
            value = Product.class,
            names = {"MARIADB", "MYSQL"})
    void neitherOneTableNorAnEmptiedServerNorAnotherDisplacesItButAFailoverDoes(Product product) {
        try (DatabaseServer server = DatabaseServer.start(product);
                DatabaseServer other = DatabaseServer.start(product)) {
            server.load(SHOP);
            other.load(SHOP);
            backUp(server, "good").expectExit(0);

            assertThat(backUp(server, "table", "--table", "shop.orders")
                            .expectExit(3)
                            .stderr())
                    .contains("another selection");
            assertThat(backUp(other, "other").expectExit(3).stderr())
                    .contains("does not stand in for good", "another server");
            server.execute("DROP DATABASE shop");
            assertThat(backUp(server, "empty").expectExit(3).stderr()).contains("0 tables instead of 2");

            assertThat(Lifeboat.run("check", repo, "--max-age", "1h")
                            .expectExit(3)
                            .stderr())
                    .contains("empty");
            assertThat(Lifeboat.run("restore", repo, server, "latest")
                            .expectExit(2)
                            .stderr())
                    .contains("empty", "good");
            assertThat(afterPrune()).containsExactly("good", "table", "other", "empty");

            Lifeboat.succeed("restore", repo, other, "good", "--overwrite");
            other.execute("INSERT INTO shop.orders VALUES (201, 'after the failover')");
            backUp(other, "failover").expectExit(0);
            assertThat(afterPrune()).containsExactly("table", "other", "empty", "failover");

            backUp(server, "afresh", "--supersede").expectExit(0);
            assertThat(afterPrune()).containsExactly("afresh");
        }
    }

    @Test
    void aTwinWithTheSameNamePortAndPathsIsAnotherServer() {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB)) {
            server.load(SHOP);
            Lifeboat.succeed("backup", repo, server, "--name", "good");
            Lifeboat.succeed("backup", repo, server, "--name", "files", "--physical");

            // All that tells a twin from the outside is when it was installed, and its rows.
            Awaitility.await()
                    .until(() -> server.number(
                                    "SELECT NOW() > CREATE_TIME FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'mysql' AND TABLE_NAME = 'db'")
                            == 1);
            server.execute("ALTER TABLE mysql.db FORCE", "DROP DATABASE shop");
            server.load(SHOP);

            Lifeboat.run("backup", repo, server, "--name", "twin").expectExit(3);
            Lifeboat.run("backup", repo, server, "--name", "twin-files", "--physical")
                    .expectExit(3);
            assertThat(afterPrune()).containsExactly("good", "files", "twin", "twin-files");
        }
    }

    @Test
    void deletedRowsCountAlthoughTheFilesAreAsLargeAndPipedBackupsOfTwoServersStayApart() {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB);
                DatabaseServer other = DatabaseServer.start(Product.MARIADB)) {
            server.load(SHOP);
            other.load(SHOP);
            backUp(server, "good", "--physical").expectExit(0);
            pipe(server, "piped").expectExit(0);
            pipe(other, "piped-other").expectExit(3);
            server.execute("DELETE FROM shop.orders", "DELETE FROM shop.items");

            assertThat(backUp(server, "emptied", "--physical").expectExit(3).stderr())
                    .contains("lost most of its rows");
            assertThat(afterPrune()).containsExactly("good", "piped", "piped-other", "emptied");
        }
    }

    @Test
    void aSelectionCarriesOnFromReleaseOneUnlessItHasFewerTables() throws IOException {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB)) {
            server.load(SHOP + "CREATE DATABASE crm; CREATE TABLE crm.leads SELECT 1 id;");
            backUp(server, "whole").expectExit(0);
            Lifeboat.succeed("backup", repo, server, "--name", "shop", "--series", "shop", "--database", "shop");
            for (String name : List.of("whole", "shop")) {
                File file = repo.path().resolve(name + ".manifest.json").toFile();
                ObjectNode manifest = (ObjectNode) new ObjectMapper().readTree(file);
                new ObjectMapper().writeValue(file, manifest.remove(List.of("coverage", "succession")));
            }
            server.execute("DELETE FROM shop.orders WHERE id % 3 = 0");

            backUp(server, "narrower", "--database", "shop").expectExit(3);
            Lifeboat.succeed("backup", repo, server, "--name", "shop2", "--series", "shop", "--database", "shop");

            assertThat(afterPrune()).containsExactly("whole", "narrower", "shop2");
        }
    }

    private Result pipe(Database server, String name) {
        return Lifeboat.run(
                "put",
                repo,
                name,
                "--series",
                "piped",
                "--",
                Tools.program("mariabackup"),
                "--no-defaults",
                "--backup",
                "--stream=xbstream",
                "--host=" + Loopback.HOST,
                "--port=" + server.port(),
                "--user=root",
                "--target-dir=" + Scratch.folder());
    }

    @Test
    void aHostWhoseClockIsAnHourSlowTakesABackupThatCanBeRolledForward() {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--log-bin=bin", "--binlog-format=ROW")) {
            server.load(SHOP);
            Core.backUp(server, repo, "slow", Clock.offset(Clock.systemUTC(), Duration.ofHours(-1)));
            server.execute("DELETE FROM shop.orders WHERE id = 7");
            List<String> expected = server.fingerprint("shop");
            Lifeboat.succeed("binlog", "archive", repo, server);

            Lifeboat.succeed("restore", repo, Servers.secondMariadb(), "slow", "--until", "end");

            assertThat(Servers.secondMariadb().fingerprint("shop")).isEqualTo(expected);
        } finally {
            Servers.secondMariadb().dropSchemas("shop");
        }
    }

    @Test
    void encryptionCannotBeForgottenAndRevealsNoName() throws IOException {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--log-bin=bin")) {
            server.load(SHOP);
            String key = Identity.generate().recipient().key();
            Lifeboat.succeed("backup", repo, server, "--name", "sealed", "--database", "shop", "--recipient", key);
            assertThat(Files.readString(repo.path().resolve("sealed.manifest.json")))
                    .doesNotContain("shop", "orders")
                    .contains("\"names\":{\"members\":2,\"bits\":0,");

            for (List<Object> command : List.<List<Object>>of(
                    List.of("backup", repo, server),
                    List.of("backup", repo, server, "--physical"),
                    List.of("binlog", "archive", repo, server),
                    List.of("put", repo, "plain", "--", "echo", "rows"))) {
                assertThat(Lifeboat.run(command).expectExit(5).stderr())
                        .contains("--no-encrypt")
                        .doesNotContain(key);
            }
            assertThat(afterPrune()).containsExactly("sealed");
            assertThat(repo.path().resolve("_binlogs")).doesNotExist();
            Lifeboat.run("backup", repo, server, "--no-encrypt", "--recipient", key)
                    .expectExit(2);
            Lifeboat.succeed("backup", repo, server, "--no-encrypt");

            Repo logs = Repo.folder();
            Lifeboat.succeed("binlog", "archive", logs, server, "--recipient", key);
            assertThat(Lifeboat.run("backup", logs, server).expectExit(5).stderr())
                    .contains("encrypted binary logs");
        }
    }

    private Result backUp(Database server, String name, String... options) {
        return Lifeboat.run("backup", repo, server, "--series", "nightly", "--name", name, List.of(options));
    }

    private List<String> afterPrune() {
        Lifeboat.succeed("prune", repo, "--keep-last", 1);
        return Lifeboat.succeed("list", repo, "--json").json().findValuesAsText("name");
    }
}
