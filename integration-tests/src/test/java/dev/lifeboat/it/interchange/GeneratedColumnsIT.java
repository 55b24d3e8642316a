package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A script's values for stored generated columns, which mariadb-dump writes and mysqldump leaves out. */
class GeneratedColumnsIT {
    private Database server;

    @AfterEach
    void dropSchemas() {
        server.dropSchemas("gen\\_%");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--opt",
                "--hex-blob",
                "--skip-extended-insert",
                "--skip-comments",
                "--skip-tz-utc",
                "--default-character-set=latin1"
            })
    void onlyTheValueThatComesOutDifferentlyIsNamed(String option) {
        fill(Product.MARIADB);
        server.execute("INSERT INTO gen_from.keyed (id, s) SELECT seq, REPEAT('x', 90) FROM gen_from.seq_10_to_2000");

        Imports imports = Imports.into(server).database("gen_to");
        imports.pipe(dump(option));

        assertThat(imports.omissions()).singleElement().asString().contains("gen_to.other", "generated column (whole)");
        assertThat(notes(imports)).isEmpty();
    }

    @Test
    void aReplacedTableIsComparedAndExitsThree() {
        fill(Product.MARIADB);

        assertThat(Lifeboat.command("import", "-", server, "--database", "gen_from", "--overwrite")
                        .stdin(dump("--opt"))
                        .run()
                        .expectExit(3)
                        .stderr())
                .contains("gen_from.other", "generated column (whole)")
                .doesNotContain("gen_from.same: it", "gen_from.keyed: it");
    }

    @Test
    void whatCannotBeComparedIsNoted() {
        fill(Product.MARIADB);
        String edited = new String(dump("--opt"), ISO_8859_1)
                .replace(
                        "/*!40000 ALTER TABLE `other` ENABLE",
                        "INSERT INTO other (f) VALUES (5);\n/*!40000 ALTER TABLE `other` ENABLE");
        String typed =
                "SET sql_mode = ''; CREATE TABLE other (f FLOAT, whole DECIMAL(4,2) AS (f) STORED); INSERT INTO other VALUES (1.5, 1.5), (2, NULL);";

        for (byte[] script : List.of(dump("--replace"), edited.getBytes(ISO_8859_1), typed.getBytes(ISO_8859_1))) {
            Imports imports = Imports.into(server).database("gen_to").overwrite();
            imports.pipe(script);

            assertThat(imports.omissions()).isEmpty();
            assertThat(notes(imports))
                    .filteredOn(note -> note.contains(".other"))
                    .singleElement()
                    .asString()
                    .contains("(whole");
        }
    }

    @Test
    void aVersionedTablesHistoryIsNoDifference() {
        server = Servers.source(Product.MARIADB);
        server.execute(
                "CREATE DATABASE gen_from; USE gen_from",
                "CREATE TABLE t (n INT, twice INT AS (n * 2) STORED) WITH SYSTEM VERSIONING",
                "INSERT INTO t (n) VALUES (1)",
                "UPDATE t SET n = 2");

        for (String option : List.of("--opt", "--dump-history")) {
            Imports imports = Imports.into(server).database("gen_to").overwrite();
            imports.pipe(dump(option));

            assertThat(imports.omissions()).isEmpty();
        }
        assertThat(server.column("SELECT twice FROM gen_to.t FOR SYSTEM_TIME ALL ORDER BY n"))
                .containsExactly("2", "4");
    }

    @Test
    void mysqlWritesNoSuchValuesAndRefusesThem() {
        fill(Product.MYSQL);
        Imports imports = Imports.into(server).database("gen_to");
        imports.pipe(dump("--set-gtid-purged=OFF"));

        assertThat(imports.omissions()).isEmpty();
        assertThat(notes(imports)).isEmpty();
        assertThat(fails(Failure.Kind.FAILED, () -> imports.pipe("INSERT INTO other VALUES (1, 2, 3);")))
                .contains("generated column 'whole'");
    }

    private void fill(Product product) {
        server = Servers.source(product);
        server.execute(
                "CREATE DATABASE gen_from CHARSET utf8mb4; USE gen_from",
                """
                CREATE TABLE same (n INT, hidden INT INVISIBLE, third DECIMAL(20, 15) AS (n / 3) STORED, d DOUBLE AS (n / -7e30) STORED,
                  f FLOAT AS (n / 7e0) STORED, z INT ZEROFILL AS (n) STORED, `é` VARCHAR(9) CHARSET latin1 AS (CONCAT(n, CHAR(233, 9, 92, 39, 41 USING latin1))) STORED,
                  j JSON AS (JSON_ARRAY(n, 'a')) STORED, b BIT(9) AS (n) STORED, bytes BLOB AS (CHAR(n, 200, 0, 26)) STORED, none BLOB AS ('') STORED,
                  p POINT AS (POINT(n, 1)) STORED, at TIMESTAMP(3) NULL, t TIMESTAMP(3) AS (at) STORED)""",
                "INSERT INTO same (n, at) VALUES (39, '2024-03-09 12:00'), (NULL, '2024-03-10'), (92, '2024-03-11')",
                "CREATE TABLE keyed (id INT PRIMARY KEY, s VARCHAR(99), loud VARCHAR(99) AS (UPPER(s)) STORED)",
                "INSERT INTO keyed (id, s) VALUES (1, 'a,b)'), (2, 'null'), (3, '')",
                "CREATE TABLE unused (n INT, twice INT AS (n * 2) STORED)",
                // The dump has six digits of a FLOAT.
                "CREATE TABLE other (f FLOAT, whole BIGINT AS (f) STORED, shown BIGINT AS (f) VIRTUAL)",
                "INSERT INTO other (f) VALUES (1), (16777215)");
    }

    private byte[] dump(String option) {
        return Command.of(server.product().program("mysqldump"), server, option, "gen_from")
                .succeed()
                .stdoutBytes();
    }

    private static List<String> notes(Imports imports) {
        return imports.events.stream()
                .filter(Event.Note.class::isInstance)
                .map(Object::toString)
                .filter(note -> note.contains("not compared"))
                .toList();
    }
}
