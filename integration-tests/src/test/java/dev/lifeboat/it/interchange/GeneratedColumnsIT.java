package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A script's values for stored generated columns, which mariadb-dump writes and mysqldump leaves out. */
class GeneratedColumnsIT {
    private static final String TABLE =
            "SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY, n INT, twice INT AS (n * 2) STORED, shown INT AS (n) VIRTUAL);\n";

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
                "--default-character-set=latin1",
                "--replace",
                "--insert-ignore",
                "--complete-insert"
            })
    void onlyTheValueThatComesOutDifferentlyIsNamed(String option) {
        fill(Product.MARIADB);
        server.execute("INSERT INTO gen_from.keyed (id, s) SELECT seq, REPEAT('x', 90) FROM gen_from.seq_10_to_2000");

        Imports imports = Imports.into(server).database("gen_to");
        imports.pipe(dump(option));

        assertThat(imports.omissions())
                .singleElement()
                .asString()
                .contains("gen_to.other", "other values", "generated column (whole)");

        // The rows alone, into tables that have others.
        server.execute(
                "USE gen_to; TRUNCATE keyed; INSERT INTO keyed (id, s) VALUES (5, 'old'); DELETE FROM other WHERE f = 1");
        Imports rows = Imports.into(server).database("gen_to").overwrite();
        rows.pipe(dump(option, "--no-create-info"));
        assertThat(rows.omissions()).singleElement().asString().contains("gen_to.other", "other values", "(whole)");
        assertThat(server.number("SELECT COUNT(*) FROM gen_to.keyed")).isEqualTo(1995);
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
    void typedValuesAgreeInAnySpelling() {
        server = Servers.source(Product.MARIADB);
        loadTypedValues();
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MARIADB_10_5", "MARIADB_11_8"})
    void otherReleasesCompareThemAndAReplicaFollowsTheStatements(Product product) {
        try (DatabaseServer primary =
                        DatabaseServer.start(product, "--log-bin=binlog", "--binlog-format=MIXED", "--server-id=1");
                DatabaseServer replica = DatabaseServer.start(product, "--server-id=2")) {
            server = primary;
            replica.execute(
                    "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root', MASTER_SSL = 0, MASTER_USE_GTID = slave_pos, MASTER_PORT = "
                            + primary.port(),
                    "START SLAVE");
            primary.execute("CREATE DATABASE gen_to");
            loadTypedValues();
            primary.execute("RENAME TABLE gen_to.t TO gen_to.typed");
            assertThat(omissions("INSERT IGNORE INTO t VALUES (1, 1, 2, 0), (1, 2, 4, 0), (2, 2, 5, 0);"))
                    .singleElement()
                    .asString()
                    .contains("other values");
            assertThat(replica.number(
                            "SELECT MASTER_GTID_WAIT('%s', 30)".formatted(primary.value("SELECT @@gtid_binlog_pos"))))
                    .isZero();
            assertThat(replica.fingerprint("gen\\_to")).isEqualTo(primary.fingerprint("gen\\_to"));
        } finally {
            server = Servers.source(Product.MARIADB);
        }
    }

    @Test
    void anAccountThatMayNotReadThemStillLoadsTheRows() {
        server = Servers.source(Product.MARIADB);
        omissions("");
        server.execute(
                "CREATE USER writer@'127.0.0.1' IDENTIFIED BY 'w'", "GRANT INSERT ON gen_to.* TO writer@'127.0.0.1'");
        try {
            assertThat(Lifeboat.command("import", "-", server.as("writer", "w"), "--database", "gen_to")
                            .stdin("SET sql_mode = ''; INSERT INTO t VALUES (1, 1, 2, 0);".getBytes(UTF_8))
                            .run()
                            .expectExit(3)
                            .stderr())
                    .contains("(twice), which cannot be compared");
            assertThat(server.column("SELECT twice FROM gen_to.t")).containsExactly("2");
        } finally {
            server.execute("DROP USER writer@'127.0.0.1'");
        }
    }

    private void loadTypedValues() {
        assertThat(omissions("""
                CREATE TEMPORARY TABLE u (n DECIMAL(8,2), at DATETIME, half DECIMAL(8,2) AS (n / 2) STORED, d DOUBLE AS (n * 3e0) STORED,
                  f FLOAT AS (n / 7e0) STORED, big BOOL AS (n > 5) STORED, bits BIT(9) AS (n > 5) STORED, z INT(5) ZEROFILL AS (n) STORED,
                  c CHAR(9) CHARSET latin1 AS ('Zoë') STORED, day DATE AS (DATE(at)) STORED, later DATETIME(3) AS (at) STORED,
                  b BINARY(3) AS (UNHEX('0A')) STORED, flags SET('x','y') AS ('x,y') STORED, p POINT AS (POINT(1, 2)) STORED,
                  shown INT AS (n) VIRTUAL) CHARSET utf8mb4;
                INSERT INTO u VALUES (19.99, '2024-01-20 09:05', '10', 59.97, 2.8557143, TRUE, b'1', 20, _utf8mb4'Zoë ', 20240120,
                  '2024-1-20T9:05', X'0A', 'y,x', ST_GeomFromText('POINT(1 2)'), 99);
                INSERT INTO u (at, N, HALF) VALUES (NOW(), 3, /* half */ 1.5), (NOW(), 4, NULL), (NOW(), 5, default) -- the end
                ;
                INSERT INTO t VALUES (1, 1, 2, 0), (2, 2, NULL, 0);
                UPDATE t SET n = 7, shown = 1;
                REPLACE INTO t VALUES (1, 1, 2, 0), (1, 3, 6, 0);
                INSERT IGNORE INTO t VALUES (1, 8, 0, 0), (3, 4, DEFAULT, 0), (2, 8, 0, 0), (4, 5, '10.0', 0);
                INSERT INTO t VALUES (4, 6, 12, 0), (5, 6, 12, 0) ON DUPLICATE KEY UPDATE n = VALUES(n), twice = VALUES(twice);
                BEGIN; INSERT INTO t VALUES (6, 1, 2, 0); ROLLBACK;
                ALTER TABLE t ADD next INT AS (n + 1) STORED FIRST;
                INSERT INTO t VALUES (2, 7, 1, 2, 0);
                """)).isEmpty();
        assertThat(server.column("SELECT twice FROM gen_to.t ORDER BY id"))
                .containsExactly("6", "14", "8", "12", "12", "2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (1, 1, 4, 0), (2, 2, 2, 0)",
                "INSERT INTO t VALUES (1, NULL, 0, 0)",
                "INSERT INTO t (twice, id, n) VALUES (3, 1, ABS(1)); DELETE FROM t",
                "INSERT INTO t (id, n) VALUES (1, 1); INSERT IGNORE INTO t VALUES (1, 2, 4, 0), (2, 2, 5, 0)",
                "SET sql_mode = DEFAULT; BEGIN; INSERT IGNORE INTO t VALUES (2, 2, 5, 0); COMMIT",
                "REPLACE t VALUES (1, 1, '2.6', 0)"
            })
    void aTypedValueThatDiffersIsNamed(String statements) {
        server = Servers.source(Product.MARIADB);
        assertThat(omissions(statements + ";"))
                .singleElement()
                .asString()
                .contains("gen_to.t", "other values", "(twice)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (1, 1, n * 2, 0)",
                "INSERT INTO t SELECT 1, 1, 2, 0",
                "INSERT INTO t (id) VALUES (1); UPDATE t SET twice = 2, shown = 3"
            })
    void whatCannotBeComparedIsNamed(String statements) {
        server = Servers.source(Product.MARIADB);
        assertThat(omissions(statements + ";"))
                .singleElement()
                .asString()
                .contains("gen_to.t", "(twice), which cannot be compared");
    }

    @Test
    void theirWarningsHideNoOther() {
        server = Servers.source(Product.MARIADB);
        String rows =
                IntStream.range(1, 70_000).mapToObj("(%d,1,2,0),"::formatted).collect(joining());
        assertThat(omissions("INSERT INTO t VALUES " + rows + "(0,'1x',2,0);"))
                .singleElement()
                .asString()
                .contains("did not store all", "column 'n'");
    }

    @Test
    void aLongInsertStillCountsAsOne() {
        server = Servers.source(Product.MARIADB);
        assertThat(omissions("""
                ALTER TABLE t MODIFY id INT AUTO_INCREMENT; CREATE TABLE seen (id INT, count INT);
                INSERT INTO t (n) VALUES %s(1);
                INSERT INTO seen VALUES (LAST_INSERT_ID(), ROW_COUNT());
                INSERT INTO t VALUES %s(NULL,1,2,0);
                INSERT INTO seen VALUES (LAST_INSERT_ID(), 0);
                """.formatted("(1),".repeat(19_999), "(NULL,1,2,0),".repeat(12_000))))
                .isEmpty();
        assertThat(server.rows("SELECT * FROM gen_to.seen ORDER BY id"))
                .containsExactly(List.of("1", "20000"), List.of("20001", "0"));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void theFieldsOfLoadDataAreNamed(Product product, @TempDir Path folder) throws IOException {
        server = Servers.source(product);
        Files.writeString(folder.resolve("rows.txt"), "1\t1\t3\t0\n");
        for (String fields : List.of("(id, n, @twice, shown)", "(id, n, `twice`, @v)", "SET n = ABS(1)")) {
            Imports imports =
                    Imports.into(server).database("gen_to").overwrite().tuned();
            imports.file(Files.writeString(
                    folder.resolve("load.sql"),
                    TABLE + "LOAD DATA LOCAL INFILE 'rows.txt' INTO TABLE t CHARACTER SET utf8mb4 " + fields + ";"));
            assertThat(imports.omissions())
                    .filteredOn(omission -> omission.contains("(twice), which cannot be compared"))
                    .hasSize(fields.contains("@twice") ? 0 : 1);
        }
    }

    @Test
    void aVersionedTablesHistoryIsNoDifference() {
        server = Servers.source(Product.MARIADB);
        server.execute(
                "CREATE DATABASE gen_from; USE gen_from",
                "CREATE TABLE t (n INT, twice INT AS (n * 2) STORED) WITH SYSTEM VERSIONING",
                "INSERT INTO t (n) VALUES (1)",
                "UPDATE t SET n = 2",
                "CREATE TABLE p (n INT, twice INT AS (n * 2) STORED, s TIMESTAMP(6) AS ROW START, e TIMESTAMP(6) AS ROW END, PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING",
                "INSERT INTO p (n) VALUES (1)");

        for (String option : List.of("--opt", "--dump-history")) {
            Imports imports = Imports.into(server).database("gen_to").overwrite();
            imports.pipe(dump(option));

            assertThat(imports.omissions()).isEmpty();
        }
        assertThat(server.column("SELECT twice FROM gen_to.t FOR SYSTEM_TIME ALL ORDER BY n"))
                .containsExactly("2", "4");

        Imports imports = Imports.into(server).database("gen_to").overwrite();
        imports.pipe(new String(dump("--dump-history"), UTF_8).replaceFirst("(?s)(INTO `t`.*?\\(1),2,", "$1,3,"));
        assertThat(imports.omissions()).singleElement().asString().contains("gen_to.t", "other values", "(twice)");
    }

    @Test
    void mysqlWritesNoSuchValuesAndRefusesThem() {
        fill(Product.MYSQL);
        Imports imports = Imports.into(server).database("gen_to");
        imports.pipe(dump("--set-gtid-purged=OFF"));

        assertThat(imports.omissions()).isEmpty();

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

    private byte[] dump(String... options) {
        return Command.of(server.product().program("mysqldump"), server, List.of(options), "gen_from")
                .succeed()
                .stdoutBytes();
    }

    private List<String> omissions(String statements) {
        Imports imports = Imports.into(server).database("gen_to");
        imports.pipe(TABLE + statements);
        return imports.omissions();
    }
}
