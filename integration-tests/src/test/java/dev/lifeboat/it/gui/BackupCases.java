package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

/** Whether the backups are good, and what is in them. */
abstract class BackupCases extends ShopCase {
    @Test
    void homeJudgesEachSeriesAndProvesOne() throws IOException {
        Job lastWeek = new Job(event -> {}, Clock.offset(Clock.systemUTC(), Duration.ofDays(-7)));
        Core.backUp(Core.root(server), Core.settings(repo), "long-ago", "hourly", lastWeek);
        backUp("monday");
        String profile = "[profiles.hourly]\nrepository = \"nightly\"\nmax-age = \"2h\"\n";
        try (App app = new App(App.configure(home, repo, server, "root", profile))) {
            app.waitFor("overall", "2 of 2 series need attention");
            assertThat(app.text("series-hourly")).contains("At risk", "7 days ago", "the limit is 2h");
            assertThat(app.text("series-shop")).contains("Not proven", "never", "no logs follow");

            archive();
            app.press(KeyCode.F5).waitFor("series-shop", "Recovers up to just now");
            app.clickIn("series-shop", "prove")
                    .waitFor("result", "monday is proven")
                    .click("done");
            app.waitFor("series-shop", "Safe").waitFor("overall", "1 of 2 series needs attention");
            app.clickIn("series-shop", "browse").waitFor("backups", "monday");
            assertThat(app.text("backups"))
                    .contains(Times.format("d MMM", Instant.now()) + " complete")
                    .doesNotContain("long-ago");
        }
    }

    @Test
    void theHostsOfAFleetAreFoundBelowItsRepository() throws IOException {
        Core.backUp(Core.root(server), RepositorySettings.of(repo.location() + "/db1"), "of-db1", "shop", Job.silent());
        try (App app = open()) {
            app.waitFor("series-shop", "nightly/db1").click("browse").waitFor("backups", "of-db1");
            app.click("verify").waitFor("result", "of-db1 is whole");
        }
    }

    @Test
    void aBackupOfTickedSchemasThatIsFoundDamagedSaysSoEverywhere() throws IOException {
        server.execute(
                "CREATE DATABASE shop_other",
                "CREATE TABLE shop_other.t (id INT PRIMARY KEY)",
                "INSERT INTO shop_other.t VALUES (1)");
        Files.createDirectories(repo.path());
        try (App app = open()) {
            app.click("back-up")
                    .waitFor("schemas", "shop_other")
                    .click("select-all")
                    .click("start")
                    .waitFor("refusal", "No schema is ticked");
            app.tick("shop_other")
                    .click("start")
                    .waitFor("result", "1 table and 1 row")
                    .click("done");
            app.click("show-backups")
                    .click("verify")
                    .waitFor("result", "is whole")
                    .click("done");

            Path chunk;
            try (Stream<Path> files = Files.walk(repo.path())) {
                chunk = files.filter(file -> file.toString().contains(".tsv"))
                        .findFirst()
                        .orElseThrow();
            }
            Files.write(chunk, new byte[(int) Files.size(chunk)]);
            String name = chunk.getFileName().toString();
            assertThat(app.click("verify").text("result")).contains("damaged", name);
            app.click("done").waitFor("backups", "damaged").waitFor("damage", "found damaged by “Verify”");
            assertThat(app.text("backups")).doesNotContain("complete");

            app.tick("shop_other.t").click("restore").click("review").click("start");
            assertThat(app.text("result")).contains(name).doesNotContain("Restored");
            app.click("follow-up")
                    .type("confirm", "production")
                    .click("discard")
                    .waitFor("result", "Discarded");
            app.click("show-home").waitFor("overall", "need attention");
            assertThat(app.count("series-card", "is-bad")).isEqualTo(1);
        }
        assertThat(server.column("SHOW TABLES FROM shop_other")).containsExactly("t");
    }

    @Test
    void aTableIsSeenComparedAndExportedBeforeAnyRestore() throws IOException {
        backUp("monday");
        server.execute(
                "DROP TABLE shop.orders",
                "UPDATE shop.customers SET name = 'Al' WHERE id = 2",
                "ALTER TABLE shop.customers ADD KEY by_name (name)");
        try (App app = open()) {
            app.click("show-backups")
                    .waitFor("contents", "shop.orders missing 100")
                    .click("only-missing");
            assertThat(app.text("contents")).doesNotContain("customers");
            app.click("select-all").waitFor("ticked", "Ticked: shop.orders").click("only-missing");

            app.tick("shop.customers").click("look").waitFor("rows", "1 Zoë 2 NULL");
            app.clickText("Definition").waitFor("definition", "CREATE TABLE `customers`");
            app.clickText("Against the live").waitFor("verdict", "another definition; 1 row changed");
            assertThat(app.text("differences")).contains("KEY `by_name`", "id=2 name NULL Al");

            app.click("export")
                    .type("folder", home.resolve("csv"))
                    .click("start")
                    .waitFor("result", "1 table with 2 rows");
            app.click("done")
                    .tick("shop.orders")
                    .click("export")
                    .click("as-sql")
                    .type("folder", home.resolve("sql"));
            app.click("start").waitFor("result", "1 table with 100 rows");
        }
        assertThat(onlyFile("csv", "*.csv").lines()).containsExactly("id,name", "1,Zoë", "2,\\N");
        server.load(onlyFile("sql", "*.sql"));
        assertThat(rowsOf("shop.orders")).hasSize(100);
    }

    @Test
    void anEncryptedBackupAsksForItsIdentity() throws IOException {
        Path key = home.resolve("key");
        Command.of("age-keygen", "-o", key).succeed();
        Command.of("age-keygen", "-o", home.resolve("other")).succeed();
        String recipient =
                Command.of("age-keygen", "-y", key).succeed().stdout().strip();
        Core.backUp(
                Core.root(server),
                Core.settings(repo).withRecipients(List.of(new Recipient(recipient))),
                "monday",
                "shop",
                Job.silent());
        try (App app = open()) {
            app.click("show-backups").click("back-up").click("start");
            assertThat(app.textBetween("recipients", "refusal"))
                    .contains("Store without encryption")
                    .doesNotContain("Schemas", "--");
            app.click("back").waitFor("question", "monday is encrypted");
            app.type("answer", home.resolve("lifeboat.toml")).click("submit").waitFor("question", "AGE-SECRET-KEY");
            app.type("answer", home.resolve("other")).click("submit").waitFor("question", recipient);
            app.type("answer", key)
                    .click("submit")
                    .tick("shop.customers")
                    .click("restore")
                    .click("review");
            assertThat(app.click("show-command").text("command")).contains("--identity " + key);
            app.click("start").waitFor("result", "Restored 1 table");

            app.click("show-timeline").click("archive-first").click("start").waitFor("refusal", "Encrypt for");
            app.type("recipients", recipient).click("start").waitFor("result", "Archived up to");
        }
        assertThat(rowsOf("shop.customers_restored")).isEqualTo(rowsOf("shop.customers"));
    }

    private String onlyFile(String folder, String glob) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(home.resolve(folder), glob)) {
            return Files.readString(Iterables.getOnlyElement(files));
        }
    }
}
