package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CsvImportIT {
    @TempDir
    Path folder;

    private Database server;

    @AfterEach
    void dropSchema() {
        server.dropSchemas("csv_in");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void loadsASpreadsheetInChunksAsTheCleanRows(Product product) throws IOException {
        server = Servers.target(product);
        server.execute(
                "CREATE DATABASE csv_in",
                "CREATE TABLE csv_in.t (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(20) CHARACTER SET latin1, price DECIMAL(8,2), paid BIT(1), at TIMESTAMP NULL, size ENUM('2','1'), twice INT AS (price * 2), kept INT DEFAULT 7)");
        StringBuilder text = new StringBuilder("Orders; spring\r\n\r\nAt;NAME;Price;Paid;Size;Id\r\n");
        for (int id = 0; id < 5000; id++) {
            text.append("01.02.2024 13:30;\"Zoë;\n\\%d €\";1.234,50;TRUE;1;%1$d\r\n".formatted(id));
        }
        Path file = Files.writeString(folder.resolve("orders.csv"), text, Charset.forName("windows-1252"));

        Lifeboat.succeed(
                "import", file, server, "--table", "csv_in.t", "--chunk-size", "64K", "--time-zone", "Europe/Berlin");

        assertThat(
                        server.rows(
                                "SELECT COUNT(*), MIN(id), MAX(id) FROM csv_in.t WHERE CONVERT(name USING utf8mb4) = BINARY CONCAT('Zoë;\\n\\\\', id, ' €') AND price = 1234.5"
                                        + " AND paid = 1 AND at = '2024-02-01 12:30:00' AND size + 0 = 2 AND twice = 2469 AND kept = 7"))
                .containsExactly(List.of("5000", "0", "4999"));
    }

    @Test
    void leavesTheTableAsItWasWhenARowDoesNotFit() throws IOException {
        server = Servers.mysql();
        server.execute(
                "CREATE DATABASE csv_in",
                "CREATE TABLE csv_in.t (id INT PRIMARY KEY, parent INT, s VARCHAR(3) CHARACTER SET latin1, FOREIGN KEY (parent) REFERENCES csv_in.t (id))",
                "INSERT INTO csv_in.t VALUES (1, NULL, 'old')");
        String many = IntStream.range(10, 30_000).mapToObj(id -> id + ",,a\n").collect(joining());

        assertThat(refusal(Failure.Kind.DAMAGED, many + "2,,long\n")).contains("Line 29992", "column s", "'long'");
        assertThat(refusal(Failure.Kind.FAILED, "2,,a\n3,,漢\n")).contains("line 3 of", "column 's'");
        assertThat(refusal(Failure.Kind.FAILED, "2,,a\n1,,b\n")).contains("Duplicate entry '1'");
        assertThat(refusal(Failure.Kind.FAILED, "2,,a\n3,9,b\n")).contains("--no-foreign-key-checks");
        assertThat(server.column("SELECT s FROM csv_in.t")).containsExactly("old");

        Lifeboat.succeed("import", file("3,9,new\n"), server, "--table", "csv_in.t", "--no-foreign-key-checks");
        assertThat(server.column("SELECT s FROM csv_in.t ORDER BY id")).containsExactly("old", "new");
    }

    @Test
    void needsNoMoreThanInsertAndReadsAPipe() {
        server = Servers.secondMysql();
        server.execute(
                "CREATE DATABASE csv_in",
                "CREATE TABLE csv_in.t (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT CHARSET utf8mb4, n DECIMAL(5,2), b BLOB, j JSON)",
                "CREATE USER csv_clerk IDENTIFIED BY 'pw'",
                "GRANT SELECT, INSERT ON csv_in.t TO csv_clerk");
        try {
            Lifeboat.command("import", "-", server.as("csv_clerk", "pw"), "--table", "csv_in.t")
                    .stdin("s\tn\tb\tj\nit's 😀\t1.5\t0x00FF\t[1]\n\"\"\t\t\t\n".getBytes(UTF_16LE))
                    .succeed();

            assertThat(server.rows("SELECT id, s, n, HEX(b), j FROM csv_in.t ORDER BY id"))
                    .containsExactly(
                            List.of("1", "it's 😀", "1.50", "00FF", "[1]"), Arrays.asList("2", "", null, null, null));
        } finally {
            server.execute("DROP USER csv_clerk");
        }
    }

    private String refusal(Failure.Kind kind, String rows) throws IOException {
        Path file = file(rows);
        ImportTarget table = new ImportTarget(List.of(), List.of("csv_in.t"), List.of());
        return fails(kind, () -> Imports.into(server).tuned().destination(table).file(file));
    }

    private Path file(String rows) throws IOException {
        return Files.writeString(folder.resolve("rows.csv"), "id,parent,s\n" + rows);
    }
}
