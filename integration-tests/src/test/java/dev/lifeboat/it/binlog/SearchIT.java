package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SearchIT {

    /** Every type, in each form that a rows event can take, against what the vendor's program decodes. */
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void countsTheRowsThatTheVendorsProgramPrints(Product product) throws IOException {
        try (Shop shop = new Shop(product, "--log-bin=odd.name", "--log-bin-trust-function-creators")) {
            String awkward = Files.readString(Tools.data("awkward/common.sql"))
                    + Files.readString(Tools.data(product.isMariaDb() ? "awkward/mariadb.sql" : "awkward/mysql.sql"));
            shop.server.load(awkward.replace("2097152", "9").replace("5242880", "9"));
            shop.server.execute(
                    product.isMariaDb()
                            ? "SET GLOBAL log_bin_compress = 1, GLOBAL log_bin_compress_min_len = 10"
                            : "SET GLOBAL binlog_row_value_options = PARTIAL_JSON");
            shop.server.execute(
                    "FLUSH BINARY LOGS",
                    "USE awkward",
                    "CREATE TABLE chars (id INT PRIMARY KEY, c CHAR(255), v VARCHAR(63), w VARCHAR(64), m MEDIUMTEXT)",
                    "INSERT INTO chars SELECT n, 'c', 'v', 'w', 'm' FROM n256",
                    "UPDATE json_docs SET j = JSON_REMOVE(j, '$.odd') WHERE id = 1",
                    "SET binlog_row_image = MINIMAL",
                    product.isMariaDb() ? "DO 0" : "SET binlog_transaction_compression = ON",
                    "UPDATE each_byte SET c = 'x'",
                    "DELETE FROM key_composite");
            shop.archive();

            List<LoggedTransaction> found = shop.search(TimeRange.ALL);
            Path folder = Scratch.folder();
            JsonNode fetched = Lifeboat.succeed("binlog", "fetch", shop.repo, "--output", folder, "--json")
                    .json();

            assertThat(fetched.get("files")).extracting(JsonNode::asText).containsExactly("odd.000001", "odd.000002");
            assertThat(folder.resolve("odd.000001"))
                    .hasSameBinaryContentAs(shop.server.datadir().resolve("odd.000001"));
            String printed = Command.of(
                            product.program("mysqlbinlog"),
                            "--no-defaults",
                            "-v",
                            folder.resolve("odd.000001"),
                            folder.resolve("odd.000002"))
                    .succeed()
                    .stdout();
            // MySQL's program gives up on an event at its first geometry, which costs it three rows of this data.
            assertThat(found.stream().mapToLong(LoggedTransaction::inserted).sum())
                    .isEqualTo(lines(printed, "### INSERT INTO `") + (product.isMariaDb() ? 0 : 3))
                    .isGreaterThan(10_000);
            assertThat(found.stream().mapToLong(LoggedTransaction::updated).sum())
                    .isEqualTo(lines(printed, "### UPDATE `"));
            assertThat(found.stream().mapToLong(LoggedTransaction::deleted).sum())
                    .isEqualTo(lines(printed, "### DELETE FROM `"));
            assertThat(found).filteredOn(each -> !each.ddl()).allMatch(LoggedTransaction::counted);
            assertThat(found.get(found.size() - 1).transaction())
                    .matches(product.isMariaDb() ? "0-\\d+-\\d+" : "odd\\.000002:\\d+");
        }
    }

    @Test
    void findsAccidentsInAMixedLogAndFetchesOnlyTheirTime() throws IOException {
        try (Shop shop = new Shop(Product.MARIADB, "--binlog-format=MIXED")) {
            shop.server.execute("INSERT INTO pitr_shop.orders VALUES (2, 'in the oldest file')", "FLUSH BINARY LOGS");
            shop.archive();
            shop.order(3);
            shop.archive();
            long since = shop.server.number("SELECT UNIX_TIMESTAMP()") + 1;
            await().until(() -> shop.server.number("SELECT UNIX_TIMESTAMP()") >= since);
            String update = shop.gtidOf("UPDATE pitr_shop.orders SET note = 'where'");
            shop.server.execute(
                    "INSERT INTO pitr_shop.orders VALUES (4, '),('), (5, CONCAT('a', 'b'))",
                    "CREATE USER eve IDENTIFIED BY 'hunter2'");
            String truncate = shop.gtidOf("TRUNCATE pitr_other.log");
            String drop = shop.gtidOf("DROP DATABASE pitr_shop");
            shop.archive();
            String oldest = shop.archived().histories().get(0).segments().get(0).key();
            Files.writeString(shop.repo.path().resolve(oldest), "damaged");
            String local = LocalDateTime.ofInstant(Instant.ofEpochSecond(since), ZoneId.of("Asia/Tokyo"))
                    .toString();

            Result text = Lifeboat.command("binlog", "search", shop.repo, "--since", local)
                    .env("TZ", "Asia/Tokyo")
                    .succeed();
            JsonNode large = Lifeboat.succeed(
                            "binlog",
                            "search",
                            shop.repo,
                            "--since",
                            Instant.ofEpochSecond(since),
                            "--table",
                            "pitr_shop.orders",
                            "--min-rows",
                            3,
                            "--json")
                    .json();

            assertThat(text.stderr()).contains("local time, in Asia/Tokyo", "Found 5 of 5");
            assertThat(text.stdout())
                    .contains("[NO WHERE]", "[TRUNCATE]  pitr_other.log", "[DROP]  pitr_shop.*", truncate)
                    .doesNotContain("hunter2");
            assertThat(large.findValuesAsText("transaction")).containsExactly(update, drop);
            assertThat(large.at("/0/tables/0").asText()).isEqualTo("pitr_shop.orders");
            assertThat(shop.search(new TimeRange(Instant.ofEpochSecond(since), Instant.MAX))
                            .get(1)
                            .inserted())
                    .isEqualTo(2);
            assertThat(Lifeboat.run("binlog", "search", shop.repo, "--since", "2h", "--json")
                            .expectExit(4)
                            .json()
                            .at("/error/kind")
                            .asText())
                    .isEqualTo("damaged");
        }
    }

    @Test
    void readsAnEncryptedArchiveAndNamesItsGap() throws IOException {
        try (Shop shop = new Shop(Product.MARIADB)) {
            Path key = Scratch.folder().resolve("key");
            String recipient = Lifeboat.succeed("keygen", "-o", key).stdout().strip();
            List<String> inserts = IntStream.range(2, 5)
                    .mapToObj(id ->
                            shop.gtidOf("FLUSH BINARY LOGS; INSERT INTO pitr_other.log VALUES (%d)".formatted(id)))
                    .toList();
            Lifeboat.succeed("binlog", "archive", shop.repo, shop.server, "--recipient", recipient);
            for (Segment segment : shop.archived().histories().get(0).segments()) {
                if (segment.extent().file() == 3) {
                    Files.delete(shop.repo.path().resolve(segment.key()));
                }
            }

            assertThat(Lifeboat.run("binlog", "search", shop.repo).expectExit(5).stderr())
                    .contains("is encrypted", "--identity");
            Result found = Lifeboat.run(
                            "binlog",
                            "search",
                            shop.repo,
                            "--identity",
                            key,
                            "--table",
                            "pitr_other.log",
                            "--min-rows",
                            1,
                            "--json")
                    .expectExit(3);
            assertThat(found.stderr()).contains("the archive has a gap there");
            assertThat(found.json().findValuesAsText("transaction")).containsExactly(inserts.get(0), inserts.get(2));
        }
    }

    /** The keys of the segments that a slow statement fills are dated by its start, long before their commits. */
    @Test
    void missesNothingAroundATransactionOfManySegments() {
        try (Shop shop = Shop.withGtids(Product.MYSQL)) {
            shop.server.execute(IntStream.range(2, 8)
                    .mapToObj(n ->
                            "SET timestamp = UNIX_TIMESTAMP() - 60; INSERT INTO pitr_shop.orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100) SELECT i + %d, REPEAT('x', %d) FROM n"
                                    .formatted(1000 * n, n % 2 * 9000))
                    .toArray(String[]::new));
            shop.archive();
            List<LoggedTransaction> all = shop.search(TimeRange.ALL);

            assertThat(all).filteredOn(each -> each.inserted() == 100).hasSize(6);
            for (int i = 1; i < all.size(); i++) {
                assertThat(shop.search(new TimeRange(all.get(i).time(), Instant.MAX)))
                        .isEqualTo(all.subList(i, all.size()));
                assertThat(shop.search(new TimeRange(Instant.MIN, all.get(i).time())))
                        .isEqualTo(all.subList(0, i));
            }
        }
    }

    private static long lines(String text, String start) {
        return text.lines().filter(line -> line.startsWith(start)).count();
    }
}
