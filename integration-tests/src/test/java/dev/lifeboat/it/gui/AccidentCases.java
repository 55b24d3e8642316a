package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Finding an accident in the logs, and the ways back from it. */
abstract class AccidentCases extends ShopCase {
    private static final int MOST_CLICKS = 8;

    @Test
    void aBadUpdateIsUndoneInEightClicksWithOnlyTheConfirmationTyped() throws IOException {
        backUp("monday");
        server.execute(
                "UPDATE shop.orders SET status = 'paid'",
                "UPDATE shop.orders SET status = 'shipped' WHERE id = 7",
                "INSERT INTO shop.orders VALUES (101, 2, 'paid')");
        archive();
        try (App app = open()) {
            app.click("accident").clickText("UPDATE shop.orders SET status = 'paid'");
            assertThat(app.text("transaction")).contains("100 updated", "shop.orders");

            app.click("undo").waitFor("summary", "99 rows to change back");
            assertThat(app.text("changes")).contains("shop.orders id=1 status paid new");
            app.clickText("Conflicts (1)").waitFor("conflicts", "id=7 status new paid shipped");
            assertThat(app.isDisabled("start")).isTrue();
            assertThat(server.number("SELECT COUNT(*) FROM shop.orders WHERE status = 'new'"))
                    .isZero();

            app.type("confirm", "production").click("start");
            assertThat(app.text("result")).contains("Undone: 99 rows changed back", "1 conflict in shop.orders");
            assertThat(app.clicks()).isLessThanOrEqualTo(MOST_CLICKS);
            assertThat(app.typed()).isEqualTo("production");
        }
        assertThat(server.rows("SELECT id, status FROM shop.orders WHERE status <> 'new' ORDER BY id"))
                .containsExactly(List.of("7", "shipped"), List.of("101", "paid"));
        assertThat(server.number("SELECT COUNT(*) FROM shop.orders")).isEqualTo(101);
    }

    @Test
    void anUndoSaysBeforehandWhichLaterWritesItCannotSee() throws IOException {
        server.execute("CREATE TABLE shop.keyless (n INT)", "INSERT INTO shop.keyless VALUES (1)");
        backUp("monday");
        server.execute(
                "START TRANSACTION", "UPDATE shop.customers SET name = 'lost'", "DELETE FROM shop.keyless", "COMMIT");
        archive();
        server.execute("SET binlog_format = STATEMENT", "UPDATE shop.customers SET name = 'lost' WHERE id = 2");

        try (App app = open()) {
            app.click("accident").clickText("UPDATE shop.customers").click("undo");
            assertThat(app.text("summary"))
                    .contains("later writes to shop.customers", "_lifeboat_undo")
                    .doesNotContain("private server");
            assertThat(app.count("lead", "is-caution")).isEqualTo(1);
        }
    }

    @Test
    void aDroppedTableComesBackAsOfJustBeforeInEightClicksWithNothingTyped() throws IOException {
        backUp("monday");
        server.execute("INSERT INTO shop.orders VALUES (101, 2, 'late')");
        List<String> before = server.fingerprint("shop");
        server.execute("DROP TABLE shop.orders", "INSERT INTO shop.customers VALUES (3, 'since')");
        backUp("tuesday");
        archive();
        try (App app = open()) {
            app.click("show-timeline").clickStyled("flag", "destructive").waitFor("statements", "DROP TABLE");
            app.click("restore-before").click("review");
            assertThat(app.text("summary"))
                    .contains("Creates shop.orders on production", "Nothing is replaced", "just before");
            assertThat(app.click("start").text("result"))
                    .contains("Restored 1 table with 101 rows")
                    .doesNotContain("left out");
            assertThat(app.clicks()).isLessThanOrEqualTo(MOST_CLICKS);
            assertThat(app.typed()).isEmpty();
        }
        assertThat(server.column("SELECT id FROM shop.customers")).contains("3");
        server.execute("DELETE FROM shop.customers WHERE id = 3");
        assertThat(server.fingerprint("shop"))
                .as("with its keys and its trigger")
                .isEqualTo(before);
    }

    @Test
    void theLogsAreArchivedChartedAndFiltered() throws IOException {
        backUp("monday");
        server.execute(
                "UPDATE shop.orders SET status = 'paid' WHERE id <= 20",
                "UPDATE shop.customers SET name = 'Al' WHERE id = 2");
        try (App app = open()) {
            app.click("show-timeline").click("archive-first").click("start").waitFor("result", "Archived up to");
            server.execute(
                    "FLUSH BINARY LOGS",
                    "DELETE FROM shop.orders WHERE id = 99",
                    "FLUSH BINARY LOGS",
                    "TRUNCATE shop.orders");
            await().until(() -> {
                server.execute("PURGE BINARY LOGS TO 'binlog.000003'");
                return server.rows("SHOW BINARY LOGS").size() == 1;
            });
            archive();
            app.click("done").waitFor("found", "3 transactions").waitFor("gaps", "1 gap");
            assertThat(List.of(app.count("flag", "backup"), app.count("flag", "destructive")))
                    .containsOnly(1L);
            assertThat(app.count("gap")).as("the band and its key").isEqualTo(2);

            app.choose("which-table", "shop.customers")
                    .waitFor("found", "1 transaction.")
                    .waitFor("transactions", "'Al'");
            app.choose("which-table", "Every table")
                    .choose("size", "10 rows or more")
                    .waitFor("found", "2 transactions");
            assertThat(app.text("transactions"))
                    .contains("20 updated", "TRUNCATE")
                    .doesNotContain("'Al'");
            app.choose("size", "Drops and wipes").waitFor("found", "1 transaction.");
            app.clickText("TRUNCATE shop").press(KeyCode.F5).waitForFocus("transactions");
            // All this took seconds, and the chart shows at least half a minute.
            app.drag("activity", 0.05, 0.12).waitFor("found", "0 transactions");
            app.click("zoom-out").waitFor("found", "1 transaction.");
        }
    }

    @Test
    @Tag("wide")
    void onMySqlTheVendorsProgramsAreAskedForAndAStoppedUndoIsResumed() throws IOException {
        try (DatabaseServer mysql = DatabaseServer.start(Product.MYSQL)) {
            mysql.execute(
                    "CREATE DATABASE shop",
                    "CREATE TABLE shop.t (id INT PRIMARY KEY, n INT)",
                    "INSERT INTO shop.t VALUES (1, 1), (2, 2)");
            Core.backUp(Core.root(mysql), Core.settings(repo), "monday", "shop", Job.silent());
            mysql.execute("UPDATE shop.t SET n = 0");
            Core.archiveBinlogs(Core.root(mysql), Core.settings(repo), Job.silent());
            try (App app = new App(App.configure(home, repo, mysql, "root", ""))) {
                app.click("accident").clickText("Changed 2 rows").click("undo").waitFor("question", "Vendor programs");
                app.type("answer", Product.MYSQL.bin())
                        .click("submit")
                        .type("confirm", "production")
                        .click("start");
                app.click("cancel")
                        .waitFor("result", "Stopped")
                        .click("show-history")
                        .click("follow-up");
                app.type("confirm", "production")
                        .click("start")
                        .waitFor("result", "2 rows changed back")
                        .click("done");
                assertThat(app.waitFor("jobs", "done").text("jobs")).doesNotContain("unfinished");
            }
            assertThat(mysql.column("SELECT n FROM shop.t ORDER BY id")).containsExactly("1", "2");
        }
    }

    @Test
    @Tag("wide")
    void anotherServerIsUndoneOnOnlyOnceTheUserSaysThatItTookOver() throws IOException {
        backUp("monday");
        server.execute("UPDATE shop.customers SET name = 'lost'");
        archive();
        try (DatabaseServer successor = DatabaseServer.start(Product.MARIADB);
                App app = new App(App.configure(home, repo, successor, "root", ""))) {
            successor.load(
                    server.client("mysqldump", "--databases", "shop").succeed().stdout());
            app.click("accident")
                    .clickText("UPDATE shop.customers")
                    .click("undo")
                    .waitFor("refusal", "not the server that logged");
            app.click("remedy").type("confirm", "production").click("start").waitFor("result", "2 rows changed back");
            assertThat(successor.column("SELECT name FROM shop.customers ORDER BY id"))
                    .containsExactly("Zoë", null);
        }
    }

    @Test
    @Tag("wide")
    void aTableThatIsYoungerThanTheBackupIsReplacedOnlyOnceThatIsApproved() throws IOException {
        backUp("monday");
        server.execute(
                "CREATE TABLE shop.notes (id INT PRIMARY KEY)",
                "INSERT INTO shop.notes VALUES (1)",
                "TRUNCATE shop.notes");
        archive();
        try (App app = open()) {
            app.click("accident")
                    .clickText("TRUNCATE shop")
                    .click("restore-before")
                    .waitFor("names", "notes_restored");
            app.click("in-place").click("review").waitFor("summary", "Replaces shop.notes on production");
            app.type("confirm", "production").click("start").waitFor("result", "Restored 1 table with 1 row");
        }
        assertThat(server.column("SELECT id FROM shop.notes")).containsExactly("1");
    }

    @Test
    @Tag("wide")
    void aBackupIsCarriedToAMomentInLocalTime() throws IOException {
        backUp("monday");
        server.execute("DELETE FROM shop.orders WHERE id > 10", "DO SLEEP(2.1)");
        Instant moment = Instant.now();
        server.execute("DO SLEEP(1.1)", "DELETE FROM shop.orders", "DO SLEEP(2)");
        archive();
        try (App app = open()) {
            app.click("show-backups")
                    .tick("shop.orders")
                    .click("restore")
                    .click("later")
                    .type("until", "noon")
                    .click("review");
            assertThat(app.textBetween("until", "refusal"))
                    .contains("'noon' is not a time")
                    .doesNotContain("Server");
            app.type("until", Times.format("yyyy-MM-dd HH:mm:ss", moment))
                    .click("review")
                    .click("start");
            app.waitFor("result", "with 10 rows");
        }
        assertThat(rowsOf("shop.orders_restored")).hasSize(10);
    }

    @Test
    @Tag("wide")
    void aPhysicalBackupBecomesADataDirectoryAsOfJustBeforeADrop() throws IOException {
        Lifeboat.succeed("backup", "--physical", repo, server);
        server.execute("INSERT INTO shop.orders VALUES (101, 2, 'late')", "DROP TABLE shop.orders");
        archive();
        Path datadir = home.resolve("data");
        try (App app = open()) {
            app.click("accident")
                    .clickText("DROP TABLE")
                    .click("restore-server")
                    .type("datadir", datadir)
                    .click("review")
                    .click("start");
            assertThat(app.text("result")).contains("ready to start", "with the option file", "Replayed 1 transaction");
        }
        try (DatabaseServer recovered = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(recovered.number("SELECT COUNT(*) FROM shop.orders")).isEqualTo(101);
        }
    }
}
