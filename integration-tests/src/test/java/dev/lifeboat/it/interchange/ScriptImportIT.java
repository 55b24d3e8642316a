package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.load.tuning.TuningLevel;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an import of a script promises beyond the client: where it reaches, what it refuses, and how it fails. */
class ScriptImportIT {
    private static final String HEADER = "-- MySQL dump 10.13  Distrib 8.4.2\n";
    private static final String FOOTER = "-- Dump completed on 2024-01-01\n";
    private static final String SHOP = """
            DROP DATABASE IF EXISTS imp_shop;
            CREATE DATABASE imp_shop CHARACTER SET latin1;
            USE imp_shop;
            CREATE TABLE a (id INT PRIMARY KEY);
            INSERT INTO imp_shop.a VALUES (1), (2);
            CREATE TABLE b (id INT PRIMARY KEY);
            INSERT INTO b SELECT id FROM imp_shop.a;
            CREATE VIEW v AS SELECT id FROM imp_shop.a;
            """;
    /** Makes a pipe too long to count as a file. */
    private static final String PADDING = "#" + "x".repeat(5 << 20);

    private final Database server = Servers.mysql();

    @TempDir
    Path folder;

    @AfterEach
    void dropSchemas() {
        server.dropSchemas("imp\\_%");
        server.dropSchemas("\\_lifeboat%");
    }

    @Test
    void useAndDropDatabaseStayInsideTheDestination() {
        server.execute(
                "CREATE DATABASE imp_shop", "CREATE TABLE imp_shop.a (id INT)", "INSERT INTO imp_shop.a VALUES (99)");
        List<String> before = server.fingerprint("imp\\_shop");

        Imports.into(server).database("imp_one").overwrite().pipe(SHOP);
        Imports.into(server)
                .with(options -> options.renames(List.of("imp_shop=imp_two")))
                .overwrite()
                .pipe(SHOP);
        Imports.into(server).database("imp_three").overwrite().pipe(SHOP + SHOP.replace("imp_shop", "imp_three"));
        Imports.into(server).database("imp_four").pipe(SHOP + rows("a", 3, 300, "") + PADDING);
        for (String schema : List.of("imp_one", "imp_two", "imp_three", "imp_four")) {
            assertThat(server.column("SELECT id FROM %1$s.v JOIN %1$s.b USING (id)".formatted(schema)))
                    .containsExactly("1", "2");
        }

        Imports stray = Imports.into(server).database("imp_five").overwrite();
        stray.pipe(
                "CREATE TABLE t (id INT); DROP DATABASE imp_shop; USE imp_shop; DELETE FROM a; DROP TABLE imp_shop.a;");
        assertThat(stray.omissions()).singleElement().asString().contains("imp_shop");
        for (String hidden : List.of(
                "SET @s = CONCAT('DROP DATA', 'BASE imp_shop'); PREPARE s FROM @s; EXECUTE s;",
                "CREATE PROCEDURE p() DROP DATABASE imp_shop; CALL p();",
                "DELIMITER //\nCREATE PROCEDURE p() BEGIN PREPARE s FROM 'DROP DATABASE imp_shop'; EXECUTE s; END// CALL p()//",
                "ALTER TABLE t RENAME imp_shop.moved;",
                "USE imp_shop; INSERT INTO imp_five.t SELECT * FROM t;")) {
            fails(
                    Failure.Kind.FAILED,
                    () -> Imports.into(server).database("imp_five").overwrite().pipe(hidden));
        }
        fails(Failure.Kind.USAGE, () -> Imports.into(server).database("imp_six").pipe(SHOP + "CREATE DATABASE imp_x;"));
        fails(
                Failure.Kind.USAGE,
                () -> Imports.into(server)
                        .with(options -> options.renames(List.of("imp_shpo=imp_six")))
                        .overwrite()
                        .pipe(SHOP + PADDING));
        fails(Failure.Kind.USAGE, () -> Imports.into(server).pipe("CREATE TABLE t (id INT);"));
        assertThat(server.fingerprint("imp\\_shop")).isEqualTo(before);
    }

    @Test
    void whatWaitsGetsTheDefaultsOfItsPlace() {
        String script = """
                SELECT 'starting';
                CREATE DATABASE imp_own CHARACTER SET latin1;
                USE imp_own;
                CREATE TABLE a (s CHAR(1));
                ALTER DATABASE imp_own CHARACTER SET greek;
                CREATE TABLE b (own CHAR(1) CHARSET ascii, s CHAR(1));
                ALTER DATABASE imp_own CHARACTER SET latin1;
                SET @trusted = @@log_bin_trust_function_creators;
                SET GLOBAL log_bin_trust_function_creators = 1;
                CREATE FUNCTION f() RETURNS INT RETURN 7;
                SET GLOBAL log_bin_trust_function_creators = @trusted;
                """;
        for (int run = 0; run < 2; run++) {
            Imports.into(server).database("imp_copy").overwrite().pipe(script);
            assertThat(
                            server.column(
                                    "SELECT character_set_name FROM information_schema.columns WHERE table_schema = 'imp_copy' AND column_name = 's' ORDER BY table_name"))
                    .containsExactly("latin1", "greek");
            assertThat(server.number("SELECT imp_copy.f()")).isEqualTo(7);
        }
    }

    @Test
    void oneTableComesBackBesideTheOthers() {
        server.load(SHOP + "DELETE FROM a WHERE id = 2; INSERT INTO b VALUES (7);");
        Imports.into(server)
                .destination(new ImportTarget(List.of(), List.of("imp_shop.a"), List.of()))
                .with(options -> options.renames(List.of("imp_shop.a=imp_shop.a_old")))
                .pipe(SHOP + "CREATE INDEX again ON a (id);");
        assertThat(
                        server.rows(
                                "SELECT (SELECT SUM(id) FROM imp_shop.v), (SELECT SUM(id) FROM imp_shop.a_old FORCE INDEX (again)), SUM(id) FROM imp_shop.b"))
                .containsExactly(List.of("1", "3", "10"));
    }

    @Test
    void whatExistsNeedsOverwriteAndOutlastsACut() throws IOException {
        server.execute(
                "CREATE DATABASE imp_cut",
                "CREATE TABLE imp_cut.t (id INT PRIMARY KEY, s TEXT)",
                "INSERT INTO imp_cut.t VALUES (0, 'old')",
                "CREATE PROCEDURE imp_cut.wipe() DELETE FROM t");
        List<String> before = server.fingerprint("imp\\_cut");
        String create = "DROP TABLE IF EXISTS t;\nCREATE TABLE t (id INT PRIMARY KEY, s TEXT);\n";
        String large = rows("t", 1, 5000, ",'" + "x".repeat(1000) + "'");

        for (String harmful : List.of(
                create, "DELETE FROM t;", "DROP DATABASE imp_cut;", "REPLACE t VALUES (0, '');", create + large)) {
            fails(
                    Failure.Kind.REFUSED,
                    () -> Imports.into(server).database("imp_cut").pipe(harmful));
        }
        for (String cut : List.of(
                "",
                HEADER + create,
                HEADER + "CALL wipe();\n" + PADDING,
                "-- Lifeboat dump of backup b, from MySQL 8.4.2\n" + create,
                "-- Adminer 4.8.1 MySQL 8.4.2 dump\n" + create,
                HEADER + create + HEADER + FOOTER,
                "/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;\n" + create,
                create + "INSERT INTO t VALUES (1, 'a",
                create + "INSERT INTO t VALUES (1, 'a'),",
                HEADER + create + large,
                HEADER + large,
                HEADER + create + "TRUNCATE t;\n" + large,
                create + large.substring(0, large.length() - 2))) {
            fails(
                    Failure.Kind.DAMAGED,
                    () -> Imports.into(server).database("imp_cut").overwrite().pipe(cut));
        }
        Path file = Files.writeString(folder.resolve("cut.sql"), HEADER + create + large);
        Lifeboat.run("import", file, server, "--database", "imp_cut", "--overwrite")
                .expectExit(4);
        assertThat(server.fingerprint("imp\\_cut")).isEqualTo(before);

        Imports.into(server).database("imp_cut").pipe(HEADER + large + FOOTER);
        assertThat(server.number("SELECT COUNT(*) FROM imp_cut.t")).isEqualTo(5001);
        Imports.into(server).database("imp_cut").overwrite().pipe(HEADER + create + large + FOOTER);
        assertThat(server.number("SELECT COUNT(*) FROM imp_cut.t")).isEqualTo(5000);
    }

    @Test
    void anErrorGivesLineTableAndTheServersWords() {
        String create = "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(40) NOT NULL);\n";
        String filler = ",'" + "x".repeat(40) + "'";
        Map<String, String> errors = Map.of(
                "INSERT INTO t VALUES (1999,'');",
                "Duplicate entry '1999'",
                "INSERT INTO t VALUES (0,'" + "x".repeat(41) + "');",
                "Data too long",
                "INSERT INTO t VALUES (0,NULL);",
                "cannot be null",
                "UPDATE t SET nothing = 1;",
                "Unknown column");
        errors.forEach((statement, words) -> {
            Imports imports = Imports.into(server)
                    .database("imp_error")
                    .overwrite()
                    .with(options -> options.threads(1).tuning(TuningLevel.AUTO));
            assertThat(fails(Failure.Kind.FAILED, () -> imports.pipe(create + rows("t", 1, 2000, filler) + statement)))
                    .contains("line 2002 of pipe", "imp_error.t", words);
        });
        assertThat(fails(
                        Failure.Kind.FAILED,
                        () -> Imports.into(server).database("imp_error").pipe("\nCREATE TABLE bad (id NONSENSE);")))
                .contains("line 2 of pipe", "imp_error.bad", "NONSENSE");
        assertThat(
                        fails(
                                Failure.Kind.FAILED,
                                () -> Imports.into(server)
                                        .database("imp_error")
                                        .pipe(
                                                "CREATE TABLE c (id INT, FOREIGN KEY (id) REFERENCES t (id));\nINSERT INTO c VALUES (-5);")))
                .contains("line 2 of pipe", "foreign key constraint fails");
    }

    @Test
    void clientCommandsStayInTheFolder() throws IOException {
        Path dump = Files.createDirectory(folder.resolve("dump"));
        Files.writeString(folder.resolve("outside.sql"), "INSERT INTO t VALUES (666);");
        Files.writeString(dump.resolve("rows.sql"), "INSERT INTO t VALUES (1);");
        Files.writeString(dump.resolve("rows.txt"), "2\n");
        Path main = Files.writeString(dump.resolve("main.sql"), """
                CREATE TABLE t (id INT);
                source rows.sql
                system touch %s
                LOAD DATA LOCAL INFILE 'rows.txt' INTO TABLE t;
                BEGIN;
                INSERT INTO t VALUES (3);
                """.formatted(folder.resolve("ran")));
        Imports imports = Imports.into(server).database("imp_source").tuned();
        imports.file(main);
        assertThat(server.column("SELECT id FROM imp_source.t")).containsExactly("1", "2");
        assertThat(imports.omissions()).hasSize(2);
        assertThat(folder.resolve("ran")).doesNotExist();

        for (String escape :
                List.of("source ../outside.sql", "\\. " + folder.resolve("outside.sql"), "source main.sql")) {
            Files.writeString(main, escape + "\n");
            fails(
                    Failure.Kind.REFUSED,
                    () -> Imports.into(server).database("imp_source").file(main));
        }
        Files.writeString(main, "LOAD DATA LOCAL INFILE '../outside.sql' INTO TABLE t;");
        fails(Failure.Kind.FAILED, () -> imports.file(main));
    }

    @Test
    void statementsAndRowsMayExceedThePacketLimit() {
        server.execute("SET GLOBAL max_allowed_packet = 65536");
        try {
            String many =
                    IntStream.range(0, 30_000).mapToObj(i -> "(" + i + ",'')").collect(Collectors.joining(","));
            Imports.into(server).database("imp_large").tuned().pipe("""
                    CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB);
                    INSERT INTO t VALUES %1$s;
                    INSERT INTO t VALUES (-1,'%2$s');
                    INSERT INTO t VALUES %1$s ON DUPLICATE KEY UPDATE b = 'x';
                    """.formatted(many, "\\0\t\\\\".repeat(100_000)));
            assertThat(server.rows("SELECT COUNT(*), SUM(LENGTH(b)) FROM imp_large.t"))
                    .containsExactly(List.of("30001", "330000"));
        } finally {
            server.execute("SET GLOBAL max_allowed_packet = DEFAULT");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void loadDataGivesTheRowsThatInsertGives(Product product) {
        Database target = Servers.source(product);
        List<String> values = List.of(
                "007,-1.50,0.1,1.7976931348623157,'a\\tb\t\n\\n\\0\\Z\\b\\r\\\\\\'''\\\"\\q','\\\\N',_binary '\\0\u00ff\\\\','2020-02-29 01:02:03.5','2'",
                "-2147483648,'12.5',16777217,-0.000001,'é😀 ','NULL',0x5c090a00,NULL,'b'",
                "NULL,0,'3',9007199254740993,'','',NULL,'0000-00-00 00:00:00',NULL");
        // Each of these would come out differently, and must send its batch back to INSERT.
        List<String> traps = List.of(
                "1,0,-0,-0.0,'','',NULL,NULL,NULL",
                "1,0,0,0,'\\N\\%','',NULL,NULL,NULL",
                "1,0,0,0,'','é',NULL,NULL,NULL",
                "0x31,0,0,0,007,'',007,20200101,2",
                "1.5,1.005,0,0,'a' 'b','',NULL,NULL,NULL");
        StringBuilder script = new StringBuilder("SET sql_mode = '';\n");
        for (int table = 0; table <= traps.size(); table++) {
            script.append(
                    ("CREATE TABLE t%d (id INT PRIMARY KEY, i INT, n DECIMAL(6,2), f FLOAT, d DOUBLE, s VARCHAR(40), l VARCHAR(9) CHARSET latin1,"
                                    + " b VARBINARY(9), at DATETIME(1), e ENUM('b','2')) CHARSET utf8mb4;\n")
                            .formatted(table));
            StringJoiner insert = new StringJoiner("),(", "INSERT INTO t" + table + " VALUES (", ");\n");
            for (int row = 0; row < 1200; row++) {
                insert.add(
                        row + "," + (table > 0 && row == 30 ? traps.get(table - 1) : values.get(row % values.size())));
            }
            script.append(insert);
        }
        try {
            target.load("CREATE DATABASE imp_load; USE imp_load; SET autocommit = 0;" + script + "COMMIT;");
            List<String> expected = target.fingerprint("imp\\_load");
            target.dropSchemas("imp\\_load");
            long before = loads(target);
            Imports.into(target).database("imp_load").tuned().pipe(script.toString());
            assertThat(target.fingerprint("imp\\_load")).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(loads(target)).isEqualTo(before + 1);
        } finally {
            target.dropSchemas("imp\\_load");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void resumesWithoutALostOrDoubledRowAndNamesWhatOthersChanged(Product product) throws IOException {
        Database target = Servers.source(product);
        try {
            resumeOn(target);
        } finally {
            List.of("imp_resume", "\\_lifeboat%").forEach(target::dropSchemas);
        }
    }

    private void resumeOn(Database server) throws IOException {
        String filler = ",'" + "x".repeat(200) + "'";
        Path file = Files.writeString(
                folder.resolve("resume.sql"),
                "CREATE TABLE counted (id SERIAL, n INT); INSERT INTO counted (n) VALUES (1), (2); UPDATE counted SET n = n + 1;\n"
                        + "CREATE TABLE keyless (id INT, s TEXT, KEY (id));\n" + rows("keyless", 1, 20_000, filler)
                        + "CREATE VIEW v AS SELECT id FROM keyless; INSERT INTO counted (n) SELECT COUNT(*) FROM v;");
        Imports interrupted = Imports.into(server).database("imp_resume");
        interrupted.watching(job -> {
            if (interrupted.events.get(interrupted.events.size() - 1) instanceof Event.TableProgress table
                    && table.rows() > 3000) {
                new Thread(job::cancel).start();
            }
        });
        fails(Failure.Kind.CANCELLED, () -> interrupted.file(file));
        assertThat(server.number("SELECT COUNT(*) FROM imp_resume.keyless")).isBetween(3000L, 19_999L);

        fails(
                Failure.Kind.REFUSED,
                () -> Imports.into(server).database("imp_resume").file(file));
        // The server dates a write to the second.
        server.execute("DO SLEEP(1.1)", "UPDATE imp_resume.keyless SET s = 'mine' LIMIT 1");
        Imports resumed = Imports.into(server).database("imp_resume").with(options -> options.resume(true));
        assertThat(resumed.file(file).plan().resuming()).isTrue();
        assertThat(resumed.omissions())
                .singleElement()
                .asString()
                .contains("imp_resume.keyless", "was written to after");
        assertThat(server.column("SELECT n FROM imp_resume.counted ORDER BY id"))
                .containsExactly("2", "3", "20000");
        assertThat(server.column("SELECT id FROM imp_resume.keyless IGNORE INDEX (id)"))
                .isEqualTo(IntStream.rangeClosed(1, 20_000)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void theCommandReadsPipesAndBuckets() throws IOException {
        server.load(SHOP);
        Path file = folder.resolve("shop.sql.gz");
        Command.shell("\"$@\" | gzip")
                .with(server.client("mysqldump", "--databases", "imp_shop").words())
                .stdout(file)
                .succeed();
        Result planned = Lifeboat.command("import", "-", server, "--dry-run", "--json")
                .stdin(file)
                .run()
                .expectExit(5);
        assertThat(planned.stdout()).contains("imp_shop.a");
        Lifeboat.command("import", "-", server, "--database", "imp_piped")
                .stdin(file)
                .succeed();

        Minio minio = Servers.minio();
        String bucket = minio.newBucket();
        minio.client().putObject(request -> request.bucket(bucket).key("dumps/shop.sql.gz"), file);
        Lifeboat.command("import", "s3://" + bucket + "/dumps/shop.sql.gz", server, "--rename", "imp_shop=imp_fetched")
                .env(minio.environment(minio.port()))
                .succeed();
        assertThat(server.column("SELECT id FROM imp_piped.v JOIN imp_fetched.b USING (id)"))
                .containsExactly("1", "2");
    }

    private static long loads(Database target) {
        return Long.parseLong(
                target.rows("SHOW GLOBAL STATUS LIKE 'Com_load'").get(0).get(1));
    }

    /** One statement on a line for each row. */
    private static String rows(String table, int first, int last, String otherValues) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(id -> "INSERT INTO " + table + " VALUES (" + id + otherValues + ");\n")
                .collect(Collectors.joining());
    }
}
