package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class UndoEdgesIT {
    /** The statements spell their names in another case, and are run from a schema that has no part in them. */
    @Test
    void findsAndUndoesStatementsHoweverTheyNameTheirTables() throws SQLException {
        try (Shop shop = new Shop(Product.MARIADB, "--binlog-format=MIXED", "--lower-case-table-names=1")) {
            Database server = shop.server;
            server.execute(
                    "USE pitr_shop",
                    "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(9))",
                    "CREATE TABLE carts (id INT PRIMARY KEY, customer INT, FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE)",
                    "CREATE TABLE visits (n INT)",
                    "CREATE TABLE part (n INT) ENGINE = MyISAM",
                    "CREATE TABLE parts (n INT) ENGINE = MERGE UNION = (part)",
                    "INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bo')",
                    "INSERT INTO carts VALUES (1, 1), (2, 2)",
                    "INSERT INTO visits SELECT IF(seq > 1500, seq % 3, 7) FROM seq_1_to_1800",
                    "INSERT INTO part VALUES (1)",
                    "CREATE PROCEDURE tidy() DO 0");
            Lifeboat.run("backup", shop.repo, server, "--name", "night");
            server.execute("USE pitr_other", "INSERT INTO PITR_Shop.Carts VALUES (3, 2)");
            String delete = shop.gtidOf("USE pitr_other; DELETE FROM PITR_Shop.Customers");
            String truncate = shop.gtidOf("USE pitr_shop; TRUNCATE Visits");
            String merged = shop.gtidOf("USE pitr_shop; UPDATE parts SET n = 2");
            String drop = shop.gtidOf("USE pitr_shop; DROP PROCEDURE tidy");
            server.execute("INSERT INTO pitr_shop.customers VALUES (1, 'Cy')");
            shop.archive();

            assertThat(search(shop, "--table", "pitr_shop.customers")).contains(delete);
            assertThat(search(shop, "--database", "pitr_shop")).contains(drop);

            List<String> accidents = List.of(delete, truncate, merged, drop);
            try (Connection other = server.connect()) {
                other.createStatement().execute("DO GET_LOCK('lifeboat.undo', 0)");
                assertThat(shop.undo(accidents, "--apply").expectExit(5).stderr())
                        .contains("Another undo");
            }
            Result undone = shop.undo(accidents, "--apply", "--json").expectExit(3);

            assertThat(undone.json().at("/privateServer/schemas")).hasToString("[\"pitr_shop\"]");
            assertThat(undone.stderr()).contains("what was changed through it is not compared");
            assertThat(undone.json().get("conflicts").findValuesAsText("table"))
                    .containsExactlyInAnyOrder("pitr_shop.customers", "pitr_shop.carts");
            assertThat(server.column("SELECT name FROM pitr_shop.customers ORDER BY id"))
                    .containsExactly("Cy", "Bo");
            assertThat(server.column("SELECT id FROM pitr_shop.carts ORDER BY id"))
                    .as("Ann's cart does not become Cy's")
                    .containsExactly("2", "3");
            assertThat(server.column("SELECT COUNT(*) FROM pitr_shop.visits GROUP BY n ORDER BY n"))
                    .containsExactly("100", "100", "100", "1500");
        }
    }

    /** The log gives such a time the length of one without a fraction. */
    @Test
    void neitherCountsNorFollowsRowsWithOldFractionalTimes() {
        try (Shop shop = new Shop(Product.MARIADB, "--mysql56-temporal-format=OFF")) {
            shop.server.execute(
                    "CREATE TABLE pitr_shop.old (id INT PRIMARY KEY, n INT, took TIME(6))",
                    "INSERT INTO pitr_shop.old VALUES (1, 0, '01:02:03.456789'), (2, 0, '00:00:00.5')");
            shop.backup("night");
            String accident = shop.gtidOf("SET binlog_format = STATEMENT; UPDATE pitr_shop.old SET n = 1");
            shop.server.execute("UPDATE pitr_shop.old SET n = 2; UPDATE pitr_shop.old SET n = 1");
            shop.archive();

            assertThat(shop.search(TimeRange.ALL))
                    .filteredOn(each -> !each.ddl() && each.tables().contains("pitr_shop.old"))
                    .hasSize(4)
                    .noneMatch(each -> each.counted() || each.rows() > 0);
            assertThat(shop.undo(List.of(accident), "--apply").expectExit(3).stderr())
                    .containsPattern("later writes to pitr_shop.old.*cannot be read");
            assertThat(shop.server.column("SELECT CONCAT(n, ' ', took) FROM pitr_shop.old ORDER BY id"))
                    .containsExactly("0 01:02:03.456789", "0 00:00:00.500000");
        }
    }

    private static List<String> search(Shop shop, String option, String value) {
        return Lifeboat.succeed("binlog", "search", shop.repo, option, value, "--json")
                .json()
                .findValuesAsText("transaction");
    }

    /** No logical backup has the undo's journal, and the target of a partial restore has no other schema to USE. */
    @Test
    void replaysLogsThatNameSchemasWhichAreNotRestored() {
        try (Shop shop = new Shop(Product.MARIADB, "--binlog-format=MIXED");
                DatabaseServer target = DatabaseServer.start(Product.MARIADB)) {
            shop.server.execute("CREATE DATABASE _lifeboat_undo", "CREATE TABLE _lifeboat_undo.progress (n INT)");
            shop.backup("night");
            shop.server.execute(
                    "USE pitr_other",
                    "INSERT INTO pitr_shop.orders VALUES (2, 'a'), (3, 'a')",
                    "BEGIN; UPDATE pitr_shop.orders SET note = 'b'; INSERT INTO _lifeboat_undo.progress VALUES (1); COMMIT",
                    "DELETE FROM pitr_shop.orders WHERE id = 1",
                    "ALTER TABLE pitr_shop.orders ADD n INT",
                    "SET binlog_format = ROW",
                    "BEGIN; UPDATE pitr_shop.orders SET n = id; INSERT INTO _lifeboat_undo.progress VALUES (2); COMMIT",
                    "DROP DATABASE _lifeboat_undo");
            shop.archive();

            Result part = shop.restore("night", target, "--database", "pitr_shop", "--until", "end")
                    .expectExit(0);
            assertThat(part.stderr()).doesNotContain("private server");
            assertThat(target.fingerprint("pitr_%")).isEqualTo(shop.server.fingerprint("pitr_shop"));

            shop.restore("night", target, "--until", "end", "--overwrite").expectExit(0);
            assertThat(target.fingerprint("pitr_%")).isEqualTo(shop.server.fingerprint("pitr_%"));
        }
    }

    /** The copy lacks the first undo's journal. It becomes a replica, and in the end a server that no GTID ties to the source. */
    @Test
    void reachesACopyThatWasRestoredAfterAnEarlierUndo() {
        try (Replicas pair = new Replicas(
                Product.MARIADB,
                List.of("--log-bin", "--binlog-format=MIXED", "--server-id=1"),
                List.of("--server-id=2"))) {
            Database source = pair.first;
            Database copy = pair.second;
            source.execute(
                    "CREATE DATABASE pitr_shop; USE pitr_shop",
                    "CREATE TABLE bag (n INT); INSERT INTO bag VALUES (1), (1), (2)",
                    "CREATE TABLE orders (id INT PRIMARY KEY, n INT); INSERT INTO orders VALUES (1, 0)");
            List<String> wanted = source.fingerprint("pitr_shop");
            pair.backup(source);
            String first = befall(pair, "DELETE FROM pitr_shop.bag WHERE n = 1");
            assertThat(Lifeboat.succeed("undo", first, pair.repo, source, "--apply")
                            .stderr())
                    .contains("DROP DATABASE IF EXISTS _lifeboat_undo");

            String second = befall(pair, "USE pitr_shop; BEGIN; DELETE FROM bag; UPDATE orders SET n = 1; COMMIT");
            Lifeboat.succeed("backup", pair.repo, source, "--name", "seed", "--series", "shop");
            Lifeboat.succeed("restore", pair.repo, copy, "seed");
            copy.execute("SET GLOBAL gtid_slave_pos = '%s'".formatted(second));
            pair.follow(copy, source);
            assertThat(Lifeboat.run("undo", first, second, pair.repo, source, "--apply")
                            .expectExit(5)
                            .stderr())
                    .contains(first + " did to pitr_shop.bag has been undone before");
            Lifeboat.succeed("undo", second, pair.repo, source, "--apply");
            // Its own statements, which are not archived, are no later writes.
            assertThat(Lifeboat.succeed("undo", second, pair.repo, source, "--json")
                            .json()
                            .get("changes"))
                    .isEmpty();
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(copy.fingerprint("pitr_shop"))
                            .as(() -> copy.rows("SHOW REPLICA STATUS").toString())
                            .isEqualTo(wanted));

            pair.promote(copy);
            copy.execute(
                    "SET GLOBAL gtid_slave_pos = ''",
                    "USE pitr_shop; DROP DATABASE _lifeboat_undo; DELETE FROM bag; UPDATE orders SET n = 1");
            Lifeboat.run("undo", second, pair.repo, copy, "--apply").expectExit(5);
            assertThat(Lifeboat.run("undo", second, pair.repo, copy, "--apply", "--other-server")
                            .expectExit(3)
                            .stderr())
                    .containsPattern("later writes to pitr_shop.orders.*is of another server");
            assertThat(copy.fingerprint("pitr_shop")).isEqualTo(wanted);
        }
    }

    private static String befall(Replicas pair, String accident) {
        pair.first.execute(accident);
        pair.archive(pair.first);
        return pair.first.value("SELECT @@gtid_binlog_pos");
    }

    /** The server is only set up for such a group, which is all that the undo can go by. */
    @Tag("wide")
    @Test
    void namesTriggersThatAWriteOnAnotherNodeMayMiss() {
        try (Shop shop = new Shop(
                Product.MYSQL,
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--plugin-load-add=group_replication.so",
                "--group-replication-start-on-boot=OFF",
                "--group-replication-single-primary-mode=OFF")) {
            shop.server.execute("CREATE TRIGGER pitr_shop.g BEFORE INSERT ON pitr_shop.orders FOR EACH ROW DO 0");
            shop.backup("night");
            // Only now, since the backup of a member that is not ONLINE exits 3.
            shop.server.execute("SET GLOBAL group_replication_group_name = '8a94f357-aab4-11df-86ab-c80aa9429562'");
            List<String> accident = shop.transactionsOf(() -> shop.server.execute("DELETE FROM pitr_shop.orders"));

            assertThat(shop.undo(accident, "--apply").expectExit(3).stderr())
                    .contains("triggers of pitr_shop.orders", "another node");
            assertThat(shop.server.column("SELECT id FROM pitr_shop.orders")).containsExactly("1");
        }
    }
}
