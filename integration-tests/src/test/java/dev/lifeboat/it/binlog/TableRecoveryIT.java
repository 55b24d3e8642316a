package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TableRecoveryIT {
    @Test
    void takesTablesOntoTheSourceOfAMixedLog() {
        takesTablesOntoTheSource(Accidents.Setup.MARIADB_MIXED);
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_GTIDS_MINIMAL", "MYSQL_NO_GTIDS"})
    void takesTablesOntoTheSource(Accidents.Setup setup) {
        try (Accidents shop = new Accidents(setup)) {
            Database server = shop.shop.server;
            server.execute(
                    "CREATE TRIGGER pitr_other.reaches AFTER INSERT ON pitr_other.log FOR EACH ROW INSERT INTO live.audit VALUES (NEW.id)");
            shop.shop.backup("night");
            shop.run("restore", "night", "--table", "live.prices", "--overwrite")
                    .expectExit(0);
            shop.write(
                    "UPDATE prices SET price = 0 WHERE sku = 's1'",
                    "CREATE TABLE later (id SERIAL)",
                    "INSERT INTO later VALUES (), ()");
            server.execute(
                    "BEGIN", "INSERT INTO pitr_other.log VALUES (1)", "INSERT INTO model.audit VALUES (1)", "COMMIT");
            String accident = shop.shop
                    .transactionsOf(() -> shop.befall("DROP TABLE prices, later, audit"))
                    .get(0);

            Result plan = shop.run(
                            "restore", "latest", "--table", "live.prices", "--until", accident, "--dry-run", "--json")
                    .expectExit(0);
            assertThat(plan.json().at("/privateServer/schemas"))
                    .extracting(JsonNode::asText)
                    .isEqualTo(setup.product.isMariaDb() ? List.of("live", "pitr_other") : List.of("live"));
            assertThat(plan.stderr()).doesNotContain("Starting a private server");
            assertThat(shop.run("restore", "latest", "--table", "live.orders", "--until", accident)
                            .expectExit(5)
                            .stderr())
                    .contains("already has live.orders")
                    .doesNotContain("Starting a private server");

            shop.run(
                            "restore",
                            "latest",
                            "--table",
                            "live.later",
                            "--until",
                            accident,
                            "--rename",
                            "live.later=pitr_shop.copy",
                            "--verify")
                    .expectExit(0);
            assertThat(server.column("SELECT id FROM pitr_shop.copy")).containsExactly("1", "2");

            shop.run("restore", "latest", "--database", "live", "--until", accident, "--overwrite")
                    .expectExit(0);
            shop.assertRepaired();
        }
    }

    @Test
    void takesATableFromAPhysicalBackupOrOneOfSomeTablesAndComparesThem() {
        try (Accidents shop = new Accidents(Accidents.Setup.MARIADB_MIXED)) {
            Database server = shop.shop.server;
            server.execute("SET GLOBAL binlog_format = ROW");
            shop.shop.backup("files", "--physical");
            Lifeboat.succeed("backup", shop.shop.repo, server, "--name", "some", "--table", "live.customers");
            shop.write("DELETE FROM customers WHERE id = 1", "ALTER TABLE tags ADD n INT");
            shop.shop.archive();

            shop.run("restore", "some", "--until", "end", "--rename", "live.customers=pitr_shop.customers")
                    .expectExit(3);
            assertThat(server.number("SELECT COUNT(*) FROM pitr_shop.customers"))
                    .isEqualTo(599);

            shop.befall("DELETE FROM prices");
            shop.run("restore", "files", "--table", "live.prices", "--overwrite")
                    .expectExit(0);
            shop.assertRepaired();

            JsonNode diff = shop.run(
                            "diff", "files", "--table", "live.customers", "--table", "live.prices", "--rows", "--json")
                    .expectExit(3)
                    .json();
            assertThat(diff.get("tables").findValuesAsText("key")).containsExactly("id=1");
            assertThat(diff.get("equalTables").asInt()).isEqualTo(1);

            Path nowhere = Scratch.folder();
            Result lacking = Lifeboat.command(
                            "restore",
                            "files",
                            shop.shop.repo,
                            server,
                            "--table",
                            "live.tags",
                            "--server-bin",
                            Product.MYSQL.bin(),
                            "--work-dir",
                            nowhere.resolve("absent"))
                    .run();
            assertThat(lacking.expectExit(2).stderr()).contains("--work-dir");
        }
    }

    @Test
    void diffsLogicalBackupsWithNoPrivateServerAndNoNoise() {
        Database server = Servers.mysql();
        Repo repo = Repo.folder();
        try {
            server.execute(
                    "CREATE DATABASE diffed COLLATE utf8mb4_unicode_ci",
                    "USE diffed",
                    "CREATE TABLE counted (id SERIAL, s VARCHAR(9), b VARCHAR(9) COLLATE utf8mb4_bin, FULLTEXT (s), KEY (b))",
                    "CREATE TABLE keyed (id INT PRIMARY KEY, e ENUM('x', 'y'), f FLOAT)",
                    "INSERT INTO keyed VALUES (1, 'x', 16777215), (2, 'x', 0), (3, 'x', 0)",
                    "CREATE TABLE bag (s CHAR(1))",
                    "INSERT INTO bag VALUES ('a'), ('a'), ('a')",
                    "CREATE VIEW seen AS SELECT id FROM keyed",
                    "CREATE TRIGGER early BEFORE INSERT ON bag FOR EACH ROW DO 1",
                    "CREATE TRIGGER late BEFORE INSERT ON bag FOR EACH ROW DO 2",
                    "SET time_zone = '+01:00'",
                    "CREATE EVENT due ON SCHEDULE AT '2037-01-01' DO DO 0");
            Lifeboat.succeed("backup", repo, server, "--name", "one", "--database", "diffed");
            Lifeboat.succeed("restore", "one", repo, server, "--overwrite");
            server.execute("INSERT INTO diffed.counted () VALUES ()", "DELETE FROM diffed.counted");
            assertThat(Lifeboat.succeed("diff", "one", repo, server).stdout()).contains("They are equal");

            server.execute(
                    "USE diffed",
                    "UPDATE keyed SET e = 'y', f = 16777214 WHERE id = 1",
                    "UPDATE keyed SET id = 4 WHERE id = 2",
                    "DELETE FROM bag LIMIT 2",
                    "DROP VIEW seen",
                    "DROP TRIGGER early",
                    "CREATE TRIGGER early BEFORE INSERT ON bag FOR EACH ROW DO 1",
                    "SET time_zone = '+02:00'",
                    "ALTER EVENT due ON SCHEDULE AT '2037-01-01'",
                    "ALTER TABLE counted ADD n INT");
            Lifeboat.succeed("backup", repo, server, "--name", "two", "--database", "diffed");
            String backups = Lifeboat.run("diff", "one", "two", repo, "--rows")
                    .expectExit(3)
                    .stdout();
            String live = Lifeboat.run("diff", "one", repo, server, "--rows")
                    .expectExit(3)
                    .stdout();

            assertThat(backups)
                    .contains(
                            "~ table diffed.counted",
                            "+ `n` int DEFAULT NULL",
                            "- view diffed.seen",
                            "+ FOLLOWS diffed.late",
                            "+ time_zone = +02:00",
                            "- s=a  2 times",
                            "~ id=1  e: 'x' -> 'y', f: '16777215' -> '16777214'",
                            "- id=2",
                            "+ id=4")
                    .doesNotContain("id=3");
            assertThat(live.lines().skip(2))
                    .containsExactlyElementsOf(backups.lines().skip(2).toList());
            assertThat(Lifeboat.run("diff", "one", "two", repo, "--table", "diffed.typo")
                            .expectExit(2)
                            .stderr())
                    .contains("matches nothing");
            // MySQL's programs are not on the path.
            assertThat(Lifeboat.run("restore", "one", repo, server, "--table", "diffed.bag", "--until", "end")
                            .expectExit(5)
                            .stderr())
                    .contains("Install the server of MySQL 8.4");
        } finally {
            server.dropSchemas("diffed");
        }
    }
}
