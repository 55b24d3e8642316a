package dev.lifeboat.it.dump;

import static dev.lifeboat.it.dump.TestBackup.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every row is in exactly one chunk, whatever the key. The rows are counted in the chunks themselves. */
class ChunkingIT {
    private static final int ROWS = 3000;

    /** A key's columns, its parts, and its values as expressions of {@code n}. */
    private record Keyed(String name, String columns, String key, String values) {}

    private static final List<Keyed> KEYS = List.of(
            new Keyed("sparse", "a BIGINT, b INT", "a, b", "IF(n % 2, n, 630000000000000000 + n), 1"),
            new Keyed(
                    "signed_ends",
                    "a BIGINT",
                    "a",
                    "CASE n WHEN 1 THEN -9223372036854775808 WHEN 2 THEN 9223372036854775807 ELSE n END"),
            new Keyed("unsigned_end", "a BIGINT UNSIGNED", "a", "18446744073709551615 - CAST(n - 1 AS UNSIGNED)"),
            new Keyed("skewed", "a INT, b INT", "a, b", "IF(n < 10, n, 7), n"),
            new Keyed("enum_first", "a ENUM('z','a','m'), b INT", "a, b", "n % 4, n"),
            new Keyed("enum_of_digits", "a ENUM('3','1','2'), b INT", "a, b", "n % 4, n"),
            new Keyed("enum_second", "s VARCHAR(9), a ENUM('z','a','m'), b INT", "s, a, b", "n % 2, 1 + n % 3, n"),
            new Keyed("set_first", "a SET('z','a','m'), b INT", "a, b", "n % 8, n"),
            new Keyed(
                    "text",
                    "a VARCHAR(20) COLLATE utf8mb4_unicode_ci",
                    "a",
                    "CONCAT(ELT(1 + n % 8, 'a','B','ç','\t','_','É','''','\\\\'), n)"),
            new Keyed(
                    "padded",
                    "a CHAR(12) CHARACTER SET sjis",
                    "a",
                    "CONCAT(n DIV 3, ELT(1 + n % 3, '', '\t', _sjis X'955C'))"),
            new Keyed("wide_text", "a VARCHAR(20) CHARACTER SET utf16", "a", "CONCAT('😀', n)"),
            new Keyed("uuid", "a BINARY(16)", "a", "UNHEX(MD5(n))"),
            new Keyed("decimals", "a DECIMAL(40,20)", "a", "1 + n * 0.00000000000000000001"),
            new Keyed(
                    "moments",
                    "a DATETIME(6)",
                    "a",
                    "IF(n = 1, '0000-00-00', TIMESTAMP '2021-10-31 00:00:00' + INTERVAL n * 1000001 MICROSECOND)"),
            new Keyed("bits", "a BIT(17)", "a", "n"),
            new Keyed("descending", "a INT, b INT", "a DESC, b", "n DIV 50, n"),
            new Keyed("float_second", "a INT, b FLOAT", "a, b", "n DIV 50, n / 7"));

    /** These cannot be split, or not to their end, and are cut by size alone. */
    private static final List<Keyed> WITHOUT_RANGES = List.of(
            new Keyed("floats", "a FLOAT", "a", "n / 7"),
            new Keyed("prefix", "a TEXT", "a(8)", "CONCAT(n, 'xxxxxxxxxxxx')"),
            new Keyed(
                    "impossible_days",
                    "a DATE, b INT",
                    "a, b",
                    "ELT(1 + n % 3, '2023-01-15', '2023-02-31', '2023-03-01'), n"));

    private Database database;

    @AfterEach
    void dropSchema() {
        database.dropSchemas("chunking");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void anyKeyGivesEveryRowOnce(Product product) {
        createSchema(product);
        List<Keyed> tables = new ArrayList<>(KEYS);
        tables.addAll(WITHOUT_RANGES);
        if (product.isMariaDb()) {
            tables.add(new Keyed("native_uuid", "a UUID", "a", "UUID()"));
        }
        for (Keyed table : tables) {
            fill(table.name(), table.columns() + ", PRIMARY KEY (" + table.key() + ")", table.values(), ROWS);
        }
        fill("keyless", "a INT", "n % 7", ROWS);
        fill("unique_only", "a INT NOT NULL UNIQUE", "-n", ROWS);
        fill("nullable_unique", "a INT UNIQUE", "IF(n % 5, n, NULL)", ROWS);

        TestBackup backup =
                TestBackup.of(database, "chunking").chunkSize(16 * Core.KIB).run();

        assertThat(backup.omitted()).isEmpty();
        assertThat(backup.contents().tables()).hasSize(tables.size() + 3);
        SoftAssertions.assertSoftly(softly -> {
            for (StoredTable stored : backup.contents().tables()) {
                String name = stored.table().name().name();
                softly.assertThat(serials(backup, name))
                        .as(name)
                        .isEqualTo(LongStream.rangeClosed(1, ROWS).boxed().toList());
                softly.assertThat(stored.chunks().size())
                        .as("chunks of " + name)
                        .isBetween(2, 40);
            }
            // By size alone, a chunk of these rows would end at 51 KiB of text.
            for (Keyed table : KEYS) {
                softly.assertThat(backup.table(table.name()).chunks().get(0).bytes())
                        .as("first range of " + table.name())
                        .isLessThan(40 * Core.KIB);
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void oneLargeTableIsSharedByAllReadersEvenIfOneIsSlow(Product product) {
        createSchema(product);
        database.execute(
                "CREATE TABLE chunking.t (id BIGINT PRIMARY KEY)",
                "INSERT INTO chunking.t SELECT n FROM " + numbers(100_000) + " ORDER BY n",
                "ANALYZE TABLE chunking.t");
        List<String> expected =
                LongStream.rangeClosed(1, 100_000).mapToObj(Long::toString).toList();

        for (int chunkSize : List.of(5_000, 33_333)) {
            Set<String> readers = new HashSet<>();
            TestBackup backup = TestBackup.of(database, "chunking")
                    .threads(16)
                    .chunkSize(chunkSize)
                    .listener(event -> {
                        if (event instanceof Event.TableProgress
                                && readers.add(Thread.currentThread().getName())) {
                            Job.silent().sleep(Duration.ofMillis(30));
                        }
                    })
                    .run();

            assertThat(backup.lines("t")).isEqualTo(expected);
            assertThat(readers).hasSize(16);
        }
    }

    private void createSchema(Product product) {
        database = Servers.source(product);
        database.execute("CREATE DATABASE chunking CHARACTER SET utf8mb4");
    }

    /** Each row starts with a serial number, and is padded so that a table takes several chunks. */
    @Test
    void staleStatisticsDoNotShredATable() {
        createSchema(Product.MYSQL);
        fill("t", "a BINARY(16) PRIMARY KEY", "UNHEX(MD5(n))", ROWS);
        database.execute(
                "ALTER TABLE chunking.t STATS_AUTO_RECALC = 0",
                "UPDATE mysql.innodb_table_stats SET n_rows = 20 WHERE database_name = 'chunking'",
                "FLUSH TABLES chunking.t");

        TestBackup backup =
                TestBackup.of(database, "chunking").chunkSize(16 * Core.KIB).run();

        assertThat(serials(backup, "t")).hasSize(ROWS).doesNotHaveDuplicates();
        assertThat(backup.table("t").chunks().size()).isLessThan(60);
    }

    private void fill(String name, String columns, String values, int rows) {
        database.execute(
                "SET sql_mode = 'ALLOW_INVALID_DATES'",
                "CREATE TABLE chunking.`%s` (serial_number INT, pad CHAR(40), %s)".formatted(name, columns),
                "INSERT INTO chunking.`%s` SELECT n, REPEAT('x', 40), %s FROM %s"
                        .formatted(name, values, numbers(rows)),
                "ANALYZE TABLE chunking.`%s`".formatted(name));
    }

    private static List<Long> serials(TestBackup backup, String table) {
        return backup.lines(table).stream()
                .map(line -> Long.valueOf(line.substring(0, line.indexOf('\t'))))
                .sorted()
                .toList();
    }
}
