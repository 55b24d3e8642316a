package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values and objects that other dump programs have been reported to lose. ChunkingIT has the reports about keys. */
class ReportedFaultsIT {
    private static final String SCHEMAS = "reported%";
    private static final String DATA = """
            CREATE DATABASE reported CHARACTER SET utf8mb4; USE reported; SET time_zone = '+00:00';
            CREATE TABLE floats (f FLOAT); INSERT INTO floats VALUES (1.2345678), (16777216);
            CREATE TABLE defaulted (id INT PRIMARY KEY, at DATETIME DEFAULT CURRENT_TIMESTAMP);
            INSERT INTO defaulted VALUES (1, '2001-02-03 04:05:06');
            CREATE TABLE documents (j JSON, g VARCHAR(9) AS (JSON_UNQUOTE(JSON_EXTRACT(j, '$.k'))));
            INSERT INTO documents (j) VALUES ('{"k":"é😀"}');
            CREATE TABLE empties (id INT PRIMARY KEY, b BLOB);
            INSERT INTO empties VALUES (1, ''), (2, NULL), (3, x'00'), (4, 'NULL'), (5, x'5C4E');
            CREATE TABLE zero_key (id INT AUTO_INCREMENT PRIMARY KEY); INSERT INTO zero_key VALUES (1); UPDATE zero_key SET id = 0;
            CREATE TABLE stamps (id INT PRIMARY KEY, ts TIMESTAMP NULL);
            INSERT INTO stamps SELECT n, FROM_UNIXTIME(1635640000 + n * 7) FROM %s;
            CREATE FUNCTION f() RETURNS INT DETERMINISTIC RETURN 7;
            CREATE VIEW z AS SELECT f() x; CREATE VIEW a AS SELECT x FROM z;
            CREATE TABLE quoted (s TEXT); INSERT INTO quoted VALUES (x'225C');
            CREATE DATABASE `reported.b`;
            CREATE TABLE `reported.b`.c (i INT); INSERT INTO `reported.b`.c VALUES (1);
            CREATE TABLE `b.c` (i INT); INSERT INTO `b.c` VALUES (2);
            CREATE TABLE `../x/y` (i INT); INSERT INTO `../x/y` VALUES (3);
            """.formatted(TestBackup.numbers(1000));

    private Product product;

    @AfterEach
    void dropSchemas() {
        Servers.source(product).dropSchemas(SCHEMAS);
        Servers.target(product).dropSchemas(SCHEMAS);
    }

    /** It runs the other way round: the source has ANSI_QUOTES, NO_BACKSLASH_ESCAPES and a time zone of +08:00. */
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void noneOfThemHappens(Product product) throws IOException {
        this.product = product;
        Database source = Servers.target(product);
        Database target = Servers.source(product);
        source.load(DATA);
        if (product.isMariaDb()) {
            source.execute(
                    "CREATE TABLE reported.ids (u UUID PRIMARY KEY, a INET6)",
                    "INSERT INTO reported.ids VALUES (UUID(), '::1'), (UUID(), '2001:db8::')");
        }

        TestBackup backup =
                TestBackup.of(source, "reported*").chunkSize(2 * Core.KIB).run();
        backup.restoreTo(target).expectExit(0);

        assertThat(backup.omitted()).isEmpty();
        assertThat(target.fingerprint(SCHEMAS)).isEqualTo(source.fingerprint(SCHEMAS));
        assertThat(target.column("SELECT CONCAT(f + 0e0) FROM reported.floats ORDER BY f"))
                .containsExactly("1.2345677614212036", "16777216");
        assertThat(target.value("SELECT CONCAT(at) FROM reported.defaulted")).isEqualTo("2001-02-03 04:05:06");
        assertThat(target.value("SELECT g FROM reported.documents")).isEqualTo("é😀");
        assertThat(target.column("SELECT HEX(b) FROM reported.empties ORDER BY id"))
                .containsExactly("", null, "00", "4E554C4C", "5C4E");
        assertThat(target.number("SELECT id FROM reported.zero_key")).isZero();
        assertThat(target.rows("SHOW CREATE TABLE reported.zero_key").get(0).get(1))
                .contains("AUTO_INCREMENT=2");
        assertThat(backup.table("stamps").chunks()).hasSizeGreaterThan(2);
        assertThat(target.number("SELECT SUM(UNIX_TIMESTAMP(ts) = 1635640000 + id * 7) FROM reported.stamps"))
                .isEqualTo(1000);
        assertThat(target.number("SELECT x FROM reported.a")).isEqualTo(7);
        assertThat(target.value("SELECT HEX(s) FROM reported.quoted")).isEqualTo("225C");
        assertThat(
                        target.column(
                                "SELECT i FROM `reported.b`.c UNION ALL SELECT i FROM reported.`b.c` UNION ALL SELECT i FROM reported.`../x/y`"))
                .containsExactly("1", "2", "3");
        if (product.isMariaDb()) {
            String ids = "SELECT CONCAT(u, ' ', a) FROM reported.ids ORDER BY u";
            assertThat(target.column(ids)).hasSize(2).isEqualTo(source.column(ids));
        }
        try (Stream<Path> files =
                Files.walk(backup.repo().path().resolve(TestBackup.NAME).resolve("tables"))) {
            assertThat(files.skip(1).map(file -> file.getFileName().toString()))
                    .allMatch(name -> name.matches("\\d{6}(\\.tsv\\.zst)?"));
        }
    }
}
