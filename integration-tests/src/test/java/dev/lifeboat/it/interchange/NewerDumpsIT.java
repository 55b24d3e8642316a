package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real MySQL Shell dump, and samples written to the layouts of its format 2 and of mydumper 1.0. */
class NewerDumpsIT {
    private static final List<String> SHELL_SCHEMAS = List.of(
            "xtest",
            "all_features",
            "all_features2",
            "crazy_names_db",
            "mysqlaas_compat",
            "world",
            "mysqldump_test_db",
            "test");

    private final Database server = Servers.secondMysql();

    @TempDir
    Path folder;

    @AfterEach
    void dropSchemas() {
        server.dropSchemas("newer%");
    }

    @Test
    void loadsARealShellDump() {
        Path dump = Tools.sharedData("mysql-shell/dump_instance_8.0.21.tar.gz");
        // With a binlog, the server refuses some of its functions to any loader.
        server.execute("SET GLOBAL log_bin_trust_function_creators = 1");
        try {
            Lifeboat.succeed("import", dump, server, "--definer", "current");

            assertThat(server.rows("SELECT COUNT(*), SUM(Population) FROM world.City"))
                    .containsExactly(List.of("4079", "1429559884"));
            assertThat(server.value("SELECT Name FROM world.City WHERE ID = 206"))
                    .isEqualTo("São Paulo");
            assertThat(server.column("SHOW TABLES FROM crazy_names_db")).contains("new\nline", "foo`bar(", "'\"v");
            assertThat(server.number("SELECT COUNT(*) FROM xtest.t_geom WHERE ST_AsText(g) IS NOT NULL"))
                    .isPositive();
            assertThat(server.column("SELECT trigger_name FROM information_schema.triggers"))
                    .contains("mytrigger");
            assertThat(server.column("SELECT event_name FROM information_schema.events"))
                    .contains("myevent");
        } finally {
            server.execute("SET GLOBAL log_bin_trust_function_creators = 0");
            SHELL_SCHEMAS.forEach(server::dropSchemas);
        }
    }

    @Test
    void loadsShellFormat2() throws IOException {
        write("@.json", """
                {"version": "2.0.1", "schemas": ["newer"], "basenames": {"newer": "newer"}, "tzUtc": true, "serverVersion": "8.4.2",
                 "users": ["'newer_user'@'%'"], "capabilities": [{"id": "partition_awareness"}, {"id": "multifile_schema_ddl"}]}""");
        write("@.done.json", """
                {"tableRows": {"newer": {"a b": 3}}, "chunkFileBytes": {"newer@a%20b@p1@@0.csv": 11}}""");
        write("@.users.sql", """
                -- begin user 'newer_user'@'%'
                CREATE USER IF NOT EXISTS `newer_user`@`%` ACCOUNT LOCK;
                -- end user 'newer_user'@'%'
                -- begin grants 'newer_user'@'%'
                GRANT PROCESS ON *.* TO `newer_user`@`%`;
                -- end grants 'newer_user'@'%'
                """);
        write("newer.json", """
                {"schema": "newer", "tables": ["a b"], "views": [], "functions": ["f"], "basenames": {"a b": "newer@a%20b"}}""");
        write("newer.sql", "CREATE DATABASE /*!32312 IF NOT EXISTS*/ `newer`;\nUSE `newer`;\n");
        write(
                "newer.routines.sql",
                "DELIMITER ;;\nCREATE FUNCTION `f`() RETURNS int DETERMINISTIC BEGIN RETURN 7; END ;;\nDELIMITER ;\n");
        write(
                "newer@a%20b.sql",
                "CREATE TABLE IF NOT EXISTS `a b` (id INT PRIMARY KEY, s TEXT, b BLOB) PARTITION BY HASH (id) PARTITIONS 2;\n");
        write("newer@a%20b.json", """
                {"options": {"columns": ["id", "s", "b"], "decodeColumns": {"b": "FROM_BASE64"}, "defaultCharacterSet": "utf8mb4",
                  "fieldsTerminatedBy": ",", "fieldsEnclosedBy": "\\"", "fieldsOptionallyEnclosed": true, "fieldsEscapedBy": "\\\\", "linesTerminatedBy": "\\r\\n"},
                 "extension": "csv", "chunking": true, "compression": "none", "primaryIndex": ["id"], "basenames": {"p0": "newer@a%20b@p0", "p1": "newer@a%20b@p1"}}""");
        write("newer@a%20b@p0@0.csv", "2,\"é,\\\"\\n\",\"AP8=\"\r\n4,\"\",\"\"\r\n");
        write("newer@a%20b@p0@@1.csv", "");
        write("newer@a%20b@p1@@0.csv", "1,\\N,NULL\r\n");

        assertRefusedWithout("@.done.json", "@.done.json");
        assertRefusedWithout("newer@a%20b@p0@0.csv", "newer@a%20b@p0@0.csv");
        assertRefusedWithout("newer.routines.sql", "f is listed");
        try {
            Lifeboat.succeed("import", folder, server, "--database", "newer_copy", "--users");
            assertThat(server.value("SELECT Process_priv FROM mysql.user WHERE user = 'newer_user'"))
                    .isEqualTo("Y");
        } finally {
            server.execute("DROP USER IF EXISTS newer_user");
        }

        assertThat(server.rows("SELECT s, HEX(b), newer_copy.f() FROM newer_copy.`a b` ORDER BY id"))
                .containsExactly(Arrays.asList(null, null, "7"), List.of("é,\"\n", "00FF", "7"), List.of("", "", "7"));
    }

    @Test
    void loadsCurrentMydumper() throws IOException {
        String header =
                "/*!40101 SET NAMES binary*/;\n/*!40101 SET SQL_MODE='ANSI_QUOTES,NO_ZERO_DATE,STRICT_TRANS_TABLES'*/;\n/*!40103 SET TIME_ZONE='+00:00' */;\n";
        write("metadata", """
                # Started dump at: 2025-01-02 03:04:05
                [config]
                quote-character = DOUBLE_QUOTE

                [myloader_session_variables]
                SQL_MODE='NO_AUTO_VALUE_ON_ZERO,ANSI_QUOTES' /*!40101

                ["mydumper_0"."mydumper_1"]
                real_table_name=b.c
                rows = 3

                ["mydumper_0"."t"]
                real_table_name=t
                rows = 2
                # Finished dump at: 2025-01-02 03:04:06
                """);
        write("mydumper_0-schema-create.sql", header + "CREATE DATABASE \"newer.a\";\n");
        write(
                "mydumper_0.mydumper_1-schema.sql",
                header
                        + "CREATE TABLE \"b.c\" (\n  \"id\" int NOT NULL,\n  \"at\" timestamp NULL,\n  PRIMARY KEY (\"id\")\n);\n");
        write(
                "mydumper_0.mydumper_1.00000.sql",
                header + "INSERT INTO \"b.c\" VALUES(1,'2020-01-01 00:00:00')\n,(2,'0000-00-00 00:00:00')\n;\n");
        // Some chunks are known to come without the SET lines.
        write(
                "mydumper_0.mydumper_1.00007.00001.sql",
                "INSERT INTO \"b.c\" (\"id\",\"at\") VALUES(3,'2020-01-01 00:00:00')\n;\n");
        write("mydumper_0.t-schema.sql", header + "CREATE TABLE \"t\" (\"s\" text, \"j\" json, \"b\" blob);\n");
        write(
                "mydumper_0.t.00000.sql",
                header
                        + "LOAD DATA LOCAL INFILE '/elsewhere/mydumper_0.t.00000.dat' INTO TABLE \"t\" CHARACTER SET binary FIELDS TERMINATED BY ','"
                        + " ENCLOSED BY '\"' ESCAPED BY '\\\\' LINES STARTING BY '' TERMINATED BY '\\n' IGNORE 1 LINES (\"s\",@j,@b)SET \"j\"=CONVERT(@j USING UTF8MB4),\"b\"=UNHEX(@b);\n");
        write("mydumper_0.t.00000.dat", "\"s\",\"j\",\"b\"\n\"é\\,\\n\",\"[\\\"x\\\"]\",00FF\n\\N,\\N,\\N\n");
        write(
                "mydumper_0.t-schema-triggers.sql",
                header + "CREATE TRIGGER g BEFORE INSERT ON \"t\" FOR EACH ROW BEGIN\n SET NEW.s = 'a; \nb'; \nEND;\n");

        assertRefusedWithout("mydumper_0.mydumper_1.00007.00001.sql", "3 rows, and the files hold 2");
        assertRefusedWithout("mydumper_0.t.00000.dat", "mydumper_0.t.00000");
        Lifeboat.succeed("import", folder, server);

        assertThat(server.column("SELECT CONCAT(at) FROM `newer.a`.`b.c` ORDER BY id"))
                .containsExactly("2020-01-01 00:00:00", "0000-00-00 00:00:00", "2020-01-01 00:00:00");
        server.execute("INSERT INTO `newer.a`.t () VALUES ()");
        assertThat(server.rows("SELECT s, j, HEX(b) FROM `newer.a`.t"))
                .containsExactly(
                        List.of("é,\n", "[\"x\"]", "00FF"),
                        Arrays.asList(null, null, null),
                        Arrays.asList("a;\nb", null, null));
    }

    @Test
    void holdsMydumperFilesToMetadataThatUsesRealNames() throws IOException {
        write("metadata", """
                # Started dump at: 2025-01-02 03:04:05
                [`newer`.`a.``b`]
                real_table_name=a.``b
                rows = 1

                [`newer`.`é.v`]
                real_table_name=é.v
                rows = 0

                [`newer`]
                post_checksum = 1a2b
                triggers_checksum = 0
                # Finished dump at: 2025-01-02 03:04:06
                """);
        write("newer-schema-create.sql", "CREATE DATABASE `newer`;\n");
        write("newer-schema-post.sql", "CREATE PROCEDURE `p`() SELECT 1;\n");
        write("newer.mydumper_0-schema.sql", "CREATE TABLE `a.``b` (\n  `n` int DEFAULT NULL\n);\n");
        write("newer.mydumper_0.00000.sql", "INSERT INTO `a.``b` VALUES(1)\n;\n");
        // A key range without rows leaves an empty file.
        write("newer.mydumper_0.00001.sql", "");
        write("newer.mydumper_1-schema.sql", "CREATE TABLE IF NOT EXISTS `é.v`(\n`n` int\n) ENGINE=MEMORY;\n");
        write("newer.mydumper_1-schema-view.sql", "CREATE VIEW `é.v` AS SELECT 1 AS `n`;\n");

        assertRefusedWithout("newer.mydumper_0.00000.sql", "1 row, and the files hold 0");
        assertRefusedWithout("newer-schema-post.sql", "newer-schema-post.sql is missing");
        assertThat(omissions()).isEmpty();
        assertThat(server.column("SELECT n FROM newer.`a.``b`")).containsExactly("1");

        write("newer.mydumper_0.00002.sql", "INSERT INTO `a.``b` VALUES(2)\n;\n");
        assertThat(omissions()).contains("2 rows and the metadata gives 1");
    }

    @Test
    void namesWhatAMydumperFolderLacks() throws IOException {
        String columns =
                " (\n  `id` int NOT NULL,\n  `at` datetime DEFAULT CURRENT_TIMESTAMP,\n  `secret` int DEFAULT NULL /*!80023 INVISIBLE */\n);\n";
        write("metadata", "Started dump at: 2025-01-02 03:04:05\nFinished dump at: 2025-01-02 03:04:06\n");
        write("newer-schema-create.sql", "CREATE DATABASE `newer`;\n");
        write("newer.listed-schema.sql", "CREATE TABLE `listed`" + columns);
        write("newer.listed.sql", "INSERT INTO `listed` (`id`,`secret`) VALUES\n(1,2);\n");
        write("newer.listed-schema-triggers.sql", "");
        write("newer.text-schema.sql", "CREATE TABLE `text`" + columns);
        write("newer.text.00000.sql", "LOAD DATA LOCAL INFILE 'newer.text.00000.dat' INTO TABLE `text` (`id`,`at`);\n");
        write("newer.text.00000.dat", "1\t\\N\n");
        write("newer.v-schema.sql", "CREATE TABLE `v`(\n`id` int,\n`at` int\n)ENGINE=MyISAM;\n");

        assertThat(omissions())
                .contains(
                        "column at of newer.listed",
                        "column secret of newer.text",
                        "newer.listed-schema-triggers.sql",
                        "newer.v-schema-view.sql")
                .doesNotContain("secret of newer.listed", "at of newer.text");
        assertThat(server.column("SHOW TABLES FROM newer")).containsExactly("listed", "text");

        write("newer.listed.sql", "");
        assertThat(fails(Failure.Kind.DAMAGED, this::omissions)).contains("newer.listed.sql", "it is empty");
    }

    private String omissions() {
        Imports imports = Imports.into(server).overwrite();
        imports.file(folder);
        return String.join("\n", imports.omissions());
    }

    private void assertRefusedWithout(String name, String words) throws IOException {
        String content = Files.readString(folder.resolve(name));
        Files.delete(folder.resolve(name));
        assertThat(fails(Failure.Kind.DAMAGED, () -> Imports.into(server).file(folder)))
                .contains(words);
        assertThat(server.column("SHOW DATABASES LIKE 'newer%'")).isEmpty();
        write(name, content);
    }

    private void write(String name, String content) throws IOException {
        Files.writeString(folder.resolve(name), content);
    }
}
