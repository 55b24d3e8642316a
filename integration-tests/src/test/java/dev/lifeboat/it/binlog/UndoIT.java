package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class UndoIT {
    private static final String PAIRED =
            "the transaction changed it to or from another row, which was changed or deleted since, or has to stay";

    @Test
    void repairsFourAccidentsInAMixedLog() {
        repairsFourAccidents(Accidents.Setup.MARIADB_MIXED, false);
    }

    @Tag("wide")
    @ParameterizedTest
    @CsvSource({
        "MYSQL_GTIDS_MINIMAL,false",
        "MYSQL_GTIDS_MINIMAL,true",
        "MYSQL_NO_GTIDS,false",
        "MYSQL_NO_GTIDS,true",
        "MARIADB_MIXED,true"
    })
    void repairsFourAccidents(Accidents.Setup setup, boolean physical) {
        try (Accidents shop = new Accidents(setup)) {
            shop.shop.backup("night", physical ? List.of("--physical") : List.of());
            shop.write("UPDATE orders SET note = 'after the backup' WHERE id = 1");

            shop.befall("UPDATE orders SET total = 0, status = 'paid'");
            shop.write(
                    "UPDATE orders SET note = 'another column' WHERE id = 2",
                    "UPDATE orders SET total = 5 WHERE id = 3");
            JsonNode update = shop.run(
                            "undo", shop.find("--table", "live.orders", "--min-rows", 100), "--apply", "--json")
                    .expectExit(3)
                    .json();
            assertThat(update.get("conflicts").findValuesAsText("key")).containsExactly("id=3");
            assertThat(update.at("/privateServer/schemas").toString()).isEqualTo(physical ? "null" : "[\"live\"]");
            shop.assertRepaired();

            shop.befall("DELETE FROM customers WHERE id > 100");
            shop.write(
                    "INSERT INTO customers VALUES (4294967295, 'new', 'Bergen')", "DELETE FROM customers WHERE id = 7");
            shop.run("undo", shop.find("--table", "live.customers", "--min-rows", 100), "--apply")
                    .expectExit(0);
            shop.assertRepaired();

            shop.befall("TRUNCATE prices");
            shop.write("INSERT INTO prices VALUES ('later', 1)");
            shop.run("undo", shop.find("--ddl"), "--apply").expectExit(0);
            shop.assertRepaired();

            shop.befall("DROP TABLE tags");
            shop.write("UPDATE prices SET price = 2 WHERE sku = 'later'");
            shop.run("undo", shop.find("--ddl"), "--apply").expectExit(0);
            shop.assertRepaired();
        }
    }

    @Test
    void writesGuardedStatementsForMysqlWithoutGtids() throws IOException {
        writesGuardedStatements(Accidents.Setup.MYSQL_NO_GTIDS);
    }

    /** Several at once, through a file that is run after the rows have moved again, and then once more. */
    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = "MARIADB_MIXED")
    void writesGuardedStatements(Accidents.Setup setup) throws IOException {
        try (Accidents shop = new Accidents(setup)) {
            Database server = shop.shop.server;
            server.execute("SET GLOBAL binlog_row_image = MINIMAL");
            shop.write(
                    "CREATE TABLE ranks (id INT PRIMARY KEY, place INT UNIQUE)",
                    "INSERT INTO ranks VALUES (1, 3), (2, 1), (3, 4), (4, 2)",
                    "INSERT INTO audit VALUES ('twice'), ('twice'), ('once')");
            server.execute(
                    "CREATE DATABASE code; USE code",
                    "CREATE VIEW seen AS SELECT 'é' AS e",
                    "CREATE PROCEDURE tidy() BEGIN DO 0; END",
                    "CREATE EVENT due ON SCHEDULE AT '2037-01-01' DO DO 0",
                    setup.product.isMariaDb() ? "CREATE SEQUENCE counter NOCACHE; DO NEXTVAL(counter)" : "DO 0");
            List<String> code = server.fingerprint("code");
            shop.shop.backup("night");
            List<String> accidents = new ArrayList<>();
            for (String accident : List.of(
                    "BEGIN; UPDATE orders SET total = 0; UPDATE ranks SET place = place - 1 ORDER BY place; DELETE FROM audit; COMMIT",
                    "DELETE FROM customers WHERE id > 100",
                    "DROP TABLE tags",
                    "DROP DATABASE code")) {
                accidents.addAll(0, shop.shop.transactionsOf(() -> shop.befall(accident)));
                shop.write("UPDATE orders SET note = CONCAT_WS('+', note, 'x') WHERE id = 2");
            }
            shop.shop.backup("too-late");
            List<String> untouched = shop.shop.server.fingerprint("live");
            Path file = Scratch.folder().resolve("undo.sql");

            Result plan = shop.run("undo", accidents, "--output", file).expectExit(0);

            assertThat(plan.stderr()).contains("loads code, live of backup night", "It needs about");
            assertThat(plan.stdout()).contains("Would create table live.tags", "Nothing was changed");
            assertThat(Files.readString(file)).contains("'é101'");
            assertThat(shop.shop.server.fingerprint("live")).isEqualTo(untouched);
            shop.write(
                    "UPDATE orders SET total = 9 WHERE id = 4",
                    "DELETE FROM customers WHERE id = 5",
                    "INSERT INTO audit VALUES ('once')");
            // Its email is taken, so neither it nor its orders come back.
            server.execute(
                    "SET foreign_key_checks = 1; USE model; DELETE FROM customers WHERE id = 200; DELETE FROM audit WHERE what = 'gone 200'");
            shop.write("UPDATE customers SET email = 'é200' WHERE id = 6");
            server.load(file);
            shop.assertRepaired();
            assertThat(server.fingerprint("code")).isEqualTo(code);

            server.execute(
                    setup.product.isMariaDb() ? "DO NEXTVAL(code.counter)" : "DO 0",
                    "ALTER VIEW code.seen AS SELECT 2");
            List<String> later = server.fingerprint("code");
            server.load(file);
            shop.assertRepaired();
            assertThat(server.fingerprint("code")).isEqualTo(later);
        }
    }

    @Test
    void bringsAwkwardValuesBackBitForBit() throws IOException {
        bringsAwkwardValuesBack(Accidents.Setup.MARIADB_MIXED, false);
    }

    /** Each table is emptied and undone, and then that undo is undone, so that each value is both written and compared. */
    @Tag("wide")
    @ParameterizedTest
    @CsvSource({"MYSQL_GTIDS_MINIMAL,false", "MYSQL_NO_GTIDS,true", "MARIADB_MIXED,true"})
    void bringsAwkwardValuesBack(Accidents.Setup setup, boolean physical) throws IOException {
        try (Shop shop = setup.start()) {
            loadAwkwardData(shop);
            if (physical && !setup.product.isMariaDb()) {
                shop.server.execute("DROP TABLE awkward.engine_myisam"); // CLONE copies only InnoDB.
            }
            shop.backup("night", physical ? List.of("--physical") : List.of());
            List<String> wanted = shop.server.fingerprint("awkward%");
            List<String> tables = shop.server.column(
                    "SELECT CONCAT('`', TABLE_SCHEMA, '`.`', REPLACE(TABLE_NAME, '`', '``'), '`') FROM information_schema.TABLES"
                            + " WHERE TABLE_SCHEMA LIKE 'awkward%' AND TABLE_TYPE = 'BASE TABLE' ORDER BY ENGINE = 'InnoDB'");

            List<String> accident = shop.transactionsOf(() -> shop.server.execute(tables.stream()
                    .map(table -> "DELETE FROM " + table)
                    .collect(Collectors.joining("; ", "SET foreign_key_checks = 0, autocommit = 0; ", "; COMMIT"))));
            List<String> emptied = shop.server.fingerprint("awkward%");
            List<String> repair =
                    shop.transactionsOf(() -> shop.undo(accident, "--apply").expectExit(0));
            assertThat(shop.server.fingerprint("awkward%")).isEqualTo(wanted).isNotEqualTo(emptied);

            shop.undo(repair, "--apply").expectExit(0);
            assertThat(shop.server.fingerprint("awkward%")).isEqualTo(emptied);
        }
    }

    /** Updates go in bulk, where values take another way than in an insert. */
    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MARIADB_MIXED", "MYSQL_GTIDS_MINIMAL"})
    void setsAwkwardValuesBack(Accidents.Setup setup) throws IOException {
        try (Shop shop = setup.start()) {
            loadAwkwardData(shop);
            shop.backup("night");
            List<String> wanted = shop.server.fingerprint("awkward%");
            List<String> updates = shop.server.column("""
                    SELECT CONCAT('UPDATE IGNORE `', TABLE_SCHEMA, '`.`', REPLACE(TABLE_NAME, '`', '``'), '` SET `', REPLACE(COLUMN_NAME, '`', '``'), '` = NULL')
                    FROM information_schema.COLUMNS JOIN information_schema.TABLES USING (TABLE_SCHEMA, TABLE_NAME)
                    WHERE TABLE_SCHEMA LIKE 'awkward%' AND ENGINE = 'InnoDB' AND IS_NULLABLE = 'YES' AND IFNULL(GENERATION_EXPRESSION, '') = '' AND ORDINAL_POSITION < 50""");
            List<String> accident =
                    shop.transactionsOf(() -> shop.server.execute("BEGIN; " + String.join("; ", updates) + "; COMMIT"));
            assertThat(shop.server.fingerprint("awkward%")).isNotEqualTo(wanted);

            shop.undo(accident, "--apply").expectExit(0);

            assertThat(shop.server.fingerprint("awkward%")).isEqualTo(wanted);
        }
    }

    private static void loadAwkwardData(Shop shop) throws IOException {
        boolean mariaDb = shop.product.isMariaDb();
        String awkward = Files.readString(Tools.data("awkward/common.sql"))
                + Files.readString(Tools.data(mariaDb ? "awkward/mariadb.sql" : "awkward/mysql.sql"));
        shop.server.load(awkward.replace("2097152", "209715")
                .replace("5242880", "524288")
                .replace("a.n < 20", "a.n < 2")
                .replace("a.n < 10", "a.n < 2"));
        // No logical backup carries these exactly, and changing the others adds to a history.
        shop.server.execute(
                mariaDb
                        ? "DROP TABLE awkward_maria.versioned"
                        : "DROP TABLE awkward_mysql.json_typed_scalars, awkward_mysql.json_doubles",
                "DROP TABLE awkward.engine_memory",
                "DROP PROCEDURE %s.orphan_definer".formatted(mariaDb ? "awkward_maria" : "awkward_mysql"));
    }

    @Test
    void leavesAndNamesWhatLaterWritesStandInTheWayOf() {
        try (Accidents shop = new Accidents(Accidents.Setup.MARIADB_MIXED)) {
            Database server = shop.shop.server;
            shop.write(
                    "CREATE TABLE ranks (id INT PRIMARY KEY, place INT UNIQUE, seen TIMESTAMP DEFAULT '2020-01-01' ON UPDATE CURRENT_TIMESTAMP)",
                    "INSERT INTO ranks (id, place) VALUES (1, 1), (2, 2), (3, 3)",
                    "CREATE TABLE plain (n INT)",
                    "INSERT INTO plain VALUES (1), (2)");
            shop.shop.backup("night");
            List<String> accident = shop.shop.transactionsOf(
                    () -> shop.befall(
                            "BEGIN; DELETE FROM customers WHERE id IN (1, 2); DELETE FROM orders WHERE id = 3;"
                                    + " INSERT INTO customers VALUES (700, 'oops', ''); UPDATE prices SET sku = 'S1' WHERE sku = 's1'; UPDATE ranks SET place = place - 1, seen = seen; COMMIT"));
            List<String> keyless = shop.shop.transactionsOf(() -> shop.befall("UPDATE plain SET n = n + 10"));
            List<String> altered = shop.shop.transactionsOf(() -> shop.befall("DELETE FROM tags"));
            List<String> rename =
                    shop.shop.transactionsOf(() -> shop.befall("ALTER TABLE tags CHANGE picture image BLOB"));
            shop.befall(
                    "INSERT INTO customers VALUES (800, 'É1', ''); DELETE FROM customers WHERE id = 3; INSERT INTO orders (id, customer) VALUES (5000, 700);"
                            + " ALTER TABLE prices ADD stock INT NOT NULL DEFAULT 0, MODIFY sku VARCHAR(20); UPDATE plain SET n = 99 WHERE n = 11");

            assertThat(shop.shop.undo(altered, "--apply").expectExit(5).stderr())
                    .contains("live.tags", "picture");
            assertThat(shop.shop.undo(rename, "--apply").expectExit(5).stderr())
                    .contains("cannot be undone")
                    .doesNotContain("Starting a private server");
            JsonNode result = shop.shop
                    .undo(accident, keyless, "--apply", "--json")
                    .expectExit(3)
                    .json();

            assertThat(result.get("conflicts"))
                    .extracting(row -> row.get("table").asText() + " "
                            + row.get("key").asText() + ": " + row.get("reason").asText())
                    .containsExactlyInAnyOrder(
                            "live.customers id=1: another row has taken its email since",
                            "live.customers id=700: rows of live.orders refer to it",
                            "live.orders id=1: its parent in live.customers is gone",
                            "live.orders id=1001: its parent in live.customers is gone",
                            "live.orders id=3: its parent in live.customers is gone",
                            "live.items order=1, n=1: its parent in live.orders is gone",
                            "live.items order=1001, n=1: its parent in live.orders is gone",
                            "live.items order=3, n=1: its parent in live.orders is gone",
                            // Nothing shows which of the old rows became 99.
                            "live.plain n=1: " + PAIRED,
                            "live.plain n=2: " + PAIRED,
                            "live.plain n=12: " + PAIRED);
            assertThat(server.column("SELECT n FROM live.plain ORDER BY n")).containsExactly("12", "99");
            assertThat(server.column("SELECT id FROM live.orders WHERE id IN (1, 2, 3, 1002, 5000) ORDER BY id"))
                    .containsExactly("2", "1002", "5000");
            assertThat(server.value("SELECT sku FROM live.prices WHERE sku = 's1'"))
                    .isEqualTo("s1");
            assertThat(server.rows("SELECT * FROM live.ranks ORDER BY id"))
                    .isEqualTo(server.rows("SELECT * FROM model.ranks ORDER BY id"));
        }
    }

    @Test
    void isKilledAndRepeatedUnderASmallTransactionLimit() throws SQLException {
        try (Accidents shop = new Accidents(Accidents.Setup.MARIADB_MIXED)) {
            Database server = shop.shop.server;
            shop.write("INSERT INTO audit SELECT 'more copies than one transaction takes' FROM seq_1_to_2500");
            shop.shop.backup("night");
            List<String> accident = shop.shop.transactionsOf(
                    () -> shop.befall("BEGIN; DELETE FROM audit; DELETE FROM customers WHERE id > 100; COMMIT"));
            server.execute("SET GLOBAL binlog_cache_size = 4096, GLOBAL max_binlog_cache_size = 16384");

            try (Connection blocker = server.connect()) {
                blocker.createStatement().execute("BEGIN;  SELECT * FROM live.items WHERE `order` = 1500 FOR UPDATE");
                try (Running undo = Lifeboat.command("undo", accident, shop.shop.repo, server, "--apply")
                        .start()) {
                    undo.until(() -> server.number("SELECT COUNT(*) FROM live.customers") == 600);
                    undo.signal("KILL").await();
                }
            }
            assertThat(server.number("SELECT COUNT(*) FROM live.items")).isLessThan(1200);
            shop.write("INSERT INTO customers VALUES (900, 'meanwhile', '')");

            shop.shop.undo(accident, "--apply").expectExit(0);
            shop.assertRepaired();
        }
    }

    @Tag("wide")
    @Test
    void undoesMoreRowsThanItsMemoryHolds() {
        try (Shop shop = new Shop(Product.MARIADB)) {
            shop.server.execute("INSERT INTO pitr_shop.orders SELECT seq, seq FROM pitr_shop.seq_2_to_1200000");
            shop.backup("night");
            String wanted = shop.server.rows("CHECKSUM TABLE pitr_shop.orders").toString();
            String accident = shop.gtidOf("DELETE FROM pitr_shop.orders");
            shop.archive();

            Lifeboat.command("undo", accident, shop.repo, shop.server, "--apply")
                    .asShipped()
                    .javaOptions("-Xmx160m")
                    .timeout(Duration.ofMinutes(20))
                    .succeed();

            assertThat(shop.server.rows("CHECKSUM TABLE pitr_shop.orders")).hasToString(wanted);
        }
    }
}
