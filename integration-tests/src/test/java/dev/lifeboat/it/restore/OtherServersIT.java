package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.tuning.TuningLevel;
import dev.lifeboat.core.recovery.DataDirectory;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Targets that are not like the source. */
class OtherServersIT {
    @AfterEach
    void cleanUp() {
        Stream.of(Servers.secondMysql(), Servers.secondMariadb()).forEach(server -> server.dropSchemas("store%"));
    }

    @Test
    void mariaDbToMysqlNamesWhatChangesAndRefusesWhatCannotWork() {
        Store store = Store.take(Servers.mariadb(), """
                CREATE DATABASE store_x CHARACTER SET utf8mb4; USE store_x;
                CREATE TABLE words (w VARCHAR(9) COLLATE utf8mb4_uca1400_ai_ci PRIMARY KEY, plain VARCHAR(9), j JSON);
                INSERT INTO words VALUES ('é', 'a', '[1]');
                CREATE FUNCTION one() RETURNS INT DETERMINISTIC RETURN 1;
                CREATE TABLE odd_engine (n INT) ENGINE = Aria;
                CREATE TABLE odd_type (u UUID);
                CREATE SEQUENCE odd_sequence;
                """, "store_x");
        Database target = Servers.secondMysql();

        assertThat(store.command(target).run().expectExit(5).stderr())
                .contains("odd_engine needs the engine Aria", "odd_type needs", "odd_sequence needs sequences");
        assertThat(target.column("SHOW DATABASES LIKE 'store%'")).isEmpty();

        assertThat(store.command(target, "--exclude", "store_x.odd*", "--verify")
                        .run()
                        .expectExit(3)
                        .stderr())
                .contains(
                        "lacks the collation utf8mb4_uca1400_ai_ci, so it gets utf8mb4_0900_ai_ci",
                        "NO_AUTO_CREATE_USER");
        assertThat(target.column("SELECT COLLATION(plain) FROM store_x.words WHERE w = 'E' AND store_x.one() = 1"))
                .containsExactly("utf8mb4_general_ci");
    }

    @Test
    void mysqlToMariaDbAndBadObjectsCostNothingElse() {
        Store store = Store.take(Servers.mysql(), """
                CREATE DATABASE store_x CHARACTER SET utf8mb4; USE store_x;
                CREATE TABLE t (w VARCHAR(9)); INSERT INTO t VALUES ('a');
                CREATE TABLE excluded (n INT PRIMARY KEY);
                CREATE TABLE child (n INT, FOREIGN KEY (n) REFERENCES excluded (n) ON DELETE RESTRICT ON UPDATE CASCADE);
                CREATE VIEW stale AS SELECT n FROM excluded;
                CREATE VIEW z_inner AS SELECT w FROM t; CREATE VIEW a_outer AS SELECT w FROM z_inner;
                CREATE DEFINER = gone TRIGGER orphan BEFORE DELETE ON t FOR EACH ROW SET @x = 1;
                """, "store_x");
        Database target = Servers.secondMariadb();
        Job job = Job.silent();

        store.restore(Core.root(target), Core.without("store_x.excluded"), Store.options(), job);
        assertThat(job.omissions())
                .anyMatch(omission -> omission.object().equals("view store_x.stale")
                        && omission.reason().contains("could not be created"))
                .anyMatch(omission -> omission.object().equals("trigger store_x.orphan")
                        && omission.reason().contains("definer"))
                .anyMatch(omission -> omission.object().equals("store_x.t")
                        && omission.reason().contains("utf8mb4_uca1400_nopad_ai_ci"));
        assertThat(target.column("SELECT w FROM store_x.a_outer")).containsExactly("a");
        assertThat(
                        target.rows(
                                "SELECT DELETE_RULE, UPDATE_RULE FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = 'store_x'"))
                .containsExactly(List.of("RESTRICT", "CASCADE"));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_0"})
    @Tag("wide")
    void olderMysqlKeepsItsCollations(Product old) {
        try (DatabaseServer source = DatabaseServer.start(old)) {
            source.execute("CREATE DATABASE probe CHARACTER SET utf8mb4");
            String collation = source.value(
                    "SELECT DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = 'probe'");
            Store store = Store.take(source, """
                    CREATE DATABASE store_x CHARACTER SET utf8mb4; USE store_x;
                    CREATE TABLE t (a VARCHAR(9), c VARCHAR(9) CHARACTER SET utf8); INSERT INTO t VALUES ('a', 'c');
                    CREATE TABLE u (b VARCHAR(9) CHARACTER SET utf8mb4) CHARACTER SET latin1; INSERT INTO u VALUES ('b');
                    CREATE FUNCTION one() RETURNS INT DETERMINISTIC RETURN 1;
                    """, "store_x");
            Database target = Servers.secondMysql();

            store.command(target, "--verify").succeed();
            assertThat(target.rows(
                            "SELECT COLLATION(a), COLLATION(b), COLLATION(c), store_x.one() FROM store_x.t, store_x.u"))
                    .containsExactly(List.of(collation, collation, "utf8mb3_general_ci", "1"));
        }
    }

    @Test
    void oddTablesKeepTheirRows() {
        Database source = Servers.mysql();
        Database target = Servers.secondMysql();
        Store store;
        try {
            store = Store.take(source, """
                    SET sql_mode = '', restrict_fk_on_non_standard_key = OFF;
                    CREATE DATABASE store_x; USE store_x; CREATE TABLESPACE store_space;
                    CREATE TABLE computed (s VARCHAR(9), n INT AS (CAST(s AS SIGNED)) STORED, KEY (s));
                    INSERT INTO computed (s) VALUES ('12abc');
                    CREATE TABLE loose (s VARCHAR(9), FOREIGN KEY (s) REFERENCES computed (s));
                    CREATE TABLE archived (id INT AUTO_INCREMENT PRIMARY KEY) ENGINE = ARCHIVE;
                    INSERT INTO archived VALUES (1), (5);
                    CREATE TABLE spaced (n INT) TABLESPACE store_space; INSERT INTO spaced VALUES (1);
                    """, "store_x");
        } finally {
            source.execute("DROP TABLESPACE store_space");
        }
        Job job = Job.silent();

        assertThat(store.restore(
                                Core.root(target),
                                Core.everything(),
                                Store.options().verify(true),
                                job)
                        .rows())
                .isEqualTo(4);
        assertThat(job.omissions()).extracting(Event.Omission::object).containsExactly("store_x.spaced");
        assertThat(target.fingerprint("store\\_x"))
                .containsAll(store.fingerprint().stream()
                        .filter(line -> !line.contains("spaced"))
                        .toList());
    }

    @Test
    void withoutLoadDataEvenRowsLongerThanAStatementArrive() {
        Store store = Store.take(Servers.mariadb(), """
                CREATE DATABASE store_x; USE store_x;
                CREATE TABLE t (id INT PRIMARY KEY, a LONGBLOB, b LONGTEXT, e ENUM('2', '1'), f FLOAT);
                INSERT INTO t VALUES (1, '', NULL, 1, 16777215), (2, REPEAT(X'005C0A27', 12000), REPEAT('é', 24000), 2, 0.1);
                INSERT INTO t SELECT seq, REPEAT('x', 3000), '', 1, 0 FROM seq_3_to_25;
                """, "store_x");
        Database target = Servers.secondMariadb();
        target.execute("SET GLOBAL local_infile = 0, GLOBAL max_allowed_packet = 65536");
        try {
            assertThat(store.restore(
                                    target,
                                    Store.options().tuning(TuningLevel.SESSION).verify(true))
                            .rows())
                    .isEqualTo(25);
        } finally {
            target.execute("SET GLOBAL local_infile = DEFAULT, GLOBAL max_allowed_packet = DEFAULT");
        }
        assertThat(target.fingerprint("store\\_x")).isEqualTo(store.fingerprint());
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aDataDirectoryStartsWithOrdinarySettingsAndNoOpenDoor(Product product) {
        Store store = Store.of(product);
        Path datadir = Scratch.folder().resolve("data");
        Lifeboat.succeed("restore", store.repo(), "b", "--datadir", datadir, "--server-bin", product.bin());

        Path socket = datadir.resolveSibling("socket");
        Function<String, Command> client =
                login -> Command.of(product.program("mysql"), login, "-uroot", "-S", socket, "-N", "-e");
        Function<String, Command> asRoot =
                sql -> client.apply("--defaults-file=" + datadir.resolve(DataDirectory.PASSWORD_FILE))
                        .with(sql);
        try (Running server = Command.of(
                        product.program("mysqld"), "--no-defaults", "--user=" + System.getProperty("user.name"))
                .with("--datadir=" + datadir, "--socket=" + socket, "--skip-networking", "--loose-mysqlx=OFF")
                .start()) {
            server.until(() -> asRoot.apply("DO 1").run().exitCode() == 0);
            assertThat(asRoot.apply(
                                    "SELECT SUM(total) FROM store.totals; SHOW DATABASES LIKE '%lifeboat%'; SHOW STATUS WHERE Variable_name = 'Innodb_redo_log_enabled' AND Value = 'OFF'")
                            .succeed()
                            .stdout())
                    .isEqualTo(2 * Store.ROWS + "\n");
            assertThat(asRoot.apply(
                                    "SELECT User FROM mysql.user WHERE authentication_string = '' AND User <> 'mariadb.sys'")
                            .succeed()
                            .stdout())
                    .isEmpty();
            assertThat(client.apply("--no-defaults").with("DO 1").run().stderr())
                    .contains("Access denied");
        }
    }
}
