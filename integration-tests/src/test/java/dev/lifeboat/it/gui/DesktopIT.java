package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.it.fixture.Azurite;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Toxiproxy;
import eu.rekawek.toxiproxy.model.ToxicDirection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DesktopIT {
    private static final String PASSWORD = "open sesame";
    private static final String GLOBALS =
            "SELECT @@local_infile, @@innodb_flush_log_at_trx_commit, @@innodb_buffer_pool_size, @@innodb_redo_log_capacity";

    private static DatabaseServer server;
    private static Repo repo;
    private static List<List<String>> orders;

    @TempDir
    Path home;

    @BeforeAll
    static void backUpAShop() {
        server = DatabaseServer.start(Product.MYSQL);
        server.execute(
                "CREATE USER dba IDENTIFIED BY '" + PASSWORD + "'",
                "GRANT ALL ON *.* TO dba WITH GRANT OPTION",
                "CREATE DATABASE shop",
                "CREATE TABLE shop.customers (id INT PRIMARY KEY)",
                "CREATE TABLE shop.orders (id INT PRIMARY KEY, note VARBINARY(200), KEY (note))",
                "SET cte_max_recursion_depth = 10000",
                "INSERT INTO shop.orders WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 10000)"
                        + " SELECT n, RANDOM_BYTES(200) FROM s");
        orders = rowsOf("shop.orders");
        repo = Servers.minio().newRepo();
        Lifeboat.succeed("backup", repo, server, "--name", "monday", "--chunk-size", "64K");
        server.dropSchemas("shop%");
    }

    @AfterEach
    void emptyTheServer() {
        server.dropSchemas("shop%");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void anAzureRepositoryIsSavedWithoutItsTypedKey() throws Exception {
        Repo azure = Servers.azurite().newRepo();
        Lifeboat.command("put", azure, "in-azure").stdin(new byte[1]).succeed();
        Path config = home.resolve("lifeboat.toml");
        try (App app = new App(config)) {
            app.click("add-repository").type("name", "cloud").type("location", azure.location());
            app.type("account", Azurite.ACCOUNT).type("account-key", Azurite.KEY);
            app.type("endpoint", Azurite.endpoint(Servers.azurite().port()));
            app.click("test").waitFor("connection-result", "It holds 1 backup.").click("save");
            app.waitFor("backups", "in-azure");
        }
        assertThat(Files.readString(config))
                .contains("azure-account", "azure-endpoint")
                .doesNotContain(Azurite.KEY);
    }

    @Test
    void aNewcomerGetsADroppedTableBackUnderASafeName() throws Exception {
        server.execute("CREATE DATABASE shop", "CREATE TABLE shop.customers (id INT PRIMARY KEY)");
        Path config = home.resolve("lifeboat.toml");
        String command;
        try (App app = new App(config)) {
            app.click("add-repository").type("name", "nightly").type("location", repo.location() + "/");
            app.type("endpoint", Servers.minio().endpoint()).type("region", Minio.REGION);
            app.type("access-key", Minio.ACCESS_KEY).type("secret-key", Minio.SECRET_KEY);
            app.click("test").waitFor("connection-result", "It holds 1 backup.").click("save");

            app.type("search", "ord").tick("shop.orders");
            assertThat(app.text("contents")).contains("10,000").doesNotContain("customers");
            app.click("restore").click("add-server").type("name", "production").type("host", "127.0.0.1");
            app.type("port", server.port()).type("user", "dba").type("secret", "a wrong one");
            assertThat(app.click("test").waitFor("connection-result", "dba").text("connection-result"))
                    .containsIgnoringCase("password");
            app.type("secret", PASSWORD)
                    .click("test")
                    .waitFor("connection-result", "MySQL 8.4")
                    .click("save");

            app.click("review").waitFor("objects", "shop.orders_restored");
            command = app.text("command");
            assertThat(app.click("start").text("result"))
                    .contains("Restored 1 table with 10,000 rows", "shop.orders_restored", "Verified");
            assertThat(app.text("settings")).contains("local_infile", "back to");
        }
        assertThat(rowsOf("shop.orders_restored")).isEqualTo(orders);
        assertThat(server.column("SHOW TABLES FROM shop")).containsExactly("customers", "orders_restored");
        assertThat(config).content().contains("production", "nightly").doesNotContain(PASSWORD, Minio.SECRET_KEY);

        server.execute("DROP TABLE shop.orders_restored");
        assertThat(command).endsWith(" -p");
        Command.shell(command + "\"$1\" --no-defaults")
                .with(PASSWORD)
                .env(repo.environment())
                .env("LIFEBOAT_CONFIG", config)
                .succeed();
        assertThat(rowsOf("shop.orders_restored")).as("after %s", command).isEqualTo(orders);
    }

    @Test
    void replacingNeedsTheTargetsNameAndWorksFromTheKeyboard() throws Exception {
        server.execute("CREATE DATABASE shop", "CREATE TABLE shop.orders (id INT)");
        try (App app = App.with(home, repo, server, "dba")) {
            app.waitFor("contents", "shop.orders").click("search").write("orders");
            app.press(KeyCode.DOWN).press(KeyCode.SPACE).press(KeyCode.ALT, KeyCode.R);
            app.usable("review");
            app.write("wrong").press(KeyCode.ENTER);
            assertThat(app.text("refusal")).containsIgnoringCase("password");

            app.press(KeyCode.ESCAPE)
                    .write(PASSWORD)
                    .press(KeyCode.ALT, KeyCode.O)
                    .press(KeyCode.ENTER);
            assertThat(app.waitFor("objects", "replace").text("confirm")).isEmpty();
            assertThat(app.type("confirm", "productio").isDisabled("start")).isTrue();
            assertThat(app.write("n").press(KeyCode.ENTER).text("command")).contains("--overwrite");
            assertThat(server.number("SELECT COUNT(*) FROM shop.orders")).isZero();
            app.press(KeyCode.ALT, KeyCode.R).waitFor("result", "Restored 1 table");
        }
        assertThat(rowsOf("shop.orders")).isEqualTo(orders);
    }

    @Test
    void cancellingAndClosingPutTheSettingsBackAndTheRestoreResumes() throws Exception {
        List<List<String>> original = server.rows(GLOBALS);
        try (Toxiproxy.Link link = Toxiproxy.to(Servers.minio().port())) {
            Repo slow = new Repo(repo.location(), Servers.minio().environment(link.port()));
            // Each connection passes the small objects at once, and then trickles.
            var brake = link.proxy().toxics().bandwidth("brake", ToxicDirection.DOWNSTREAM, 12);
            try (App app = App.with(home, slow, server, "root")) {
                app.tick("shop").click("restore").click("review").click("start").waitFor("tables", "rows");
                assertThat(server.rows(GLOBALS)).isNotEqualTo(original);
                app.click("cancel").waitFor("result", "Stopped");
                assertThat(server.rows(GLOBALS)).isEqualTo(original);
                assertThat(app.text("settings")).contains("back to").doesNotContain("(was");

                app.click("resume").waitFor("settings", "(was");
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> !server.rows(GLOBALS).equals(original));
            }
            assertThat(server.rows(GLOBALS)).as("after closing the window").isEqualTo(original);

            brake.remove();
            try (App app = App.with(home, slow, server, "root")) {
                app.tick("shop").click("restore").click("review").waitFor("resuming", "interrupted");
                app.click("start").waitFor("result", "Restored 2 tables with 10,000 rows");
            }
        }
        assertThat(rowsOf("shop_restored.orders")).isEqualTo(orders);
        assertThat(server.rows(GLOBALS)).isEqualTo(original);
    }

    @Test
    void aTableThatAppearsAfterThePlanIsNotReplaced() throws Exception {
        server.execute("CREATE DATABASE shop", "CREATE TABLE shop.orders (id INT)");
        try (App app = App.with(home, repo, server, "root")) {
            app.tick("shop")
                    .click("restore")
                    .click("as-original")
                    .click("review")
                    .type("confirm", "production");
            server.execute("CREATE TABLE shop.customers (id INT)", "INSERT INTO shop.customers VALUES (9)");
            app.click("start").waitFor("result", "shop.customers has appeared");
        }
        assertThat(server.column("SELECT id FROM shop.customers")).containsExactly("9");
    }

    @Test
    void anUnreachableBucketIsExplainedAndCanBeTriedAgain() throws Exception {
        try (Toxiproxy.Link link = Toxiproxy.to(Servers.minio().port())) {
            link.proxy().disable();
            try (App app = App.with(
                    home, new Repo(repo.location(), Servers.minio().environment(link.port())), server, "root")) {
                assertThat(app.text("listing-failure"))
                        .contains(String.valueOf(link.port()))
                        .containsIgnoringCase("check");
                link.proxy().enable();
                app.click("list-again").waitFor("backups", "monday");
            }
        }
    }

    @Test
    void damageInABackupTakenHereIsNamedByVerifyAndByRestore() throws Exception {
        server.execute(
                "CREATE DATABASE shop",
                "CREATE TABLE shop.orders (id INT PRIMARY KEY)",
                "INSERT INTO shop.orders VALUES (1)");
        Repo folder = new Repo(Files.createDirectory(home.resolve("backups")).toString(), Map.of());
        try (App app = App.with(home, folder, server, "root")) {
            app.usable("edit-repository");
            app.click("back-up")
                    .click("start")
                    .waitFor("result", "1 table and 1 row")
                    .click("done");
            app.click("verify").waitFor("result", "is whole").click("done");

            Path chunk;
            try (Stream<Path> files = Files.walk(folder.path())) {
                chunk = files.filter(file -> file.toString().contains(".tsv"))
                        .findFirst()
                        .orElseThrow();
            }
            Files.write(chunk, new byte[(int) Files.size(chunk)]);
            String name = chunk.getFileName().toString();
            assertThat(app.click("verify").text("result")).contains("damaged", name);
            app.click("done")
                    .tick("shop.orders")
                    .click("restore")
                    .click("review")
                    .click("start");
            assertThat(app.text("result")).contains(name).doesNotContain("Restored");
        }
    }

    @Test
    void anEncryptedBackupOpensWithItsIdentityAlone() throws Exception {
        server.execute(
                "CREATE DATABASE shop",
                "CREATE TABLE shop.orders (id INT PRIMARY KEY)",
                "INSERT INTO shop.orders VALUES (7)");
        Path key = home.resolve("key");
        Command.of("age-keygen", "-o", key).succeed();
        Command.of("age-keygen", "-o", home.resolve("other")).succeed();
        Repo folder = Repo.folder();
        String recipient =
                Command.of("age-keygen", "-y", key).succeed().stdout().strip();
        Lifeboat.succeed("backup", folder, server, "--recipient", recipient);
        try (App app = App.with(home, folder, server, "root")) {
            app.click("unlock").waitFor("contents-failure", "No identity file");
            app.click("verify").waitFor("result", "not decrypted").click("done");
            app.type("identity", home.resolve("other")).click("unlock");
            app.waitFor("contents-failure", recipient);
            app.type("identity", key)
                    .click("unlock")
                    .tick("shop.orders")
                    .click("restore")
                    .click("review");
            assertThat(app.text("command")).contains("--identity " + key);
            app.click("start").waitFor("result", "Restored 1 table");
        }
        assertThat(server.column("SELECT id FROM shop.orders_restored")).containsExactly("7");
    }

    @Test
    void aDumpFileLoadsIntoAnotherSchema() throws Exception {
        Path dump = Files.writeString(
                home.resolve("shop.sql"), "CREATE TABLE t (id INT);\nINSERT INTO t VALUES (1), (2);\n");
        try (App app = App.with(home, repo, server, "root")) {
            app.click("show-dump")
                    .type("dump", dump)
                    .type("schema", "shop_copy")
                    .click("review");
            app.waitFor("objects", "shop_copy.t").click("start").waitFor("result", "2 rows");
        }
        assertThat(server.column("SELECT id FROM shop_copy.t")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void aPhysicalBackupBecomesADataDirectoryAtAPointInTime() throws Exception {
        Repo folder = Repo.folder();
        String drop;
        try (DatabaseServer source = DatabaseServer.start(Product.MARIADB, "--log-bin=binlog", "--binlog-format=ROW")) {
            source.execute(
                    "CREATE DATABASE shop",
                    "CREATE TABLE shop.t (id INT PRIMARY KEY)",
                    "INSERT INTO shop.t VALUES (1)");
            Lifeboat.succeed("backup", "--physical", folder, source);
            source.execute("INSERT INTO shop.t VALUES (2)", "DROP TABLE shop.t");
            drop = source.value("SELECT @@gtid_binlog_pos");
            Lifeboat.succeed("binlog", "archive", folder, source);
        }
        Path datadir = home.resolve("data");
        try (App app = App.with(home, folder, server, "root")) {
            app.click("restore")
                    .type("datadir", datadir)
                    .type("until", drop)
                    .click("review")
                    .click("start");
            assertThat(app.text("result")).contains("ready to start", "replayed 1 transaction");
        }
        try (DatabaseServer recovered = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(recovered.column("SELECT id FROM shop.t")).containsExactly("1", "2");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void withoutADisplayTheCommandSaysWhatIsMissing() {
        Result refused = Lifeboat.run("gui").expectExit(2);
        assertThat(refused.stderr()).contains("DISPLAY is not set", "lifeboat restore");
    }

    private static List<List<String>> rowsOf(String table) {
        return server.rows("SELECT id, HEX(note) FROM " + table + " ORDER BY id");
    }
}
