package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a backup holds, and what it says about whatever it does not. */
class BackupIT {
    private Database database;

    @AfterEach
    void cleanUp() {
        database.dropSchemas("shop%");
        database.execute("DROP USER IF EXISTS narrow, clerk");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aBadObjectIsNamedAndCostsNothingElse(Product product) {
        createShop(product);
        database.execute(
                "USE shop",
                "CREATE TABLE gone (n INT)",
                "CREATE VIEW stale AS SELECT n FROM gone",
                "DROP TABLE gone",
                "CREATE DEFINER = nobody@nowhere VIEW orphan AS SELECT id FROM orders",
                "CREATE DEFINER = nobody@nowhere PROCEDURE orphaned() SELECT 1",
                "CREATE VIEW only_deprecated AS SELECT _utf8mb3'x' AS x",
                "CREATE TABLE discarded (n INT)",
                "CREATE TRIGGER on_discarded BEFORE INSERT ON discarded FOR EACH ROW SET NEW.n = 1",
                "ALTER TABLE discarded DISCARD TABLESPACE");

        TestBackup backup = TestBackup.of(database, "shop").run();

        assertThat(backup.omitted())
                .containsExactlyInAnyOrder("view shop.stale", "view shop.orphan", "table shop.discarded");
        assertThat(backup.warnings())
                .anyMatch(warning -> warning.contains("shop.orphaned") && warning.contains("nobody"));
        Catalog catalog = backup.contents().catalog();
        assertThat(catalog.tables()).extracting(table -> table.name().name()).containsExactly("items", "orders");
        assertThat(catalog.triggers())
                .extracting(trigger -> trigger.name().name())
                .containsExactly("stamp");
        assertThat(backup.lines("orders")).containsExactly("1\t1", "2\t2");

        Database target = Servers.target(product);
        try {
            assertThat(backup.restoreTo(target).expectExit(3).stderr()).contains("shop.stale");
            assertThat(target.number("SELECT COUNT(*) FROM shop.recent")).isEqualTo(2);
        } finally {
            target.dropSchemas("shop");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void whatTheServerHidesFromTheAccountIsNamed(Product product) {
        createShop(product);
        TestBackup.createAccount(database, "narrow", "SELECT ON shop.*");

        TestBackup backup = TestBackup.of(database, "shop").as("narrow").run();

        assertThat(backup.omitted())
                .containsExactlyInAnyOrder(
                        "routines of shop", "triggers of shop", "events of shop", "view shop.recent");
        assertThat(backup.lines("orders")).hasSize(2);
        // Without a temporary table, the member that prints as '?' was found among the rows.
        assertThat(backup.table("orders").table().create().toString()).contains("X'F09F9880'");
    }

    @Test
    void jsonIsNamedIfAnyScalarWouldChangeItsType() {
        database = Servers.source(Product.MYSQL);
        Map<String, String> changing = Map.of(
                "member", "JSON_OBJECT('price', 123456.78)",
                "nested", "JSON_ARRAY(1, JSON_OBJECT('a', JSON_ARRAY('x', 123456.78)))",
                "alone", "CAST(123456.78 AS JSON)",
                "sizes_cancel", "JSON_ARRAY(1234.56, 12345678.91)",
                "whole", "JSON_ARRAY(CAST(5 AS DECIMAL))",
                "signedness", "JSON_ARRAY(CAST(5 AS UNSIGNED))",
                "time", "JSON_ARRAY(DATE '2020-01-02')");
        database.execute("CREATE DATABASE shop", "CREATE TABLE shop.exact (j JSON)", """
                INSERT INTO shop.exact VALUES (NULL), ('null'), ('123456.78'), (JSON_ARRAY(3000000000, 0.5e0)),
                  ('{"a": [123456.78, -1, 18446744073709551615, true, null, "2020-01-02", {}, []]}'),
                  (CONCAT(REPEAT('[', 100), REPEAT(']', 100)))""");
        changing.forEach((table, value) -> database.execute(
                "CREATE TABLE shop.`%s` (j JSON)".formatted(table),
                "INSERT INTO shop.`%s` VALUES ('1.5'), (%s), ('[]')".formatted(table, value)));
        TestBackup.createAccount(database, "narrow", "SELECT, TRIGGER, EVENT, EXECUTE ON shop.*");

        TestBackup backup = TestBackup.of(database, "shop").as("narrow").run();

        assertThat(backup.omitted())
                .containsExactlyInAnyOrderElementsOf(changing.keySet().stream()
                        .map(table -> "table shop." + table)
                        .toList());
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aMergeTableIsNamedUnlessItsMembersAreSaved(Product product) {
        database = Servers.source(product);
        database.execute(
                "CREATE DATABASE shop",
                "CREATE DATABASE shop_old",
                "CREATE TABLE shop.part (n INT) ENGINE = MyISAM",
                "CREATE TABLE shop_old.part (n INT) ENGINE = MyISAM",
                "CREATE TABLE shop.merged (n INT) ENGINE = MERGE UNION = (shop.part, shop_old.part)");

        assertThat(TestBackup.of(database, "shop").table("shop.merged").run().omitted())
                .containsExactly("table shop.merged");
        assertThat(Lifeboat.run("backup", Repo.folder(), database, "--database", "shop")
                        .expectExit(3)
                        .stderr())
                .contains("kept in shop_old.part.");
        assertThat(TestBackup.of(database, "shop*").run().omitted()).isEmpty();
    }

    @Test
    void selectionAndUsageErrors() {
        createShop(Product.MYSQL);
        Repo repo = Repo.folder();

        Result nothing = Lifeboat.run("backup", repo, database, "--table", "shop.odrers");

        assertThat(nothing.expectExit(2).stderr()).contains("shop.odrers");
        assertThat(repo.path().resolve("_events")).doesNotExist();
        Catalog one = TestBackup.of(database, "shop")
                .table("shop.orders")
                .run()
                .contents()
                .catalog();
        assertThat(one.tables()).hasSize(1);
        assertThat(one.triggers()).hasSize(1);
        assertThat(one.routines()).isEmpty();
        assertThat(one.views()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void accountsComeBackWithTheirPasswordsRolesAndGrants(Product product) {
        createShop(product);
        Database target = Servers.target(product);
        Repo repo = Repo.folder();
        database.execute(
                "CREATE ROLE selling",
                "CREATE ROLE looking",
                "GRANT SELECT ON shop.* TO looking",
                "GRANT looking TO selling");
        try {
            TestBackup.createAccount(
                    database, "clerk", "UPDATE (id) ON shop.orders", "EXECUTE ON FUNCTION shop.seven", "selling");
            database.execute(
                    product.isMariaDb() ? "SET DEFAULT ROLE selling FOR clerk" : "SET DEFAULT ROLE selling TO clerk");

            Result backup = Lifeboat.succeed("backup", repo, database, "--database", "shop", "--users", "--name", "b");
            Result restore = Lifeboat.run("restore", repo, "b", target, "--users");

            assertThat(backup.stderr()).contains("password hashes");
            restore.expectExit(0);
            assertThat(target.column("SHOW GRANTS FOR clerk"))
                    .containsExactlyInAnyOrderElementsOf(database.column("SHOW GRANTS FOR clerk"));
            Result login = Command.of(
                            product.program("mysql"),
                            target.as("clerk", TestBackup.PASSWORD),
                            "-Ne",
                            "SELECT COUNT(*) FROM shop.orders")
                    .succeed();
            assertThat(login.stdout()).isEqualTo("2\n");
        } finally {
            Stream.of(database, target)
                    .forEach(server ->
                            server.execute("DROP USER IF EXISTS clerk", "DROP ROLE IF EXISTS selling, looking"));
            target.dropSchemas("shop");
        }
    }

    private void createShop(Product product) {
        database = Servers.source(product);
        database.execute(
                "CREATE DATABASE shop CHARACTER SET utf8mb4",
                "USE shop",
                "CREATE TABLE orders (id INT PRIMARY KEY, mood ENUM('😀', 'plain'))",
                "INSERT INTO orders VALUES (1, 1), (2, 2)",
                "CREATE TABLE items (id INT PRIMARY KEY)",
                "CREATE VIEW recent AS SELECT id FROM orders",
                "CREATE FUNCTION seven() RETURNS INT DETERMINISTIC RETURN 7",
                "CREATE TRIGGER stamp BEFORE INSERT ON orders FOR EACH ROW SET NEW.id = NEW.id");
    }
}
