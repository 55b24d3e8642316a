package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.recovery.RunningServer;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.vendor.PrivateServer;
import dev.lifeboat.core.vendor.VendorPrograms;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RecoveryIT {
    /** DDL, a trigger, a rotation, and one UPDATE that is longer than the packet limit of the targets. */
    private static void work(Shop shop) {
        shop.server.execute(
                "USE pitr_shop",
                "CREATE TABLE `größe` (id INT PRIMARY KEY, at TIMESTAMP(6) DEFAULT NOW(6), s VARCHAR(9) DEFAULT 'é;')",
                "CREATE TRIGGER sized AFTER INSERT ON orders FOR EACH ROW BEGIN INSERT INTO `größe` (id) VALUES (NEW.id); END",
                "INSERT INTO orders WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 399) SELECT i, REPEAT(MD5(i), 200) FROM n",
                "FLUSH BINARY LOGS",
                "UPDATE orders SET note = REVERSE(note)",
                "CREATE USER pitr_user",
                "INSERT INTO pitr_other.log VALUES (1)");
    }

    /** A moment after every commit so far and before any later one, even in a log of whole seconds. */
    private static String nextSecond(Database server) {
        long next = server.number("SELECT UNIX_TIMESTAMP()") + 1;
        await().atMost(Duration.ofMinutes(1)).until(() -> server.number("SELECT UNIX_TIMESTAMP()") >= next);
        return Instant.ofEpochSecond(next).atOffset(ZoneOffset.ofHours(2)).toString();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void bringsBackTheMomentBeforeADropFromAnEncryptedLogicalBackup(Product product) {
        String[] targetOptions = product.isMariaDb()
                ? new String[] {"--max-allowed-packet=3M"}
                : new String[] {"--max-allowed-packet=3M", "--gtid-mode=ON", "--enforce-gtid-consistency=ON"};
        try (Shop shop = Shop.withGtids(product);
                DatabaseServer target = DatabaseServer.start(product, targetOptions)) {
            Path key = Scratch.folder().resolve("key");
            Command.of(Tools.program("age-keygen"), "-o", key).succeed();
            String recipient = Command.of(Tools.program("age-keygen"), "-y", key)
                    .succeed()
                    .stdout()
                    .strip();
            shop.backup("before", "--recipient", recipient);
            work(shop);
            if (!product.isMariaDb()) {
                shop.server.execute("SET gtid_next = 'AUTOMATIC:night'", "INSERT INTO pitr_other.log VALUES (2)");
                shop.server.execute("SET binlog_transaction_compression = ON", "INSERT INTO pitr_other.log VALUES (3)");
            }
            List<String> wanted = shop.server.fingerprint("pitr%");
            String moment = nextSecond(shop.server);
            shop.server.execute("DROP TABLE pitr_shop.orders");
            shop.backup("after", "--recipient", recipient);
            Lifeboat.succeed("binlog", "archive", shop.repo, shop.server, "--recipient", recipient);

            shop.restore("latest", target, "--until", moment, "--identity", key).expectExit(0);

            assertThat(target.fingerprint("pitr%")).isEqualTo(wanted);
            assertThat(target.column("SELECT user FROM mysql.user")).contains("pitr_user");
            if (!product.isMariaDb()) {
                assertThat(target.value("SELECT @@gtid_executed")).contains(":night:1");
                target.dropSchemas("pitr%");
                assertThat(shop.restore("before", target, "--until", moment, "--identity", key)
                                .expectExit(5)
                                .stderr())
                        .contains("in silence");
                assertThat(target.column("SHOW DATABASES LIKE 'pitr%'")).isEmpty();
            }
        }
    }

    @Test
    void stopsAtATimeAfterAPhysicalBackup() {
        try (Shop shop = new Shop(Product.MARIADB)) {
            shop.backup("files", "--physical");
            work(shop);
            List<String> wanted = shop.server.fingerprint("pitr%");
            String moment = nextSecond(shop.server);
            shop.server.execute("DROP TABLE pitr_shop.orders");
            shop.archive();
            Path datadir = Scratch.folder().resolve("data");

            shop.restore("files", "--datadir", datadir, "--until", moment).expectExit(0);

            try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
                assertThat(restored.fingerprint("pitr%")).isEqualTo(wanted);
                assertThat(restored.column("SELECT user FROM mysql.user"))
                        .contains("pitr_user")
                        .doesNotContain("lifeboat_private");
            }
            Scratch.delete(datadir);
        }
    }

    @Test
    void replaysStatementsIntoADataDirectoryAndSaysWhatASecondCannotTell() {
        try (Shop shop = new Shop(
                Product.MARIADB, "--binlog-format=MIXED", "--log-bin-compress", "--log-bin-compress-min-len=10")) {
            long ahead = shop.server.number("SELECT UNIX_TIMESTAMP()") + 3600;
            shop.server.execute(
                    "SET timestamp = " + ahead,
                    "CREATE TABLE pitr_shop.counted (id SERIAL, r DOUBLE, s TEXT, at DATETIME)");
            shop.backup("base");
            shop.server.execute(
                    "SET timestamp = " + (ahead + 10),
                    "SET @s = 'é'",
                    "INSERT INTO pitr_shop.counted VALUES (NULL, RAND(), @s, NOW())",
                    "XA START 'x'",
                    "INSERT INTO pitr_other.log VALUES (1)",
                    "XA END 'x'",
                    "XA PREPARE 'x'",
                    "XA COMMIT 'x'",
                    "INSERT INTO pitr_other.log VALUES (2)");
            List<String> wanted = shop.server.fingerprint("pitr%");
            shop.server.execute("SET timestamp = " + (ahead + 20), "DROP DATABASE pitr_shop");
            shop.archive();
            ArchiveIT.assertFails(
                    Failure.Kind.REFUSED,
                    "it holds",
                    () -> shop.summary("base", Instant.ofEpochSecond(ahead - 1).toString()));
            ArchiveIT.assertFails(
                    Failure.Kind.REFUSED, "logged as a statement", () -> shop.summary("base", "end", "pitr_shop"));
            Path datadir = Scratch.folder().resolve("data");

            Result result = shop.restore(
                    "base", "--datadir", datadir, "--json", "--until", Instant.ofEpochSecond(ahead + 20, 500_000_000));

            assertThat(result.expectExit(3).stderr()).contains("whole seconds");
            assertThat(result.json().get("name").asText()).isEqualTo("base");
            assertThat(result.json().at("/replay/transactions").asInt()).isEqualTo(4);
            try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir, "--skip-grant-tables")) {
                assertThat(restored.fingerprint("pitr%")).isEqualTo(wanted);
            }
            Scratch.delete(datadir);
        }
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_0", "MYSQL_9"})
    void worksOnOtherVersions(Product product) {
        try (Shop shop = Shop.withGtids(product);
                DatabaseServer target =
                        DatabaseServer.start(product, "--gtid-mode=ON", "--enforce-gtid-consistency=ON")) {
            shop.backup("base");
            shop.archive();
            shop.order(2);
            shop.server.execute(
                    "FLUSH BINARY LOGS",
                    "ALTER TABLE pitr_shop.orders ADD n INT",
                    "UPDATE pitr_shop.orders SET n = id");
            String drop = shop.gtidOf("DROP TABLE pitr_shop.orders");
            shop.archive();

            shop.restore("base", target, "--until", drop).expectExit(0);

            assertThat(target.column("SELECT CONCAT_WS(' ', id, HEX(note), n) FROM pitr_shop.orders ORDER BY id"))
                    .containsExactly("1 005C27FF 1", "2 005C27FF 2");
        }
    }

    @Tag("wide")
    @Test
    void replaysIntoAMysqlDataDirectoryUnderTheSameGtids() {
        try (Shop shop = Shop.withGtids(Product.MYSQL)) {
            shop.backup("base");
            String kept = shop.gtidOf("INSERT INTO pitr_other.log VALUES (1)");
            String drop = shop.gtidOf("DROP DATABASE pitr_other");
            shop.archive();
            Path datadir = Scratch.folder().resolve("data");

            shop.restore("base", "--datadir", datadir, "--until", drop).expectExit(0);

            VendorPrograms programs = VendorPrograms.of(Product.MYSQL.bin());
            try (PrivateServer restored = PrivateServer.open(
                            programs,
                            ServerVersion.Flavour.MYSQL,
                            datadir,
                            ServerEnvironment.UNKNOWN,
                            List.of(),
                            Job.silent());
                    Server server = Server.connect(restored.settings(), Job.silent());
                    Session session = server.open()) {
                assertThat(session.column("SELECT id FROM pitr_other.log")).containsExactly("1");
                assertThat(session.text("SELECT @@global.gtid_executed")).isEqualTo(kept);
            }
            Scratch.delete(datadir);
        }
    }

    @Test
    void recoversOneSchemaWithoutGtidsAndFailsLoudlyWhereTheTargetDiffers() {
        Database target = Servers.secondMysql();
        try (Shop shop = new Shop(Product.MYSQL)) {
            shop.backup("one", "--database", "pitr_shop");
            work(shop);
            shop.archive();

            shop.restore("one", target, "--until", "end").expectExit(0);
            assertThat(target.fingerprint("pitr%")).isEqualTo(shop.server.fingerprint("pitr_shop"));

            RunningServer again = new RunningServer(Core.root(target), Job.silent());
            shop.plan(
                    "one",
                    "end",
                    Core.everything(),
                    Job.silent(),
                    logs -> ArchiveIT.assertFails(Failure.Kind.FAILED, "already exists", () -> again.replay(logs)));
        } finally {
            target.dropSchemas("pitr%");
        }
    }
}
