package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

/** Names, plans, and restores that are interrupted. */
abstract class RestoreCases extends ShopCase {
    private static final String GLOBALS =
            "SELECT @@local_infile, @@innodb_flush_log_at_trx_commit, @@innodb_buffer_pool_size";

    @Test
    void aSecondCopyNeverReplacesTheFirst() throws IOException {
        backUp("monday");
        server.execute(
                "CREATE TABLE shop.customers_restored (id INT)", "INSERT INTO shop.customers_restored VALUES (9)");
        try (App app = open()) {
            app.click("show-backups").tick("shop.customers").click("restore").waitFor("names", "customers_restored_2");
            app.type("new-name", "customers_restored").click("review");
            assertThat(app.textBetween("names", "refusal"))
                    .contains("already has shop.customers_restored")
                    .doesNotContain("--", "Server");

            app.click("remedy").waitFor("names", "customers_restored_2").click("review");
            assertThat(app.secondClick("start").text("summary"))
                    .contains("Creates shop.customers_restored_2", "Nothing is replaced");
            assertThat(app.click("start").text("result")).contains("Restored 1 table with 2 rows", "Verified");
        }
        assertThat(server.column("SELECT id FROM shop.customers_restored")).containsExactly("9");
        assertThat(rowsOf("shop.customers_restored_2")).isEqualTo(rowsOf("shop.customers"));
    }

    @Test
    void replacingWorksFromTheKeyboardAndOnlyOnWhatThePlanShowed() throws IOException {
        backUp("monday");
        server.execute("DROP TABLE shop.orders", "UPDATE shop.customers SET name = 'lost'");
        try (App app = open()) {
            app.waitForFocus("accident")
                    .press(App.SHORTCUT, KeyCode.DIGIT3)
                    .waitForFocus("backups")
                    .waitFor("contents", "shop.orders");
            app.press(App.SHORTCUT, KeyCode.F)
                    .press(KeyCode.DOWN)
                    .press(App.SHORTCUT, KeyCode.A)
                    .waitFor("ticked", "Ticked: shop");
            app.press(KeyCode.ALT, KeyCode.R)
                    .waitForFocus("beside")
                    .press(KeyCode.ESCAPE)
                    .waitForFocus("restore");
            app.press(KeyCode.ENTER).usable("review");
            app.press(KeyCode.ALT, KeyCode.I).press(KeyCode.ENTER).waitForFocus("confirm");
            assertThat(app.text("summary")).contains("Replaces shop.customers on production", "is lost");
            assertThat(app.count("server-band", "server-red")).isEqualTo(1);
            assertThat(app.write("productio").isDisabled("start")).isTrue();
            app.write("n").press(KeyCode.ENTER).usable("start");

            server.execute("CREATE TABLE shop.orders (id INT)", "INSERT INTO shop.orders VALUES (9)");
            app.press(KeyCode.ALT, KeyCode.R)
                    .waitFor("result", "shop.orders has appeared")
                    .waitForFocus("done");
        }
        assertThat(server.column("SELECT id FROM shop.orders")).containsExactly("9");
        assertThat(server.column("SELECT DISTINCT name FROM shop.customers")).containsExactly("lost");
    }

    @Test
    void closingAsksAndAStoppedReplacementIsResumedAfterARestart() throws IOException, SQLException {
        backUp("monday");
        List<String> backedUp = server.fingerprint("shop");
        server.execute("UPDATE shop.orders SET status = 'live'");
        List<List<String>> globals = server.rows(GLOBALS);
        try (OpenTransaction reader = new OpenTransaction();
                App app = open()) {
            replaceUntilBlocked(app);
            app.askToClose().click("keep-running").usable("cancel");
            app.askToClose().click("stop-and-close");
            app.until("the window closed", () -> !app.stage().isShowing());
        }
        assertThat(server.rows(GLOBALS)).isEqualTo(globals);
        assertThat(server.column("SELECT DISTINCT status FROM shop.orders")).containsExactly("live");

        try (App app = open()) {
            app.click("see-unfinished")
                    .waitFor("job-ending", "The live data is intact")
                    .click("follow-up");
            assertThat(app.waitFor("leftovers", "working copy").isDisabled("resume"))
                    .isTrue();
            app.type("confirm", "production")
                    .click("resume")
                    .waitFor("result", "Restored 2 tables")
                    .click("done");
            assertThat(app.waitFor("jobs", "done").text("jobs")).doesNotContain("unfinished");
        }
        assertThat(server.fingerprint("shop")).isEqualTo(backedUp);
    }

    @Test
    void aStoppedReplacementSaysWhatItLeftAndIsDiscarded() throws IOException, SQLException {
        server.execute("CREATE TABLE shop.dropped (id INT PRIMARY KEY)", "INSERT INTO shop.dropped VALUES (1)");
        backUp("monday");
        server.execute("DROP TABLE shop.dropped", "UPDATE shop.orders SET status = 'live'");
        List<String> live = server.fingerprint("shop");
        try (App app = open()) {
            try (OpenTransaction reader = new OpenTransaction()) {
                replaceUntilBlocked(app);
                assertThat(app.click("cancel").text("result"))
                        .contains(
                                "Stopped",
                                "The live data is intact",
                                "working copy",
                                "shop.orders",
                                "triggers: shop.dropped");
            }
            assertThat(server.fingerprint("shop")).isNotEqualTo(live);
            assertThat(app.click("follow-up").waitFor("leftovers", "intact").isDisabled("discard"))
                    .isTrue();
            server.execute("INSERT INTO shop.dropped VALUES (2)");
            app.type("confirm", "production")
                    .click("discard")
                    .waitFor("result", "holds 2 rows and the restore's journal counts 1");
            assertThat(server.column("SELECT id FROM shop.dropped")).containsExactlyInAnyOrder("1", "2");

            server.execute("DELETE FROM shop.dropped WHERE id = 2");
            app.click("follow-up")
                    .type("confirm", "production")
                    .click("discard")
                    .waitFor("result", "Dropped shop.dropped");
            app.click("show-history").waitFor("jobs", "discarded");
        }
        assertThat(server.fingerprint("shop")).isEqualTo(live);
        assertThat(server.column("SHOW DATABASES LIKE '\\_lifeboat\\_restore%'"))
                .isEmpty();
    }

    private static void replaceUntilBlocked(App app) {
        app.click("show-backups")
                .tick("shop")
                .click("restore")
                .click("in-place")
                .click("review");
        app.type("confirm", "production").click("start").waitFor("log", "Trying again");
    }

    /** An open transaction on the live table, which keeps its replacement from being swapped in. */
    private static final class OpenTransaction implements AutoCloseable {
        private final java.sql.Connection connection = server.connect();

        OpenTransaction() throws SQLException {
            try (java.sql.Statement statement = connection.createStatement()) {
                statement.execute("START TRANSACTION; SELECT COUNT(*) FROM shop.orders");
            }
        }

        @Override
        public void close() throws SQLException {
            connection.close();
        }
    }
}
