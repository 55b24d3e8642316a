package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the values alone cannot show: who wrote them, and which row a key belonged to. */
class LaterWritesIT {
    @Test
    void keepsThemInAMixedLog() {
        keepsThem(Accidents.Setup.MARIADB_MIXED);
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_GTIDS_MINIMAL", "MYSQL_NO_GTIDS"})
    void keepsThem(Accidents.Setup setup) {
        try (Shop shop = setup.start()) {
            Database server = shop.server;
            boolean mariaDb = setup.product.isMariaDb();
            server.execute(
                    "USE pitr_shop",
                    "CREATE TABLE cells (id INT PRIMARY KEY, status CHAR(4), note CHAR(1))",
                    "INSERT INTO cells (id, status) VALUES (1, 'new'), (2, 'new'), (3, 'new'), (4, 'new'), (5, 'new'), (6, 'new'), (7, 'new')",
                    "CREATE TABLE payments (id INT PRIMARY KEY)",
                    "CREATE TRIGGER pays AFTER INSERT ON payments FOR EACH ROW UPDATE cells SET status = 'paid' WHERE id = NEW.id",
                    "CREATE TABLE typed (n INT, v INT, a MEDIUMINT, b BIGINT UNSIGNED, c DECIMAL(21, 11), d DATETIME(3), e TIMESTAMP(1), f DATE, g BINARY(4),"
                            + " h CHAR(3) CHARACTER SET latin1, i ENUM('x', 'y'), j YEAR, k BIT(9), u "
                            + (mariaDb ? "UUID" : "CHAR(36)")
                            + ", PRIMARY KEY (a, b, c, d, e, f, g, h, i, j, k, u))",
                    "INSERT INTO typed VALUES"
                            + " (1, 0, -5, 18446744073709551615, -1234567890.00000000012, '0987-12-31 23:59:58.012', '2021-10-31 00:30:00.5', '2024-02-29', X'0100', 'é ', 'y', 2155, 257, '6ccd780c-baba-4026-9564-5b8c656024db'),"
                            + " (2, 0, 70000, 0, 0.5, '2026-01-01', '2001-01-01', '1000-01-01', '', '', 'x', 0, 0, '018f3b2a-7c00-7abc-8def-012345678900'),"
                            + " (3, 0, 1, 1, 1, '2026-01-01', '2001-01-01', '2001-01-01', 'a', 'a', 'x', 2001, 1, '6ccd780c-baba-1026-9564-5b8c656024db')",
                    "CREATE TABLE moved (id INT PRIMARY KEY, name CHAR(1) UNIQUE, n INT)",
                    "INSERT INTO moved VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0), (4, 'd', 0)",
                    "CREATE TABLE parts (whole INT, n INT, PRIMARY KEY (whole, n), FOREIGN KEY (whole) REFERENCES moved (id) ON UPDATE CASCADE)",
                    "INSERT INTO parts VALUES (2, 2), (3, 3)",
                    "CREATE TABLE shifted (id INT PRIMARY KEY, name CHAR(1), n INT)",
                    "INSERT INTO shifted VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0)",
                    "CREATE TABLE bag (n INT)",
                    "INSERT INTO bag VALUES (1), (1), (2), (3)",
                    "CREATE TABLE mended (n INT)",
                    "INSERT INTO mended VALUES (1), (2)",
                    "CREATE TABLE owners (id INT PRIMARY KEY, name VARCHAR(9), UNIQUE (name(2)))",
                    "CREATE TABLE pets (id INT PRIMARY KEY, owner INT, mother INT, name VARCHAR(9), UNIQUE (name(2)),"
                            + " FOREIGN KEY (owner) REFERENCES owners (id) ON DELETE CASCADE, FOREIGN KEY (mother) REFERENCES pets (id) ON DELETE CASCADE)",
                    "INSERT INTO owners VALUES (1, 'Ann'), (2, 'Bo')",
                    "INSERT INTO pets VALUES (1, 1, NULL, 'Rex'), (2, 2, NULL, 'Tom'), (4, 2, NULL, 'Mia'), (3, 2, 4, 'Kit')");
            shop.backup("night");
            List<String> accident = shop.transactionsOf(
                    () -> server.execute(
                            "USE pitr_shop; BEGIN; UPDATE cells SET status = 'paid'; UPDATE typed SET v = 1; UPDATE moved SET id = id + 100, n = 1;"
                                    + " UPDATE shifted SET id = id - 1; DELETE FROM bag WHERE n < 3; DELETE FROM mended; DELETE FROM owners; COMMIT"));
            server.execute(
                    "USE pitr_shop",
                    "SET binlog_format = ROW"
                            + (mariaDb
                                    ? ""
                                    : ", binlog_rows_query_log_events = " + (setup == Accidents.Setup.MYSQL_NO_GTIDS)),
                    "UPDATE cells SET status = 'sent' WHERE id = 1; UPDATE cells SET status = 'paid' WHERE id = 1",
                    "UPDATE cells SET status = 'paid', note = 'x' WHERE id = 2",
                    "UPDATE cells SET note = 'x' WHERE id = 3",
                    "DELETE FROM cells WHERE id = 4; INSERT INTO cells VALUES (4, 'paid', NULL)",
                    "UPDATE typed SET v = 2 WHERE n < 3; UPDATE typed SET v = 1 WHERE n < 3",
                    "SET binlog_format = STATEMENT",
                    "USE pitr_other; UPDATE pitr_shop.cells SET status = 'paid' WHERE id = 5; USE pitr_shop",
                    "INSERT INTO payments VALUES (6)",
                    "UPDATE cells SET note = 'y' WHERE id = 7 AND status = 'paid'",
                    "DELETE FROM moved WHERE id = 101; UPDATE moved SET n = 2 WHERE id = 102",
                    "UPDATE shifted SET n = 1 WHERE name = 'b'",
                    "INSERT INTO bag VALUES (2); INSERT INTO mended VALUES (1), (2)",
                    // The server alone finds these taken, when the undo is applied.
                    "INSERT INTO owners VALUES (9, 'Anton'); INSERT INTO pets VALUES (9, 9, NULL, 'Milo')",
                    "INSERT INTO moved VALUES (200, 'e', 0); ALTER TABLE moved ADD rest INT AS (id % 196) VIRTUAL UNIQUE");
            shop.archive();

            Database stranger = mariaDb ? Servers.mariadb() : Servers.mysql();
            assertThat(Lifeboat.run(
                                    "undo",
                                    accident,
                                    shop.repo,
                                    stranger,
                                    "--apply",
                                    "--server-bin",
                                    setup.product.bin())
                            .expectExit(5)
                            .stderr())
                    .contains("is not the server that logged", "--other-server");

            JsonNode result =
                    shop.undo(accident, "--apply", "--json").expectExit(3).json();

            assertThat(rows(server, "cells"))
                    .containsExactly("1 paid", "2 paid x", "3 new x", "4 paid", "5 paid", "6 paid", "7 new y");
            assertThat(server.column("SELECT v FROM pitr_shop.typed ORDER BY n"))
                    .containsExactly("1", "1", "0");
            assertThat(rows(server, "moved")).containsExactly("102 b 2 102", "104 d 1 104", "200 e 0 4", "3 c 0 3");
            assertThat(rows(server, "parts")).containsExactly("102 2", "3 3");
            assertThat(rows(server, "shifted")).containsExactly("0 a 0", "1 b 1", "2 c 0");
            assertThat(rows(server, "bag")).containsExactly("1", "1", "2", "2", "3");
            assertThat(rows(server, "mended")).containsExactly("1", "2");
            assertThat(rows(server, "owners")).containsExactly("2 Bo", "9 Anton");
            assertThat(rows(server, "pets")).containsExactly("2 2 Tom", "9 9 Milo");
            assertThat(result.get("conflicts"))
                    .extracting(row -> row.get("table").asText().substring("pitr_shop.".length()) + " "
                            + row.get("key").asText().replaceFirst(",.*", ""))
                    .containsExactlyInAnyOrder(
                            "cells id=1",
                            "cells id=2",
                            "cells id=4",
                            "cells id=5",
                            "cells id=6",
                            "typed a=-5",
                            "typed a=70000",
                            "moved id=1",
                            "moved id=2",
                            "moved id=102",
                            "moved id=4",
                            "moved id=104",
                            "parts whole=2",
                            "parts whole=102",
                            "shifted id=0",
                            "shifted id=1",
                            "shifted id=2",
                            "shifted id=3",
                            "mended n=1",
                            "mended n=2",
                            "owners id=1",
                            "pets id=1",
                            "pets id=3",
                            "pets id=4");

            // Again, with the undo itself in the archive. With another id, a MariaDB is like a replica that took over.
            List<String> repaired = server.fingerprint("pitr_shop");
            shop.archive();
            server.execute("SET GLOBAL server_id = 1");
            JsonNode again =
                    shop.undo(accident, "--apply", "--json").expectExit(3).json();
            assertThat(again.get("changes")).isEmpty();
            assertThat(again.get("conflicts").findValuesAsText("key"))
                    .containsExactlyInAnyOrderElementsOf(result.get("conflicts").findValuesAsText("key"));
            assertThat(server.fingerprint("pitr_shop")).isEqualTo(repaired);
        }
    }

    @Test
    void followsThemPastTheArchiveOfAMixedLog() {
        followsThemPastTheArchive(Accidents.Setup.MARIADB_MIXED);
    }

    /** Rows are read from the server's own log. Statements that cannot be replayed are named, if they can matter. */
    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = "MYSQL_NO_GTIDS")
    void followsThemPastTheArchive(Accidents.Setup setup) {
        try (Shop shop = setup.start()) {
            Database server = shop.server;
            boolean mariaDb = setup.product.isMariaDb();
            List<String> tables = List.of("logged", "stated", "fired", "refilled");
            tables.forEach(table -> server.execute(
                    "CREATE TABLE pitr_shop.%s (id INT PRIMARY KEY, status CHAR(4), note CHAR(1))".formatted(table),
                    "INSERT INTO pitr_shop.%s (id, status) VALUES (1, 'new'), (2, 'new')".formatted(table)));
            server.execute(
                    "CREATE TRIGGER pitr_other.pays AFTER INSERT ON pitr_other.log FOR EACH ROW UPDATE pitr_shop.fired SET status = 'paid' WHERE id = NEW.id",
                    "CREATE USER clerk IDENTIFIED BY 'secret'",
                    "GRANT SELECT, INSERT, UPDATE, DELETE, TRIGGER, LOCK TABLES ON pitr_shop.* TO clerk");
            shop.backup("night");
            List<String> accident = shop.transactionsOf(() -> server.execute(tables.stream()
                    .map("UPDATE pitr_shop.%s SET status = 'paid'; "::formatted)
                    .collect(Collectors.joining("", "BEGIN; ", "COMMIT"))));
            server.execute("SET binlog_format = STATEMENT", "INSERT INTO pitr_other.log VALUES (1)");
            shop.archive();
            server.execute(
                    "USE pitr_shop",
                    "SET binlog_format = ROW" + (mariaDb ? "" : ", binlog_transaction_compression = ON"),
                    "FLUSH BINARY LOGS",
                    "UPDATE logged SET status = 'sent' WHERE id = 1; UPDATE logged SET status = 'paid' WHERE id = 1",
                    "UPDATE logged SET note = 'x' WHERE id = 2",
                    "SET binlog_format = STATEMENT",
                    "UPDATE logged SET note = 'y' WHERE id = 2; INSERT INTO logged VALUES (3, 'paid', NULL)",
                    "UPDATE stated SET status = 'paid' WHERE id = 1",
                    "DELETE FROM refilled WHERE id = 1; INSERT INTO refilled VALUES (1, 'paid', NULL)");

            String blind = Lifeboat.run(
                            "undo",
                            accident,
                            shop.repo,
                            server.as("clerk", "secret"),
                            "--server-bin",
                            setup.product.bin())
                    .expectExit(3)
                    .stderr();
            String said = shop.undo(accident, "--apply").expectExit(3).stderr();

            assertThat(blind).containsPattern("later writes to pitr_shop.logged.*log cannot be read");
            assertThat(rows(server, "logged")).containsExactly("1 paid", "2 new y", "3 paid");
            assertThat(said)
                    .containsPattern("1 conflict in pitr_shop.logged.*id=1")
                    .containsPattern("later writes to pitr_shop.stated.*not archived yet")
                    .containsPattern("later writes to pitr_shop.refilled.*not archived yet")
                    .containsPattern("later writes to pitr_shop.fired.*not loaded")
                    .doesNotContain("later writes to pitr_shop.logged");
            assertThat(said.contains("pitr_shop.logged were logged without their statements"))
                    .as(said)
                    .isEqualTo(!mariaDb);
        }
    }

    private static List<String> rows(Database server, String table) {
        return server.rows("SELECT * FROM pitr_shop." + table).stream()
                .map(row -> row.stream().filter(Objects::nonNull).collect(Collectors.joining(" ")))
                .sorted()
                .toList();
    }

    @Test
    void aRepeatedUndoLeavesOutWhatWasDeletedSinceInAMixedLog() {
        aRepeatedUndoLeavesOutWhatWasDeletedSince(Accidents.Setup.MARIADB_MIXED);
    }

    /** A stranger held one of the keys during the first undo. Once it has made way, that row does come back. */
    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_GTIDS_MINIMAL", "MYSQL_NO_GTIDS"})
    void aRepeatedUndoLeavesOutWhatWasDeletedSince(Accidents.Setup setup) {
        try (Shop shop = setup.start()) {
            Database server = shop.server;
            server.execute(
                    "USE pitr_shop",
                    "CREATE TABLE owners (name VARCHAR(9), n DECIMAL(4, 1), note TEXT, PRIMARY KEY (n, name))",
                    "INSERT INTO owners VALUES ('it''s, é', -1.5, 'a'), ('a\\\\b', 2, 'b'), ('kept', 3, 'c'), ('taken', 4, 'd')",
                    "CREATE TABLE pets (id INT PRIMARY KEY, home INT, FOREIGN KEY (home) REFERENCES orders (id) ON DELETE CASCADE)",
                    "INSERT INTO pets VALUES (1, 1), (2, NULL)",
                    "CREATE USER reader IDENTIFIED BY 'secret'",
                    "GRANT SELECT, TRIGGER, LOCK TABLES ON *.* TO reader");
            shop.backup("night");
            List<String> accident = shop.transactionsOf(
                    () -> server.execute("USE pitr_shop; BEGIN; DELETE FROM owners; DELETE FROM pets; COMMIT"));
            assertThat(Lifeboat.run(
                                    "undo",
                                    accident,
                                    shop.repo,
                                    server.as("reader", "secret"),
                                    "--apply",
                                    "--server-bin",
                                    setup.product.bin())
                            .expectExit(5)
                            .stderr())
                    .contains("lacks the INSERT privilege on pitr_shop.owners", "Log in as an administrator")
                    .doesNotContain("private server", "GRANT");

            server.execute("INSERT INTO pitr_shop.owners VALUES ('taken', 4, 'stranger')");
            if (setup.product.isMariaDb()) {
                // As a file, in a log of statements, through a client that strips comments.
                Path file = Scratch.folder().resolve("undo.sql");
                shop.undo(accident, "--output", file).expectExit(3);
                server.client("mysql", "--skip-comments", "--init-command=SET binlog_format = STATEMENT")
                        .stdin(file)
                        .succeed();
            } else {
                shop.undo(accident, "--apply").expectExit(3);
            }
            server.execute("USE pitr_shop", "DELETE FROM owners WHERE name <> 'kept'", "DELETE FROM orders");
            if (setup == Accidents.Setup.MYSQL_NO_GTIDS) {
                shop.archive();
            }
            JsonNode again =
                    shop.undo(accident, "--apply", "--json").expectExit(3).json();

            assertThat(rows(server, "owners")).containsExactly("kept 3.0 c", "taken 4.0 d");
            assertThat(rows(server, "pets")).containsExactly("2");
            assertThat(again.get("conflicts").findValuesAsText("reason"))
                    .hasSize(3)
                    .containsOnly("an earlier undo put it back, and it was deleted since");
        }
    }
}
