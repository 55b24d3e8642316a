package dev.lifeboat.it.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server's settings, time zones and accounts come back with its rows, or the difference is said. */
class EnvironmentIT {
    private final Repo repo = Repo.folder();
    private final Path folder = Scratch.folder();

    @Test
    void aServerOfMariaDb() throws IOException {
        startsFromItsOptionFileAndIsCompared(Product.MARIADB);
    }

    @Test
    @Tag("wide")
    void aServerOfMysql() throws IOException {
        startsFromItsOptionFileAndIsCompared(Product.MYSQL);
    }

    private void startsFromItsOptionFileAndIsCompared(Product product) throws IOException {
        String before;
        try (DatabaseServer source = Sites.start(product, "--max-connections=77", "--ft-stopword-file=")) {
            if (!product.isMariaDb()) {
                source.execute("SET PERSIST_ONLY back_log = 123", "SET PERSIST wait_timeout = 4321");
            }
            Lifeboat.succeed("backup", repo, source, "--name", "b");
            Sites.work(source);
            Lifeboat.succeed("binlog", "archive", repo, source);
            before = Sites.answers(source);
        }
        String options = Lifeboat.succeed("show", repo, "b", "--my-cnf").stdout();

        assertThat(options)
                .contains("\ninnodb_ft_min_token_size = 2\n", "\nmax_connections = 77\n", "TZ=Asia/Tokyo")
                .contains("\nft_stopword_file = \"\"\n")
                .contains("\n# port = ", "\n# datadir = ", "\n# server_id = ", "\n# report_password\n")
                .doesNotContain("hush");
        if (!product.isMariaDb()) {
            assertThat(options).contains("back_log = 123", "\nwait_timeout = 4321");
        }
        List<Object> restore = List.of("restore", repo, "b", "--server-bin", product.bin());

        try (DatabaseServer plain = DatabaseServer.startInZone("UTC", product)) {
            assertThat(Lifeboat.run(restore, plain, "--until", "end")
                            .expectExit(5)
                            .stderr())
                    .contains("TZ=Asia/Tokyo");
            assertThat(plain.column("SHOW DATABASES")).doesNotContain("site");

            assertThat(Lifeboat.run(restore, plain, "--no-users", "--verify")
                            .expectExit(3)
                            .stderr())
                    .contains("setting innodb_ft_min_token_size", "view site.berlin: its CONVERT_TZ gives NULL")
                    .contains("The setting sql_mode is", "The setting time_zone is", "the source's was Asia/Tokyo");
            assertThat(plain.column("SELECT User FROM mysql.user")).doesNotContain("app");
            assertThat(plain.value("SELECT ratio FROM site.notes")).isEqualTo("0.142857142");

            // These logs cannot be replayed there, so the table comes through a private server.
            assertThat(Lifeboat.run(
                                    restore,
                                    plain,
                                    "--table",
                                    "site.notes",
                                    "--rename",
                                    "site.notes=site.later",
                                    "--until",
                                    "end")
                            .expectExit(3)
                            .stderr())
                    .contains("setting innodb_ft_min_token_size");
            assertThat(plain.value("SELECT made FROM site.later WHERE id = 1")).isEqualTo("2026-07-01 21:00:00");
        }

        Path file = Files.writeString(folder.resolve("my.cnf"), options);
        try (DatabaseServer alike = DatabaseServer.startInZone(
                "Asia/Tokyo", product, "--defaults-file=" + file, "--div-precision-increment=4")) {
            Lifeboat.succeed(restore, alike, "--until", "end");
            alike.execute("SET GLOBAL time_zone = 'Europe/Berlin', GLOBAL div_precision_increment = 9");
            assertThat(Sites.answers(alike)).isEqualTo(before);

            alike.execute("DROP USER app", "DROP FUNCTION site.shout", "DROP VIEW site.berlin");
            assertThat(Lifeboat.run(restore, alike, "--dry-run", "--overwrite").stdout())
                    .doesNotContain("'app'");
            Lifeboat.succeed(restore, alike, "--only", "accounts,routines");
            assertThat(alike.column("SHOW TABLES FROM site")).containsExactly("notes");
            Lifeboat.succeed(restore, alike, "--only", "views,routines,events");
            assertThat(Sites.answers(alike)).isEqualTo(before);
        }
    }

    @Test
    void namesWithoutCaseAndEncryptedTablesAreRecoveredFromBothKinds() throws IOException {
        Path keys = Files.writeString(folder.resolve("keys"), "1;" + "ab".repeat(32) + "\n");
        String before;
        try (DatabaseServer source = Sites.start(
                Product.MARIADB,
                "--lower-case-table-names=1",
                "--plugin-load-add=file_key_management",
                "--file-key-management-filename=" + keys,
                "--innodb-encrypt-tables=ON")) {
            source.execute("ALTER TABLE site.notes ENCRYPTED=YES");
            Lifeboat.succeed("backup", repo, source, "--name", "logical");
            Lifeboat.succeed("backup", repo, source, "--name", "physical", "--physical");
            Sites.work(source);
            source.execute(
                    "CREATE TABLE Site.Later (id INT)", "RENAME TABLE SITE.NOTES TO Site.Old, SITE.OLD TO Site.Notes");
            Lifeboat.succeed("binlog", "archive", repo, source);
            before = Sites.answers(source);
        }
        Path moved = Files.move(keys, folder.resolve("moved"));
        for (String kind : List.of("logical", "physical")) {
            Path datadir = folder.resolve(kind);
            List<Object> restore = List.of("restore", repo, kind, "--datadir", datadir, "--until", "end");
            assertThat(Lifeboat.run(restore).expectExit(5).stderr()).contains("--file-key-management-filename");

            Lifeboat.succeed(restore, "--server-option=--file-key-management-filename=" + moved);
            assertThat(datadir.resolve("site/later.ibd")).exists();
            assertThat(Sites.answersOf(Product.MARIADB, datadir)).as(kind).isEqualTo(before);
        }
    }

    @Test
    void zonesThatTheAccountCouldNotReadAreMissedWhereCodeNeedsThem() {
        Database target = Servers.secondMariadb();
        try (DatabaseServer source = Sites.start(Product.MARIADB)) {
            source.execute(
                    "CREATE USER narrow IDENTIFIED BY 'narrow'",
                    "GRANT ALL ON site.* TO narrow",
                    "GRANT RELOAD, PROCESS, BINLOG MONITOR ON *.* TO narrow",
                    "GRANT SELECT ON mysql.proc TO narrow");
            List<Object> backup = List.of("backup", repo, source.as("narrow", "narrow"), "--database", "site");
            Lifeboat.succeed(backup, "--name", "with");
            assertThat(Lifeboat.run("restore", repo, "with", target)
                            .expectExit(3)
                            .stderr())
                    .contains("view site.berlin: its CONVERT_TZ gives NULL");
            assertThat(Lifeboat.run("drill", repo, "with").stderr()).doesNotContain("CONVERT_TZ");

            source.execute("DROP EVENT site.tidy", "DELETE FROM mysql.time_zone_name");
            source.stop();
            source.startAgain();
            Lifeboat.succeed(backup, "--name", "without");
            assertThat(Lifeboat.run("restore", repo, "without", target, "--dry-run")
                            .stdout())
                    .contains("site.berlin")
                    .doesNotContain("CONVERT_TZ");
        } finally {
            target.dropSchemas("site");
        }
    }

    @Test
    void accountsThatCannotBeReadOrCannotCrossAreNamed() {
        try (DatabaseServer source =
                DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=8M", "--skip-name-resolve")) {
            source.execute(
                    "CREATE USER ignored@'by.name'",
                    "FLUSH PRIVILEGES",
                    "CREATE DATABASE crossing",
                    "CREATE TABLE crossing.t (id INT PRIMARY KEY)",
                    "CREATE USER narrow IDENTIFIED BY 'narrow'",
                    "GRANT ALL ON crossing.* TO narrow",
                    "GRANT SHOW DATABASES, RELOAD, PROCESS ON *.* TO narrow",
                    "GRANT SELECT ON mysql.proc TO narrow");
            List<Object> backup = List.of("backup", Repo.folder(), source.as("narrow", "narrow"));
            assertThat(Lifeboat.run(backup).expectExit(3).stderr()).contains("accounts: Not saved", "--no-users");
            Lifeboat.succeed(backup, "--no-users");
            Lifeboat.succeed("backup", repo, source);
        }
        Database mysql = Servers.secondMysql();
        try {
            assertThat(Lifeboat.run("restore", repo, "latest", mysql, "--users")
                            .expectExit(3)
                            .stderr())
                    .contains("account 'narrow'@'%': MySQL and MariaDB");
            assertThat(mysql.column("SHOW TABLES FROM crossing")).containsExactly("t");
        } finally {
            mysql.dropSchemas("crossing");
        }
    }
}
