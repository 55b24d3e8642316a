package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.dump.Consistency;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The matrix of docs/versions.md. */
@Tag("wide")
class VersionsIT {
    private static final String SHOP = """
            CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop;
            CREATE TABLE customers (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(40), old VARCHAR(9) CHARACTER SET utf8, joined TIMESTAMP NULL, KEY (name));
            CREATE TABLE orders (id BIGINT PRIMARY KEY, customer INT, f FLOAT DEFAULT 1.2345678, d DECIMAL(30,10), e ENUM('2','1','😀'), b BIT(9), j JSON,
              raw BLOB, twice BIGINT AS (id * 2), FOREIGN KEY (customer) REFERENCES customers (id));
            INSERT INTO customers SELECT n, CONCAT('é😀', n), 'ł', FROM_UNIXTIME(1600000000 + n) FROM %1$s;
            INSERT INTO orders (id, customer, f, d, e, b, j, raw) SELECT n * n, n, n / 7, n / 3, 1 + n %% 3, n %% 512, '{"a": [1, "é"]}', UNHEX(MD5(n)) FROM %1$s;
            CREATE FUNCTION seven() RETURNS INT DETERMINISTIC RETURN 7;
            CREATE VIEW totals AS SELECT COUNT(*) * seven() AS total FROM orders;
            CREATE TRIGGER doubling BEFORE INSERT ON customers FOR EACH ROW SET NEW.name = CONCAT(NEW.name, NEW.name);
            CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01 00:00:00' DO DELETE FROM orders;
            """.formatted(TestBackup.numbers(1000));
    private static final String ROWS = """
            SELECT c.id, HEX(name), HEX(old), UNIX_TIMESTAMP(joined), o.id, HEX(POINT(f, 0)), d, HEX(e), b + 0, CONCAT(j), HEX(raw), twice
            FROM shop.customers c JOIN shop.orders o ON customer = c.id ORDER BY c.id""";

    /** RoundTripIT does the same for MySQL 8.4 and MariaDB in every run. */
    @ParameterizedTest
    @CsvSource({"MYSQL_8_0, MYSQL_8_0", "MYSQL_9, MYSQL_9", "MYSQL_8_0, MYSQL", "MYSQL, MYSQL_9"})
    void theAwkwardDataComesBack(Product from, Product to) throws IOException {
        try (DatabaseServer source = DatabaseServer.start(from);
                DatabaseServer target = DatabaseServer.start(
                        to, "--default-time-zone=+08:00", "--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES")) {
            // MySQL 9 has moved MD5(), which the test data and the judge use, into a component.
            Stream.of(source, target)
                    .filter(server -> server.product() == Product.MYSQL_9)
                    .forEach(server -> server.execute("INSTALL COMPONENT 'file://component_classic_hashing'"));
            // There it takes only strings.
            source.load(Files.readString(Tools.data("awkward/common.sql"))
                    .replace("MD5(a.n * 256 + b.n)", "MD5(CONCAT(a.n * 256 + b.n))"));
            source.load(Tools.data("awkward/mysql.sql"), Tools.data("awkward/more.sql"));
            if (from == Product.MYSQL_9) {
                source.execute(
                        "CREATE TABLE awkward.vectors (v VECTOR(2))",
                        "INSERT INTO awkward.vectors VALUES (TO_VECTOR('[0.1, -3e38]')), (X'5C4E0A0900000000')");
            }

            TestBackup backup =
                    TestBackup.of(source, "awkward*").chunkSize(16 * Core.KIB).run();
            Result restore = backup.restoreTo(target);

            assertThat(backup.omitted())
                    .isSubsetOf("table awkward_mysql.json_doubles", "table awkward_mysql.json_typed_scalars");
            assertThat(backup.result().consistency()).isEqualTo(Consistency.GLOBAL_LOCK);
            assertThat(backup.result().binlog()).isNotNull();
            assertThat(RoundTripIT.exactPart(target))
                    .as(restore.toString())
                    .containsExactlyElementsOf(RoundTripIT.exactPart(source));
            assertThat(restore.expectExit(3).stderr().lines().filter(line -> line.startsWith("Skipped or inexact")))
                    .anyMatch(line -> line.contains("json_typed_scalars"))
                    .allMatch(line ->
                            line.matches(".* awkward_mysql\\.(json_doubles|json_typed_scalars|orphan_definer):.*"));
        }
    }

    /** {@code named} is what the restore must mention for having changed it. */
    @ParameterizedTest
    @CsvSource({
        "MYSQL_5_7, MYSQL_5_7, 0, ''",
        "MYSQL_5_7, MYSQL, 0, NO_AUTO_CREATE_USER",
        "MARIADB, MYSQL, 0, NO_AUTO_CREATE_USER",
        "MYSQL, MARIADB, 3, utf8mb4_0900_ai_ci",
        "MARIADB_10_5, MARIADB_10_5, 0, ''",
        "MARIADB_10_5, MARIADB, 0, ''",
        "MARIADB, MARIADB_11_8, 0, ''",
        "MARIADB_11_8, MARIADB_11_8, 0, ''"
    })
    void anOrdinarySchemaCrossesOver(Product from, Product to, int exitCode, String named) {
        try (DatabaseServer source = DatabaseServer.start(from, "--log-bin=binlog");
                DatabaseServer target = DatabaseServer.start(to)) {
            source.load(SHOP);

            TestBackup backup =
                    TestBackup.of(source, "shop").chunkSize(16 * Core.KIB).run();
            Result restore = backup.restoreTo(target);

            assertThat(backup.omitted()).isEmpty();
            assertThat(backup.result().binlog()).isNotNull();
            assertThat(restore.expectExit(exitCode).stderr()).contains(named);
            assertThat(target.rows(ROWS)).hasSize(1000).isEqualTo(source.rows(ROWS));
            assertThat(target.number("SELECT total FROM shop.totals")).isEqualTo(7000);
            assertThat(target.column("SHOW TRIGGERS FROM shop")).containsExactly("doubling");
            assertThat(target.rows("SHOW EVENTS FROM shop")).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL_5_7", "MYSQL_8_0"})
    void olderServersNameJsonThatHoldsADecimal(Product product) {
        try (DatabaseServer source = DatabaseServer.start(product)) {
            source.execute(
                    "CREATE DATABASE shop",
                    "CREATE TABLE shop.plain SELECT JSON_OBJECT('version', 'v1.5', 'n', JSON_ARRAY(1, TRUE)) j",
                    "CREATE TABLE shop.member SELECT JSON_OBJECT('price', 123456.78) j",
                    "CREATE TABLE shop.element SELECT JSON_ARRAY(123456.78) j",
                    "CREATE TABLE shop.day SELECT JSON_ARRAY(DATE '2020-01-02') j");

            assertThat(TestBackup.of(source, "shop").run().omitted())
                    .containsExactlyInAnyOrder("table shop.member", "table shop.element", "table shop.day");
        }
    }

    @Test
    void whatMysqlCannotHoldIsRefusedBeforeAnyChange() {
        try (DatabaseServer source = DatabaseServer.start(Product.MARIADB);
                DatabaseServer target = DatabaseServer.start(Product.MYSQL)) {
            source.load(Tools.data("awkward/mariadb.sql"));

            Result restore = TestBackup.of(source, "awkward*").run().restoreTo(target);

            assertThat(restore.expectExit(5).stderr()).contains("inet_uuid", "versioned");
            assertThat(target.column("SHOW DATABASES LIKE 'awkward%'")).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"MARIADB, MARIADB_11_8", "MARIADB_11_8, MARIADB", "MARIADB_10_5, MARIADB_11_8", "MARIADB, MARIADB_10_5"
    })
    void theCurrentRowsOfAVersionedTableStayCurrent(Product from, Product to) {
        boolean takesHistory = to != Product.MARIADB_10_5;
        try (DatabaseServer source = DatabaseServer.start(from);
                DatabaseServer target = DatabaseServer.start(to)) {
            source.load("""
                    CREATE DATABASE past COLLATE utf8mb4_general_ci; USE past;
                    CREATE TABLE implicit (id INT AUTO_INCREMENT PRIMARY KEY, v TEXT) WITH SYSTEM VERSIONING;
                    CREATE TABLE explicit (since TIMESTAMP(6) AS ROW START, id INT PRIMARY KEY, till TIMESTAMP(6) AS ROW END, v TEXT,
                        PERIOD FOR SYSTEM_TIME (since, till)) WITH SYSTEM VERSIONING;
                    INSERT INTO implicit VALUES (1, 'a'), (2, 'b'), (3, NULL); INSERT INTO explicit (id, v) SELECT * FROM implicit;
                    UPDATE implicit SET v = 'c\\td' WHERE id = 1; UPDATE explicit SET v = 'c' WHERE id = 1;
                    DELETE FROM implicit WHERE id = 2; DELETE FROM explicit WHERE id = 2;
                    """);
            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, source, "--name", "b");

            for (String localInfile : List.of("ON", "OFF")) {
                target.execute("SET GLOBAL local_infile = " + localInfile);
                Result restore =
                        Lifeboat.run("restore", "b", repo, target, "--verify", "--overwrite", "--tuning", "none");

                assertThat(restore.expectExit(takesHistory ? 0 : 3).stderr().contains("only its current rows"))
                        .isEqualTo(!takesHistory);
                for (String table : List.of("past.implicit", "past.explicit")) {
                    String current = "SELECT id, v FROM %s ORDER BY id".formatted(table);
                    assertThat(target.rows(current)).hasSize(2).isEqualTo(source.rows(current));
                    assertThat(target.number("SELECT COUNT(*) FROM %s FOR SYSTEM_TIME ALL".formatted(table)))
                            .isEqualTo(takesHistory ? 4 : 2);
                }
            }
            if (to == Product.MARIADB_11_8 && from == Product.MARIADB) {
                Path dump = source.client("mysqldump", "--dump-history", "--databases", "past")
                        .succeed()
                        .stdoutFile();
                assertThat(Lifeboat.run("import", dump, target, "--overwrite")
                                .expectExit(3)
                                .stderr())
                        .contains("takes them for history");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"MARIADB_10_5", "MARIADB_11_8"})
    void otherReleasesOfMariaDbAreRecoveredToAPoint(Product product) {
        try (DatabaseServer source = DatabaseServer.start(product, "--log-bin=binlog", "--binlog-format=ROW");
                DatabaseServer target = DatabaseServer.start(product)) {
            source.load(Tools.data("awkward/common.sql"));
            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, source, "--name", "b");
            source.load(SHOP);
            Lifeboat.succeed("binlog", "archive", repo, source);

            Lifeboat.succeed("restore", "b", repo, target, "--until", "end", "--server-bin", product.bin());

            assertThat(target.fingerprint("awkward%", "shop"))
                    .containsExactlyElementsOf(source.fingerprint("awkward%", "shop"));
        }
    }

    @Test
    void namesThatDifferOnlyInCaseAreNotMergedOnAServerThatFoldsThem() {
        Database source = Servers.mariadb();
        try (DatabaseServer target = DatabaseServer.start(Product.MARIADB, "--lower-case-table-names=1")) {
            source.load(
                    "CREATE DATABASE Cased; USE Cased; CREATE TABLE Orders SELECT 1 n; CREATE TABLE orders SELECT 2 n; CREATE VIEW Sums AS SELECT n FROM Orders");
            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, source, "--name", "b", "--database", "Cased");

            assertThat(Lifeboat.run("restore", "b", repo, target).expectExit(5).stderr())
                    .contains("Cased.orders");
            Lifeboat.succeed("restore", "b", repo, target, "--exclude", "Cased.orders", "--verify");
            assertThat(target.column("SELECT n FROM cased.sums")).containsExactly("1");
        } finally {
            source.dropSchemas("Cased");
        }
    }
}
