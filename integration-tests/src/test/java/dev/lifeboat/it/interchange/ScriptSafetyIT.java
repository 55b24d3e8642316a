package dev.lifeboat.it.interchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a script or a dump folder may not do to a server, and the losses that it must name. */
class ScriptSafetyIT {

    private static final String LIVE =
            "CREATE DATABASE safe; CREATE TABLE safe.t (id INT PRIMARY KEY); INSERT INTO safe.t VALUES (1);";
    private static final String PADDING = ("-- " + "x".repeat(1000) + "\n").repeat(5000);

    @TempDir
    Path folder;

    private final Database server = Servers.mariadb();

    @AfterEach
    void cleanUp() {
        Stream.of(server, Servers.mysql())
                .forEach(each -> List.of("safe%", "\\_lifeboat%").forEach(each::dropSchemas));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET STATEMENT max_statement_time = 9 FOR DROP TABLE safe.t;",
                "PREPARE s FROM 'DROP TABLE safe.t'; EXECUTE s;",
                "USE safe2; SET @s = 'DROP TABLE safe.t'; PREPARE s FROM @s; EXECUTE s;",
                "USE safe; SET @s = 'DO 1'; SELECT 'DROP TABLE t' INTO @s; PREPARE s FROM @s; EXECUTE s;",
                "EXECUTE IMMEDIATE CONCAT('DROP ', 'TABLE safe.t');",
                "USE safe2; SET @s = CONCAT('DROP TABLE sa', 'fe.t'); PREPARE s FROM @s; EXECUTE s;",
                "CREATE OR REPLACE PROCEDURE safe2.p(name TEXT) EXECUTE IMMEDIATE CONCAT('DROP TABLE ', name); CALL safe2.p('safe.t');",
                "CREATE PROCEDURE safe.p() DROP TABLE t; CALL safe.p();",
                "USE safe;\nDELIMITER //\nBEGIN NOT ATOMIC DROP TABLE t; END//\nDELIMITER ;\n"
            })
    void aHiddenDropNeedsOverwrite(String script) {
        server.load(LIVE + "CREATE DATABASE safe2;");
        for (String text : List.of(script, script + "\n" + PADDING)) {
            Imports.fails(Failure.Kind.REFUSED, () -> Imports.into(server).pipe(text));
            assertThat(server.column("SHOW TABLES FROM safe")).containsExactly("t");
        }
        Imports.into(server).overwrite().pipe(script);
        assertThat(server.column("SHOW TABLES FROM safe")).isEmpty();
    }

    @Test
    void aPreparedStatementThatIsSpeltOutAndHarmlessRuns() {
        server.load(LIVE);
        Imports.into(server)
                .pipe(
                        "USE safe; SET @s = IF(@x, 'SELECT 1', 'INSERT INTO t VALUES (2)'); PREPARE s FROM @s; EXECUTE s;");
        assertThat(server.column("SELECT id FROM safe.t")).containsExactly("1", "2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DO safe2.wipe();",
                "USE safe2; CREATE TABLE n (n INT); INSERT INTO n VALUES (1), (Outer_One());",
                "USE safe2; CREATE PROCEDURE p() DELETE FROM safe.t; CALL p;",
                "SELECT * FROM safe3.wiping;",
                "USE safe2; CREATE OR REPLACE VIEW p AS SELECT * FROM safe.t; DELETE FROM p;",
                "INSERT INTO safe3.front VALUES (1);",
                "USE safe2; CREATE TABLE n (n INT); CREATE TRIGGER n AFTER INSERT ON n FOR EACH ROW DELETE FROM safe.t; INSERT INTO n VALUES (1);",
                "USE safe2; SET sql_mode = ORACLE; DO pack.f(); CREATE TABLE n (n INT); INSERT INTO n VALUES (1);",
                "USE safe2;\nDELIMITER //\nBEGIN NOT ATOMIC DO wipe(); END//\nDELIMITER ;\n"
            })
    void calledCodeThatChangesAnotherSchemaNeedsOverwrite(String script) {
        server.execute(
                LIVE + "CREATE DATABASE safe2; CREATE DATABASE safe3",
                "CREATE FUNCTION safe2.wipe() RETURNS INT DETERMINISTIC BEGIN DO 'it''s'; DELETE FROM safe.t; RETURN 1; END",
                "CREATE FUNCTION safe2.outer_one() RETURNS INT DETERMINISTIC RETURN wipe()",
                "CREATE FUNCTION safe.size() RETURNS INT DETERMINISTIC RETURN (SELECT REPLACE(COUNT(*), 'x', 'y') FROM t)",
                "CREATE VIEW safe3.wiping AS SELECT safe2.wipe() AS n",
                "CREATE TABLE safe3.fired (n INT); CREATE VIEW safe3.front AS SELECT n FROM safe3.fired",
                "CREATE TRIGGER safe3.fired AFTER INSERT ON safe3.fired FOR EACH ROW DO safe2.outer_one()",
                "CREATE TRIGGER safe.idle AFTER UPDATE ON safe.t FOR EACH ROW DELETE FROM safe3.fired",
                "SET sql_mode = ORACLE",
                "CREATE PACKAGE safe2.pack AS FUNCTION f RETURN INT; END",
                "CREATE PACKAGE BODY safe2.pack AS FUNCTION f RETURN INT AS BEGIN RETURN wipe(); END; END");

        for (String text : List.of(script, script + "\n" + PADDING)) {
            assertThat(Imports.fails(
                            Failure.Kind.REFUSED, () -> Imports.into(server).pipe(text)))
                    .contains("tables in safe,");
            server.execute(
                    "DROP TABLE IF EXISTS safe2.n", "DROP PROCEDURE IF EXISTS safe2.p", "DROP VIEW IF EXISTS safe2.p");
        }
        Imports.into(server).pipe("USE safe; SET @n = size(); INSERT INTO t VALUES (@n + 1);");
        assertThat(server.column("SELECT id FROM safe.t")).containsExactly("1", "2");
        Imports.into(server).overwrite().pipe(script);
        assertThat(server.column("SELECT id FROM safe.t")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aTriggerNeedsOverwriteOnlyIfRowsFireItAndItCouldChangeWhatExists(Product product) {
        Database target = Servers.source(product);
        target.execute(LIVE);

        Imports.into(target).pipe("""
                USE safe;
                CREATE TABLE sale (n INT);
                CREATE TABLE total (n INT);
                INSERT INTO total VALUES (0);
                CREATE TRIGGER adds AFTER INSERT ON sale FOR EACH ROW UPDATE total SET n = n + NEW.n;
                INSERT INTO sale VALUES (5);
                INSERT INTO t VALUES (2);
                CREATE TRIGGER late AFTER INSERT ON t FOR EACH ROW DELETE FROM total;
                """);

        assertThat(Imports.fails(
                        Failure.Kind.REFUSED, () -> Imports.into(target).pipe("INSERT INTO safe.t VALUES (3);")))
                .contains("tables in safe,");
        assertThat(target.column("SELECT n FROM safe.total")).containsExactly("5");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TRIGGER takes AFTER INSERT ON sale FOR EACH ROW DELETE FROM t; INSERT INTO sale VALUES (1);",
                "INSERT INTO sale SELECT n FROM v;"
            })
    void whatTheScriptCreatesButIsLeftOutCountsAsTheTargets(String rest) throws IOException {
        server.execute(
                LIVE,
                "CREATE FUNCTION safe.wipe() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END",
                "CREATE VIEW safe.v AS SELECT safe.wipe() n");
        Path script = Files.writeString(
                folder.resolve("seed.sql"),
                "USE safe; CREATE TABLE t (id INT); CREATE VIEW v AS SELECT 1 n; CREATE TABLE sale (n INT); " + rest);

        Result refused = Lifeboat.run("import", script, server, "--exclude", "safe.t", "--exclude", "safe.v");

        assertThat(refused.expectExit(5).stderr()).contains("tables in safe,");
        assertThat(server.column("SELECT id FROM safe.t")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RENAME TABLE fired TO b; INSERT INTO b VALUES (1);",
                "ALTER TABLE fired ADD m INT, RENAME b; INSERT INTO b (n) VALUES (1);",
                "RENAME TABLE fired TO b, plain TO fired, b TO plain; INSERT INTO plain VALUES (1);",
                "CREATE TRIGGER passes AFTER INSERT ON plain FOR EACH ROW INSERT INTO b VALUES (1); EXECUTE IMMEDIATE 'RENAME TABLE fired TO b'; INSERT INTO plain VALUES (1);",
                "CREATE VIEW w AS SELECT * FROM safe.t; RENAME TABLE w TO b; DELETE FROM b;",
                "DELETE FROM v; ALTER VIEW v AS SELECT * FROM safe.t; DELETE FROM v;",
                "/*!50001 ALTER ALGORITHM = MERGE */ /*!50001 VIEW v AS SELECT n FROM fired */; INSERT INTO v VALUES (1);",
                "USE safe; CREATE TEMPORARY TABLE t (n INT); ALTER TABLE t RENAME b; DELETE FROM t;"
            })
    void aRenameOrAnAlteredViewHidesNoChange(String rest) throws IOException {
        server.execute(LIVE);
        String script = """
                CREATE DATABASE safe2; USE safe2;
                CREATE TABLE fired (n INT);
                CREATE TABLE plain (n INT);
                CREATE VIEW v AS SELECT n FROM plain;
                CREATE TRIGGER takes AFTER INSERT ON fired FOR EACH ROW DELETE FROM safe.t;
                """ + rest + "\n";
        Path file = Files.writeString(folder.resolve("seed.sql"), script);

        assertThat(Imports.fails(
                        Failure.Kind.REFUSED, () -> Imports.into(server).file(file)))
                .containsPattern("tables in safe,|safe\\.t");
        assertThatThrownBy(() -> Imports.into(server).pipe(script + PADDING)).hasMessageContaining("already has");
        assertThat(server.column("SELECT id FROM safe.t")).containsExactly("1");

        server.dropSchemas("safe2");
        Imports.into(server).overwrite().file(file);
        assertThat(server.column("SELECT id FROM safe.t")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE m (n INT) ENGINE = MERGE UNION = (own, safe.old); DELETE FROM m;",
                "CREATE TEMPORARY TABLE m (n INT) ENGINE = MERGE UNION (`safe`.`old`); TRUNCATE m;",
                "SET NAMES latin1; CREATE TABLE `mé` (n INT) ENGINE = MERGE UNION = (safe.old); DELETE FROM `mé`;",
                "CREATE TABLE m LIKE safe.merged; DELETE FROM m;",
                "CREATE TABLE a (n INT) ENGINE = MERGE UNION = (safe.old); CREATE TABLE b LIKE a; CREATE TABLE m (LIKE b); DELETE FROM m;",
                "CREATE TABLE m (n INT) ENGINE = MERGE; ALTER TABLE m UNION (safe.old); DELETE FROM m;"
            })
    void aMergeTableHidesNoChangeToItsMembers(String rest) throws IOException {
        server.execute(
                LIVE,
                "CREATE TABLE safe.old (n INT) ENGINE = MyISAM",
                "INSERT INTO safe.old VALUES (1)",
                "CREATE TABLE safe.merged (n INT) ENGINE = MERGE UNION = (safe.old)");
        String own = "CREATE DATABASE safe2; USE safe2; CREATE TABLE own (n INT) ENGINE = MyISAM;"
                + " CREATE TABLE harmless (n INT) ENGINE = MERGE UNION = (own); DELETE FROM harmless;";
        Path file = Files.writeString(folder.resolve("seed.sql"), own + rest);

        assertThat(Imports.fails(
                        Failure.Kind.REFUSED, () -> Imports.into(server).file(file)))
                .contains("tables in safe,");
        Imports.into(server).pipe(own);
        assertThat(server.column("SELECT n FROM safe.old")).containsExactly("1");

        server.dropSchemas("safe2");
        Imports.into(server).overwrite().file(file);
        assertThat(server.column("SELECT n FROM safe.old")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM link;",
                "TRUNCATE link;",
                "CREATE TABLE twin LIKE link; RENAME TABLE twin TO b; DELETE FROM b;",
                "CREATE VIEW v AS SELECT * FROM link; DELETE FROM v;",
                "CREATE TABLE n (n INT); CREATE TRIGGER n AFTER INSERT ON n FOR EACH ROW DELETE FROM link; INSERT INTO n VALUES (1);",
                "CREATE TABLE found ENGINE = FEDERATED CONNECTION = '%s'; DELETE FROM found;"
            })
    void aLinkedTableHidesNoChangeToItsRows(String rest) throws IOException {
        server.execute(
                LIVE,
                "INSTALL SONAME 'ha_federatedx'",
                "CREATE USER safe_link IDENTIFIED BY 'link'",
                "GRANT ALL ON safe.* TO safe_link");
        try {
            String address = "mysql://safe_link:link@127.0.0.1:%d/safe/t".formatted(server.number("SELECT @@port"));
            String adds = "CREATE DATABASE safe2; USE safe2;"
                    + " CREATE TABLE link (id INT PRIMARY KEY) ENGINE = FEDERATED CONNECTION = '%s';".formatted(address)
                    + " INSERT INTO link VALUES (2);";
            Imports.into(server).pipe(adds);
            server.execute("DELETE FROM safe.t WHERE id = 2", "DROP DATABASE safe2");
            String script = adds + rest.formatted(address) + "\n";
            Path file = Files.writeString(folder.resolve("seed.sql"), script);

            assertThat(Imports.fails(
                            Failure.Kind.REFUSED, () -> Imports.into(server).file(file)))
                    .contains("links to");
            assertThat(server.column("SELECT id FROM safe.t")).containsExactly("1");
            assertThatThrownBy(() -> Imports.into(server).pipe(script + PADDING))
                    .hasMessageContaining("links to");
            assertThat(server.column("SELECT id FROM safe.t")).contains("1");

            server.execute("DELETE FROM safe.t WHERE id = 2", "DROP DATABASE IF EXISTS safe2");
            Imports.into(server).overwrite().file(file);
            assertThat(server.column("SELECT id FROM safe.t")).isEmpty();
        } finally {
            server.execute("DROP DATABASE IF EXISTS safe2", "DROP USER safe_link", "UNINSTALL SONAME 'ha_federatedx'");
        }
    }

    @Test
    void aRenameOrAnAlteredViewThatKeepsToTheScriptsTablesRuns() {
        for (String end : List.of("", PADDING)) {
            server.dropSchemas("safe");
            server.execute(LIVE);
            Imports.into(server).pipe("""
                    USE safe;
                    CREATE TABLE a (n INT);
                    CREATE TABLE total (n INT);
                    INSERT INTO total VALUES (0);
                    CREATE TRIGGER adds AFTER INSERT ON a FOR EACH ROW UPDATE total SET n = n + NEW.n;
                    CREATE VIEW v AS SELECT 1 n;
                    RENAME TABLE a TO b, b TO sale;
                    ALTER VIEW v AS SELECT n FROM sale;
                    INSERT INTO v VALUES (5);
                    """ + end);
            assertThat(server.column("SELECT n FROM safe.total")).containsExactly("5");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "LOAD DATA LOCAL INFILE 'zero.tsv' INTO TABLE child; CREATE TABLE safe2.child SELECT * FROM child;",
                "BEGIN; UPDATE t SET id = 1; LOAD DATA LOCAL INFILE 'zero.tsv' INTO TABLE child; COMMIT; CREATE TABLE safe2.child SELECT * FROM child;",
                "INSERT INTO child VALUES (0, 1); RENAME TABLE child TO safe2.child;"
            })
    void theGuardsOfAReplacedTableDoNotDisturbTheScript(String rest) throws IOException {
        server.execute(LIVE + "CREATE TABLE safe.child (n INT); CREATE DATABASE safe2");
        Files.writeString(folder.resolve("zero.tsv"), "0\t1\n");
        Path file = Files.writeString(folder.resolve("seed.sql"), """
                USE safe;
                SET sql_mode = NO_AUTO_VALUE_ON_ZERO, foreign_key_checks = 0;
                CREATE TABLE child (id INT AUTO_INCREMENT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES t (id));
                """ + rest);

        Imports.into(server).overwrite().file(file);

        assertThat(server.column("SELECT id FROM safe2.child")).containsExactly("0");
    }

    @Test
    void aRenameOrAnAlteredViewInACopyLeavesTheOriginal() {
        server.execute(
                LIVE + "CREATE DATABASE safe_copy; CREATE TABLE safe_copy.a (n INT); CREATE VIEW safe.v AS SELECT 1",
                "CREATE TRIGGER safe_copy.takes AFTER INSERT ON safe_copy.a FOR EACH ROW DELETE FROM safe.t");

        Imports.into(server)
                .with(options -> options.renames(List.of("safe.v=safe.w")))
                .pipe("USE safe; CREATE VIEW v AS SELECT 2; ALTER VIEW v AS SELECT 3;");
        assertThat(server.column("SELECT * FROM safe.v UNION ALL SELECT * FROM safe.w"))
                .containsExactly("1", "3");

        Imports copy = Imports.into(server).overwrite().with(options -> options.renames(List.of("safe=safe_copy")));
        assertThat(Imports.fails(
                        Failure.Kind.REFUSED,
                        () -> copy.pipe("USE safe; RENAME TABLE a TO b; INSERT INTO b VALUES (1);")))
                .contains("could change safe,");
    }

    @Test
    void aRenameOfATemporaryTableOnMySqlMovesTheTableBehindIt() {
        Database target = Servers.mysql();
        target.execute(LIVE);

        Imports.fails(
                Failure.Kind.REFUSED,
                () -> Imports.into(target).pipe("USE safe; CREATE TEMPORARY TABLE t (n INT); RENAME TABLE t TO b;"));
    }

    @Test
    void aPipeOfRowsDoesNotLogInForEachTable() throws IOException {
        int tables = 40;
        Function<String, String> forEach =
                sql -> IntStream.range(0, tables).mapToObj(sql::formatted).collect(joining());
        server.execute(LIVE + forEach.apply("CREATE TABLE safe.t%d (n INT);"));
        Set<Long> connections = ConcurrentHashMap.newKeySet();

        try (StatementProxy proxy = new StatementProxy(server, query -> connections.add(query.connection()))) {
            Lifeboat.command("import", "-", proxy, "--threads", 2)
                    .stdin((forEach.apply("INSERT INTO safe.t%d VALUES (1);\n") + PADDING).getBytes(ISO_8859_1))
                    .succeed();
        }

        assertThat(server.column("SELECT n FROM safe.t39")).containsExactly("1");
        assertThat(connections).hasSizeLessThan(tables / 2);
    }

    @Test
    void alteredEventsAndPreparedCodeGetTheRulesOfACopy() {
        String later = " ON SCHEDULE AT '2037-01-01' ";
        server.execute(LIVE + "CREATE DATABASE safe_a", "CREATE EVENT safe_a.e" + later + "DISABLE DO DO 0");

        Imports imports = Imports.into(server).database("safe_copy");
        imports.pipe("""
                USE safe_a;
                CREATE TABLE safe_a (id INT);
                CREATE EVENT e %1$s DISABLE DO DO 0;
                ALTER EVENT safe_a.e ENABLE DO DELETE FROM safe_a;
                EXECUTE IMMEDIATE "CREATE EVENT f %1$s DO DO 0";
                PREPARE s FROM 'CREATE TRIGGER outward AFTER INSERT ON safe_a FOR EACH ROW DELETE FROM safe.t';
                EXECUTE s;
                EXECUTE IMMEDIATE 'CREATE VIEW v AS SELECT id, ''é'' AS e FROM safe_a.safe_a';
                INSERT INTO safe_a VALUES (7);
                """.formatted(later));

        assertThat(
                        server.column(
                                "SELECT CONCAT_WS(' ', EVENT_SCHEMA, EVENT_NAME, STATUS, EVENT_DEFINITION) FROM information_schema.EVENTS WHERE EVENT_SCHEMA LIKE 'safe%'"))
                .containsExactlyInAnyOrder(
                        "safe_a e DISABLED DO 0",
                        "safe_copy e DISABLED DELETE FROM safe_a",
                        "safe_copy f DISABLED DO 0");
        assertThat(server.column("SELECT id FROM safe.t")).containsExactly("1");
        assertThat(server.rows("SELECT * FROM safe_copy.v")).containsExactly(List.of("7", "é"));
        assertThat(imports.omissions())
                .hasSize(3)
                .asString()
                .contains("event safe_copy.e", "event safe_copy.f", "trigger safe_copy.outward");
    }

    @Test
    void renamingOneSchemaReplacesNoOther() {
        server.load(LIVE + LIVE.replace("safe", "safe_b"));
        String script = server.client("mysqldump", "--databases", "safe", "safe_b")
                .succeed()
                .stdout();
        Repo repo = Repo.folder();
        Lifeboat.succeed("backup", repo, server, "--database", "safe*");
        server.execute("INSERT INTO safe_b.t VALUES (2)");

        Command restore =
                Lifeboat.command("restore", repo, "latest", server, "--rename", "safe=safe_copy", "--overwrite");
        assertThat(restore.run().expectExit(5).stderr()).contains("safe_b.t", "--database");
        for (String text : List.of(script, PADDING + script, script + PADDING)) {
            assertThat(Imports.fails(
                            Failure.Kind.REFUSED,
                            () -> Imports.into(server)
                                    .overwrite()
                                    .with(options -> options.renames(List.of("safe=safe_copy")))
                                    .pipe(text)))
                    .contains("safe_b.t");
        }
        assertThat(server.number("SELECT COUNT(*) FROM safe_b.t")).isEqualTo(2);

        restore.with("--database", "safe", "--database", "safe_b").succeed();
        assertThat(server.number("SELECT COUNT(*) FROM safe_b.t")).isEqualTo(1);
    }

    @Test
    void aCopyGetsNoKeyOrLinkToLiveRows() {
        server.load(LIVE + "CREATE TABLE safe.m (id INT NOT NULL) ENGINE = MyISAM;");
        Imports imports = Imports.into(server).database("safe_copy");
        imports.pipe("""
                USE safe_a;
                SET foreign_key_checks = 0;
                CREATE TABLE c (id INT, CONSTRAINT one FOREIGN KEY (id) REFERENCES safe.t (id));
                CREATE TABLE d (id INT);
                INSERT INTO c VALUES (1);
                INSERT INTO d VALUES (1);
                ALTER TABLE d ADD CONSTRAINT two FOREIGN KEY (id) REFERENCES safe.t (id), ADD KEY kept (id);
                CREATE TABLE link (id INT NOT NULL) ENGINE = MERGE UNION = (safe.m) INSERT_METHOD = LAST;
                INSERT INTO link VALUES (1);
                """);

        assertThat(imports.omissions())
                .hasSize(3)
                .asString()
                .contains("one of safe_copy.c", "two of safe_copy.d", "safe_copy.link");
        server.execute("DELETE FROM safe.t", "SELECT * FROM safe_copy.d USE INDEX (kept)");
        assertThat(server.column("SELECT id FROM safe.m")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void namesWhatTheServerOnlyWarnsOf(Product product) {
        Imports imports = Imports.into(Servers.source(product)).database("safe");
        imports.pipe("""
                SET sql_notes = 0, sql_mode = 'NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION', @a = 'x', sql_log_bin = 0;
                CREATE TABLE t (s CHAR(1));
                CREATE TABLE cut (s CHAR(1));
                CREATE TABLE shrunk (s CHAR(2));
                CREATE TABLE blank (e ENUM('a'));
                CREATE TABLE wrong (e ENUM('a'));
                INSERT INTO t VALUES (@a);
                INSERT INTO cut VALUES ('ab');
                INSERT INTO shrunk VALUES ('ab');
                ALTER TABLE shrunk MODIFY s CHAR(1);
                INSERT INTO blank VALUES ('a'), ('');
                INSERT INTO wrong VALUES ('a'), ('b');
                CREATE DEFINER = gone@localhost VIEW v AS SELECT 1;
                CREATE EVENT e ON SCHEDULE AT '2001-01-01' DO DO 1;
                """);

        assertThat(Servers.source(product).column("SELECT s FROM safe.t")).containsExactly("x");
        assertThat(imports.omissions())
                .hasSize(5)
                .asString()
                .contains("table safe.cut", "table safe.shrunk", "table safe.wrong", "view safe.v", "event safe.e");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void namesARoundedValueUnlessItsColumnIsGenerated(Product product) {
        Imports imports = Imports.into(Servers.source(product)).database("safe");
        imports.pipe("""
                SET sql_notes = 0;
                CREATE TABLE price (id INT PRIMARY KEY, d DECIMAL(4,1));
                INSERT INTO price VALUES (1, 1.26);
                CREATE TABLE exact (d DECIMAL(4,1), day DATE, third DECIMAL(4,1) AS (d / 3) STORED);
                INSERT INTO exact (d, day) VALUES (1.00, '2020-01-01 00:00:00');
                CREATE TABLE days (id INT PRIMARY KEY, day DATE);
                REPLACE INTO price VALUES (2, 1);
                INSERT INTO days VALUES (1, '2020-01-01 10:00:00');
                """);

        assertThat(imports.omissions()).hasSize(2).asString().contains("table safe.price", "table safe.days");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aDefinerIsNotMissingIfAnAccountsHostPatternCoversIt(Product product) {
        Database target = Servers.source(product);
        target.execute("CREATE USER safe_app@'%'", "GRANT ALL ON safe.* TO safe_app@'%'");
        try {
            Imports imports = Imports.into(target).database("safe");
            imports.pipe("""
                CREATE TABLE t (n INT);
                CREATE DEFINER = safe_app@localhost FUNCTION f() RETURNS INT DETERMINISTIC RETURN 7;
                CREATE DEFINER = safe_app@localhost TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.n = f();
                CREATE DEFINER = safe_app@localhost VIEW v AS SELECT n FROM t;
                """);

            assertThat(imports.omissions()).isEmpty();
            target.execute("INSERT INTO safe.t VALUES (1)");
            assertThat(target.column("SELECT n FROM safe.v")).containsExactly("7");
        } finally {
            target.dropSchemas("safe");
            target.execute("DROP USER safe_app@'%'");
        }
    }

    @Test
    void namesWhatAFolderOrAnUnfinishedDumpLacks() throws IOException {
        Files.writeString(folder.resolve("a.sql"), "-- MySQL dump 10.13\nCREATE TABLE a (n INT);\nsource used/b.sql\n");
        Files.writeString(Files.createDirectory(folder.resolve("used")).resolve("b.sql"), "CREATE TABLE b (n INT);");
        Files.writeString(Files.createDirectory(folder.resolve("more")).resolve("c.sql"), "CREATE TABLE c (n INT);");

        assertThat(Lifeboat.run("import", folder, server, "--database", "safe", "--allow-unfinished")
                        .expectExit(3)
                        .stderr())
                .contains("a.sql: it lacks the closing line", "more in " + folder, "check the 2 items");
    }

    @Test
    void readsAMydumperDefinitionInItsTablesCharacterSet() throws IOException {
        String head = "/*!40101 SET NAMES binary*/;\n/*!40103 SET TIME_ZONE='+00:00' */;\n";
        Files.writeString(
                folder.resolve("metadata"),
                "Started dump at: 2026-01-01 00:00:00\nFinished dump at: 2026-01-01 00:00:01\n");
        Files.writeString(folder.resolve("safe-schema-create.sql"), "CREATE DATABASE `safe`;\n");
        Files.writeString(
                folder.resolve("safe.t-schema.sql"),
                head + "CREATE TABLE `t` (\n`e` enum('café') DEFAULT NULL\n) ENGINE=InnoDB DEFAULT CHARSET=latin1;\n",
                ISO_8859_1);
        Files.writeString(
                folder.resolve("safe.t.00000.sql"), head + "INSERT INTO `t` VALUES\n(\"café\");\n", ISO_8859_1);

        Lifeboat.succeed("import", folder, server);

        assertThat(server.column("SELECT e FROM safe.t")).containsExactly("café");
    }

    /** MySQL 8 answers so while another connection changes a table that refers to this one. */
    @Test
    void aDefinitionThatIsBeingChangedIsReadAgain() throws IOException {
        AtomicBoolean refused = new AtomicBoolean();
        Path script = Files.writeString(
                folder.resolve("rows.sql"),
                IntStream.range(0, 20_000)
                        .mapToObj(n -> "(" + n + ")")
                        .collect(joining(",", "CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t VALUES ", ";")));
        try (StatementProxy proxy = new StatementProxy(server, query -> {
            if (query.sql().startsWith("SHOW FULL COLUMNS") && !refused.getAndSet(true)) {
                query.fail(
                        1684, "Table was skipped since its definition is being modified by concurrent DDL statement");
            }
        })) {
            Lifeboat.succeed("import", script, proxy, "--database", "safe");
        }
        assertThat(refused).isTrue();
        assertThat(server.number("SELECT COUNT(*) FROM safe.t")).isEqualTo(20_000);
    }

    @Test
    void tablesGetTheDefaultsThatTheirSchemaHasAtThatLine() {
        IntFunction<String> table = n -> "CREATE TABLE t%d (s CHAR(1));".formatted(n);
        Imports.into(server)
                .pipe("CREATE DATABASE safe CHARACTER SET latin1; USE safe;"
                        + IntStream.range(0, 5).mapToObj(table).collect(joining())
                        + "ALTER DATABASE safe CHARACTER SET utf8mb4;"
                        + IntStream.range(5, 10).mapToObj(table).collect(joining()));

        assertThat(
                        server.column(
                                "SELECT CHARACTER_SET_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = 'safe' AND TABLE_NAME >= 't5'"))
                .hasSize(5)
                .containsOnly("utf8mb4");
    }

    @Test
    void aMysqlpumpDumpNeedsItsLastLine() {
        String start = "-- Dump created by MySQL pump utility, version: 8.0.36\nCREATE DATABASE safe;\n";

        Imports.fails(Failure.Kind.DAMAGED, () -> Imports.into(server).pipe(start));
        Imports.into(server).pipe(start + "-- Dump end time: Mon Jan  6 02:00:01 2025\n");
    }

    @Test
    void aStatementThatPreparesItselfCountsAsHidden() {
        server.load(LIVE);
        Imports.fails(
                Failure.Kind.REFUSED,
                () -> Imports.into(server).pipe("SET @s = 'PREPARE s FROM @s'; PREPARE s FROM @s;"));
    }

    @Test
    void utf16WithoutItsMarkIsNotGuessedAt() throws IOException {
        Path script = Files.writeString(folder.resolve("wide.sql"), "CREATE DATABASE safe;\n", UTF_16LE);

        assertThat(Imports.fails(Failure.Kind.USAGE, () -> Imports.into(server).file(script)))
                .contains("UTF-16");
    }
}
