package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Other programs' files. */
abstract class ImportCases extends ShopCase {
    @Test
    void aCsvFileIsPreviewedAndWhatItLeavesOpenIsAskedInPlace() throws IOException {
        server.execute(
                "CREATE TABLE shop.prices (id INT PRIMARY KEY, day DATE, price DECIMAL(7, 2), note VARCHAR(20))");
        Path file = Files.write(
                home.resolve("prices.csv"),
                "id;day;cost;note\r\n1;01/02/2024;1234,5;café\r\n2;03/04/2024;7,25\r\n"
                        .getBytes(Charset.forName("windows-1252")));
        try (App app = open()) {
            app.click("show-import").type("dump", file).waitFor("refusal", "has 'cost', which shop.prices lacks");
            app.waitFor("csv-rows", "01/02/2024");
            app.choose("field-1", "id")
                    .waitForFocus("field-1")
                    .choose("field-2", "day")
                    .choose("field-3", "price")
                    .choose("field-4", "note");

            app.waitFor("refusal", "3 fields instead of 4");
            assertThat(app.textBetween("csv-short-rows", "refusal")).doesNotContain("Separator", "--");
            app.click("remedy").waitFor("refusal", "could be");
            assertThat(app.textBetween("csv-dates", "refusal")).doesNotContain("Separator", "--");

            app.choose("csv-dates", "Day first").waitFor("csv-found", "2 rows");
            assertThat(app.text("csv-found")).contains("windows-1252", "“;”", "with a header");
            app.waitFor("csv-rows", "2024-02-01").click("review").waitFor("summary", "Adds rows to shop.prices");
            assertThat(app.click("show-command").text("command"))
                    .contains("--date-order dmy", "--allow-short-rows", "id,day,price,note");
            app.click("start").waitFor("result", "Added 2 rows to shop.prices");
        }
        assertThat(server.column("SELECT CONCAT_WS(' ', id, day, price, note) FROM shop.prices ORDER BY id"))
                .containsExactly("1 2024-02-01 1234.50 café", "2 2024-04-03 7.25");
    }

    @Test
    void aScriptIsAskedForItsSchemaAndLoadsThere() throws IOException {
        Path dump =
                Files.writeString(home.resolve("t.sql"), "CREATE TABLE t (id INT);\nINSERT INTO t VALUES (1), (2);\n");
        try (App app = open()) {
            app.click("show-import").type("dump", dump).click("review").waitForFocus("schema");
            assertThat(app.textBetween("schema", "refusal")).doesNotContain("--", "Server");
            app.type("schema", "shop_copy")
                    .click("review")
                    .waitFor("objects", "shop_copy.t")
                    .click("start")
                    .waitFor("result", "2 rows");
        }
        assertThat(server.column("SELECT id FROM shop_copy.t")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void aScriptThatCouldChangeAnyTableRunsOnceThatIsApproved() throws IOException {
        server.execute("CREATE PROCEDURE shop.tidy() DELETE FROM shop.orders WHERE id > 1");
        Path dump = Files.writeString(home.resolve("tidy.sql"), "USE shop;\nCALL tidy();\n");
        try (App app = open()) {
            app.click("show-import").type("dump", dump).click("review");
            assertThat(app.text("summary")).contains("Replaces shop on production");
            app.type("confirm", "production").click("start").usable("done");
        }
        assertThat(rowsOf("shop.orders")).hasSize(1);
    }
}
