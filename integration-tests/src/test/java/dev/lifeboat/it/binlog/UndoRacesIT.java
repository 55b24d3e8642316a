package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.StatementProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the application writes after an undo has made its plan. */
class UndoRacesIT {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void keepsWritesMadeWhileItRunsInAMixedLog(boolean showsAuthors) throws SQLException {
        keepsWritesMadeWhileItRuns(Accidents.Setup.MARIADB_MIXED, showsAuthors);
    }

    /**
     * The undo goes through the tables by name, and waits at {@code d_locked}.
     *
     * @param showsAuthors whether the log tells which rows are the undo's own; if not, their keys must be readable
     */
    @Tag("wide")
    @ParameterizedTest
    @CsvSource("MYSQL_GTIDS_MINIMAL, true")
    void keepsWritesMadeWhileItRuns(Accidents.Setup setup, boolean showsAuthors) throws SQLException {
        try (Shop shop = setup.start();
                Connection blocker = shop.server.connect()) {
            Database server = shop.server;
            List<String> tables = List.of("a_myisam", "b_float", "c_done", "d_locked", "e_stated", "f_myisam");
            tables.forEach(table -> server.execute(
                    "CREATE TABLE pitr_shop.%s (id %s PRIMARY KEY, status CHAR(4), note CHAR(1)) ENGINE = %s"
                            .formatted(
                                    table,
                                    table.contains("float") && showsAuthors ? "FLOAT" : "INT",
                                    table.contains("myisam") ? "MyISAM" : "InnoDB"),
                    "INSERT INTO pitr_shop.%s (id, status) VALUES (1, 'new'), (2, 'new')".formatted(table)));
            shop.backup("night");
            List<String> accident = shop.transactionsOf(() -> server.execute(
                    "UPDATE pitr_shop.a_myisam SET status = 'paid'",
                    "UPDATE pitr_shop.f_myisam SET status = 'paid'",
                    tables.subList(1, 5).stream()
                            .map("UPDATE pitr_shop.%s SET status = 'paid'; "::formatted)
                            .collect(Collectors.joining("", "BEGIN; ", "COMMIT"))));
            server.execute("SET GLOBAL binlog_format = ROW");
            if (!showsAuthors) {
                server.execute("SET GLOBAL binlog_annotate_row_events = OFF");
            }
            blocker.createStatement()
                    .execute(
                            "SET binlog_format = ROW; USE pitr_shop; BEGIN; UPDATE d_locked SET note = 'x' WHERE id = 2;"
                                    + " UPDATE d_locked SET status = 'sent' WHERE id = 1; UPDATE d_locked SET status = 'paid' WHERE id = 1");

            Result result;
            try (Running undo = Lifeboat.command(
                            "undo",
                            accident,
                            shop.repo,
                            server,
                            "--apply",
                            "--json",
                            "--server-bin",
                            setup.product.bin())
                    .start()) {
                undo.until(() -> server.number("SELECT COUNT(*) FROM pitr_shop.c_done WHERE status = 'new'") == 2);
                server.execute(
                        "FLUSH BINARY LOGS",
                        "UPDATE pitr_shop.c_done SET status = 'paid' WHERE id = 1",
                        "UPDATE pitr_shop.f_myisam SET status = 'sent' WHERE id = 1",
                        "UPDATE pitr_shop.f_myisam SET status = 'paid' WHERE id = 1",
                        "SET binlog_format = STATEMENT",
                        "UPDATE pitr_shop.e_stated SET status = 'paid' WHERE id = 1");
                blocker.createStatement().execute("COMMIT");
                result = undo.await().expectExit(3);
            }

            assertThat(tables)
                    .map(table ->
                            String.join(" ", server.column("SELECT status FROM pitr_shop." + table + " ORDER BY id")))
                    .containsExactly("new new", "new new", "paid new", "paid new", "new new", "paid new");
            assertThat(result.json().get("omissions").findValuesAsText("object"))
                    .containsExactlyInAnyOrder(
                            "1 conflict in pitr_shop.d_locked",
                            "1 conflict in pitr_shop.f_myisam",
                            "later writes to pitr_shop.e_stated");
            assertThat(result.stderr())
                    .contains("id=1 (the row was written again while the undo ran)", "ran during the undo");
        }
    }

    /** No lock keeps out an undo on another node of a cluster. Here the first one loses its lock instead. */
    @Test
    void aSecondUndoAtTheSameTimeDoublesNoRow() throws IOException {
        try (Shop shop = new Shop(Product.MARIADB)) {
            Database server = shop.server;
            server.execute("CREATE TABLE pitr_shop.bag SELECT 1 n UNION ALL SELECT 2");
            shop.backup("night");
            List<String> accident = shop.transactionsOf(() -> server.execute("DELETE FROM pitr_shop.bag"));
            AtomicReference<Result> second = new AtomicReference<>();

            Result first;
            try (StatementProxy proxy = new StatementProxy(server, query -> {
                if (query.sql().contains("lifeboat undo */ INTO") && second.get() == null) {
                    server.execute("KILL " + server.value("SELECT IS_USED_LOCK('lifeboat.undo')"));
                    second.set(shop.undo(accident, "--apply"));
                }
            })) {
                first = Lifeboat.run("undo", accident, shop.repo, proxy, "--apply", "--server-bin", shop.product.bin());
            }

            second.get().expectExit(0);
            assertThat(server.column("SELECT n FROM pitr_shop.bag ORDER BY n")).containsExactly("1", "2");
            assertThat(first.expectExit(1).stderr()).contains("Another undo");
        }
    }

    @Test
    void aFileStopsBeforeItDoesHarmInAMixedLog() {
        aFileStopsBeforeItDoesHarm(Accidents.Setup.MARIADB_MIXED);
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = "MYSQL_GTIDS_MINIMAL")
    void aFileStopsBeforeItDoesHarm(Accidents.Setup setup) {
        try (Shop shop = setup.start()) {
            Database server = shop.server;
            server.execute(
                    "USE pitr_shop",
                    "CREATE TABLE moved (id INT PRIMARY KEY, name CHAR(1)); INSERT INTO moved VALUES (1, 'a'), (2, 'b')",
                    "CREATE TRIGGER why BEFORE INSERT ON moved FOR EACH ROW SET /* a comment */ NEW.name = LOWER(NEW.name)",
                    "CREATE TABLE bag (n INT); INSERT INTO bag VALUES (1), (1)",
                    "CREATE TABLE heap (n INT) ENGINE = MyISAM; INSERT INTO heap VALUES (1)",
                    "CREATE TABLE owners (id INT PRIMARY KEY, name CHAR(3)); INSERT INTO owners VALUES (1, 'Ann')",
                    "CREATE TABLE pets (id INT PRIMARY KEY, owner INT, FOREIGN KEY (owner) REFERENCES owners (id) ON DELETE CASCADE)",
                    "INSERT INTO pets VALUES (1, 1)");
            shop.backup("night");
            List<String> wanted = server.fingerprint("pitr_shop");
            Path keys = fileFor(
                    shop, "DELETE FROM heap; BEGIN; UPDATE moved SET id = id + 100; UPDATE bag SET n = 2; COMMIT");
            Path parents = fileFor(shop, "DELETE FROM owners");

            assertThat(server.client("mysql", "--skip-comments")
                            .stdin(keys)
                            .run()
                            .expectExit(1)
                            .stderr())
                    .contains("Run this file with mysql --comments");
            assertThat(server.rows("SELECT * FROM pitr_shop.heap")).isEmpty();

            server.execute(
                    "INSERT INTO pitr_shop.moved VALUES (2, 'z')", "INSERT INTO pitr_shop.owners VALUES (1, 'Bo')");
            for (Path file : List.of(keys, parents)) {
                assertThat(server.client("mysql", "--comments")
                                .stdin(file)
                                .run()
                                .expectExit(1)
                                .stderr())
                        .contains("Run lifeboat undo again");
            }
            assertThat(server.column("SELECT CONCAT(id, name) FROM pitr_shop.moved ORDER BY id"))
                    .containsExactly("2z", "101a", "102b");
            assertThat(server.column("SELECT n FROM pitr_shop.bag")).containsExactly("2", "2");
            assertThat(server.column("SHOW TRIGGERS FROM pitr_shop")).containsExactly("why");
            assertThat(server.rows("SELECT * FROM pitr_shop.pets"))
                    .as("Ann's pet does not become Bo's")
                    .isEmpty();

            server.execute("DELETE FROM pitr_shop.moved WHERE id = 2", "DELETE FROM pitr_shop.owners");
            server.load(keys, parents, keys, parents);
            assertThat(server.fingerprint("pitr_shop")).isEqualTo(wanted);

            if (setup.product.isMariaDb()) {
                Path file = Scratch.folder().resolve("undo.sql");
                List<String> update = shop.transactionsOf(() -> server.execute("UPDATE pitr_shop.heap SET n = 2"));
                assertThat(shop.undo(update, "--output", file).expectExit(5).stderr())
                        .contains("pitr_shop.heap", "cannot roll back");
                assertThat(file.getParent()).isEmptyDirectory();
            }
        }
    }

    private static Path fileFor(Shop shop, String accident) {
        Path file = Scratch.folder().resolve("undo.sql");
        shop.undo(shop.transactionsOf(() -> shop.server.execute("USE pitr_shop; " + accident)), "--output", file)
                .expectExit(0);
        return file;
    }
}
