package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.tuning.TuningLevel;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a server takes without an error, and keeps as something else. Each comes back exactly, or is named. */
class SilentChangesIT {
    private static final String SCHEMA = """
            SET sql_mode = '';
            CREATE DATABASE store_x CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci; USE store_x;
            """;

    @AfterEach
    void cleanUp() {
        Stream.of(Servers.secondMysql(), Servers.secondMariadb()).forEach(server -> server.dropSchemas("store%"));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aMergeTableIsNamedWhereTheSelectionLeavesOutAMember(Product product) {
        Store store = take(Servers.source(product), """
                CREATE TABLE may (n INT) ENGINE = MyISAM; INSERT INTO may VALUES (5);
                CREATE TABLE june LIKE may; INSERT INTO june VALUES (6);
                CREATE TABLE months (n INT) ENGINE = MERGE UNION = (may, june);
                """);
        Database target = Servers.target(product);

        assertThat(store.command(target, "--exclude", "store_x.june")
                        .run()
                        .expectExit(3)
                        .stderr())
                .contains("store_x.months", "MERGE table that are kept in store_x.june.");

        target.dropSchemas("store%");
        store.command(target, "--table", "store_x.may").succeed();
        store.command(target, "--overwrite", "--database", "store_x").succeed();
        assertThat(target.column("SELECT n FROM store_x.months")).containsExactly("5", "6");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void anAutoIncrementZeroPassesGuardsAndTriggers(Product product, @TempDir Path folder) throws IOException {
        Store store = take(Servers.source(product), """
                SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
                CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT NOT NULL);
                INSERT INTO t VALUES (0, 'nobody'), (5, REPEAT('x', 65535));
                CREATE TRIGGER touched BEFORE UPDATE ON t FOR EACH ROW SET @touched = 1;
                """);
        Database target = Servers.target(product);

        store.command(target, "--drop-first").succeed();
        assertThat(target.fingerprint("store_x")).isEqualTo(store.fingerprint());

        Path script = Files.write(
                folder.resolve("t.sql"),
                target.client("mysqldump", "store_x").succeed().stdoutBytes());
        Lifeboat.succeed("import", script, target, "--database", "store_x", "--drop-first");
        assertThat(target.column("SELECT id FROM store_x.t ORDER BY id")).containsExactly("0", "5");

        target.execute("DELETE FROM store_x.t");
        Path csv = Files.writeString(folder.resolve("t.csv"), "id,s\n0,nobody\n");
        Lifeboat.succeed("import", csv, target, "--table", "store_x.t");
        assertThat(target.column("SELECT id FROM store_x.t")).containsExactly("0");

        target.execute("DELETE FROM store_x.t");
        Path rows = Files.createDirectory(folder.resolve("mydumper"));
        Files.writeString(
                rows.resolve("metadata"),
                "# Started dump at: 2026-03-01 01:00:00\n# Finished dump at: 2026-03-01 01:00:01\n");
        Files.writeString(rows.resolve("store_x.t.00000.dat"), "0\tnobody\n");
        Files.writeString(rows.resolve("store_x.t.00000.sql"), """
                /*!40101 SET NAMES binary*/;
                /*!40103 SET TIME_ZONE='+00:00' */;
                LOAD DATA LOCAL INFILE 'store_x.t.00000.dat' INTO TABLE `t` FIELDS TERMINATED BY '\\t' (`id`,`s`);
                """);
        Lifeboat.succeed("import", rows, target);
        assertThat(target.column("SELECT id FROM store_x.t")).containsExactly("0");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void storedColumnsThatTheWritersSessionShapedAreNamed(Product product) {
        Store store = take(Servers.source(product), """
                SET time_zone = '+12:00', div_precision_increment = 0;
                CREATE TABLE zoned (id INT PRIMARY KEY, ts TIMESTAMP NULL, day DATE AS (DATE(ts)) STORED);
                INSERT INTO zoned (id, ts) VALUES (1, '2020-01-02 03:00'), (2, '2020-01-02 15:00');
                CREATE TABLE frozen LIKE zoned; ALTER TABLE frozen ENGINE = MyISAM;
                INSERT INTO frozen (id, ts) SELECT id, ts FROM zoned;
                CREATE TABLE swapped (ts TIMESTAMP NULL, h INT AS (HOUR(ts)) STORED);
                INSERT INTO swapped (ts) SELECT ts FROM zoned;
                CREATE TABLE divided (n INT, third DECIMAL(9, 4) AS (n / 3) STORED); INSERT INTO divided (n) VALUES (1);

                SET div_precision_increment = DEFAULT;
                CREATE TABLE steady (id INT AUTO_INCREMENT PRIMARY KEY, ts TIMESTAMP NULL, pad CHAR(200) DEFAULT 'x',
                  n INT, rounded DECIMAL(9, 1) AS (n / 7) STORED, f FLOAT AS (n / 7) STORED,
                  day DATE AS (DATE(ts)) VIRTUAL);
                INSERT INTO steady (ts) SELECT a.ts FROM zoned a, zoned b, zoned c, zoned d, zoned e, zoned f, zoned g,
                  zoned h, zoned i, zoned j;
                UPDATE steady SET n = id; ANALYZE TABLE steady;
                CREATE TABLE steady_frozen (n INT, twice INT AS (2 * n) STORED) ENGINE = MyISAM;
                INSERT INTO steady_frozen (n) VALUES (1), (NULL);
                """);
        Database target = Servers.target(product);

        assertThat(store.chunks("steady")).hasSizeGreaterThan(1);
        assertThat(omissions(store, target))
                .allMatch(omission -> omission.reason().contains("stored generated column"))
                .extracting(Event.Omission::object)
                .containsExactlyInAnyOrder("store_x.zoned", "store_x.frozen", "store_x.swapped", "store_x.divided");
        assertThat(store.command(target, "--overwrite", "--verify", "--table", "store_x.zoned")
                        .run()
                        .expectExit(3)
                        .stderr())
                .contains("store_x.zoned", "generated column (day)");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void expressionsThatWarnKeepTheirRows(Product product) {
        Store store = take(Servers.source(product), """
                CREATE TABLE computed (s VARCHAR(9), n INT, day DATE AS (DATE(s)) STORED, l DOUBLE AS (LOG(n)) STORED,
                  cut CHAR(1) AS (s) STORED, small TINYINT AS (n * 1000) STORED);
                INSERT IGNORE INTO computed (s, n) VALUES ('12abc', -1);
                CREATE TABLE checked (s VARCHAR(9), CHECK (s > 0)); INSERT IGNORE INTO checked VALUES ('12abc');
                CREATE TABLE indexed (s VARCHAR(9) /*!80013 , KEY ((CAST(s AS SIGNED))) */);
                INSERT IGNORE INTO indexed VALUES ('12abc');
                """);
        Database target = Servers.target(product);

        for (TuningLevel level : List.of(TuningLevel.AUTO, TuningLevel.NONE)) { // MySQL takes INSERTs for the second.
            Job job = Job.silent();
            store.restore(Core.root(target), Core.everything(), Store.options().tuning(level), job);
            assertThat(job.omissions()).isEmpty();
            assertThat(target.fingerprint("store\\_x")).isEqualTo(store.fingerprint());
            target.dropSchemas("store%");
        }
    }

    /** The last time is beyond MySQL's range, and MySQL lists 1,024 warnings. */
    @Test
    void harmlessWarningsHideNoChangedValue() {
        Store store = take(Servers.mariadb(), """
                CREATE TABLE harmless (e ENUM('a'), t TIME(6)); INSERT INTO harmless SELECT 'b', NULL FROM seq_1_to_1100;
                CREATE TABLE hidden LIKE harmless; INSERT INTO hidden SELECT * FROM harmless;
                INSERT INTO hidden VALUES ('a', '838:59:59.5');
                CREATE TABLE shown (t TIME(6), n INT AS (1) STORED); INSERT INTO shown (t) VALUES ('838:59:59.5');
                """);
        Database target = Servers.secondMysql();
        Job job = Job.silent();

        assertThatThrownBy(() -> store.restore(Core.root(target), Core.everything(), Store.options(), job))
                .hasMessageContainingAll("store_x.shown", "would change or skip a row");
        assertThat(job.omissions()).extracting(Event.Omission::object).containsExactly("store_x.hidden");

        target.execute("DROP TABLE store_x.shown");
        Job resumed = Job.silent();
        assertThatThrownBy(() -> store.restore(
                        Core.root(target), Core.everything(), Store.options().resume(true), resumed))
                .hasMessageContaining("store_x.shown");
        target.dropSchemas("\\_lifeboat\\_restore%");
        assertThat(resumed.omissions()).extracting(Event.Omission::object).containsExactly("store_x.hidden");
    }

    @Test
    void archiveTablesKeepTheirRowsAndCounters() {
        Store store = take(Servers.mysql(), """
                CREATE TABLE filled (id INT AUTO_INCREMENT PRIMARY KEY) ENGINE = ARCHIVE; INSERT INTO filled VALUES (1), (5);
                CREATE TABLE unused (id INT AUTO_INCREMENT PRIMARY KEY) ENGINE = ARCHIVE AUTO_INCREMENT = 70;
                CREATE TABLE loose (id INT AUTO_INCREMENT, KEY (id)) ENGINE = ARCHIVE AUTO_INCREMENT = 90;
                INSERT INTO loose VALUES (3);
                """);
        Database target = Servers.secondMysql();

        assertThat(omissions(store, target)).isEmpty();
        assertThat(target.fingerprint("store\\_x")).isEqualTo(store.fingerprint());
        assertThat(Stream.of("filled", "unused", "loose")
                        .map(table -> target.rows("SHOW CREATE TABLE store_x." + table)
                                .get(0)
                                .get(1)))
                .map(create -> create.replaceAll("(?s).*AUTO_INCREMENT=(\\d+).*", "$1"))
                .containsExactly("6", "70", "90");

        target.dropSchemas("store%");
        target.execute("SET GLOBAL local_infile = 1");
        try {
            Command.shell("find . -name '*.zst' -exec zstd -dq {} + && cat schema/0*.sql | \"$@\" --local-infile")
                    .with(target.client("mysql").words())
                    .in(store.repo().path().resolve("b"))
                    .succeed();
        } finally {
            target.execute("SET GLOBAL local_infile = DEFAULT");
        }
        assertThat(target.fingerprint("store\\_x"))
                .as("with the vendor's client")
                .isEqualTo(store.fingerprint());

        target.dropSchemas("store%");
        target.load(Lifeboat.succeed("export", store.repo(), "b", "--format", "sql", "--output", "-")
                .stdout());
        assertThat(target.fingerprint("store\\_x")).as("through an export").isEqualTo(store.fingerprint());
    }

    @Test
    void clausesThatTheTargetIgnoresAreNamed() {
        Store store;
        try {
            store = take(Servers.mysql(), """
                    CREATE TABLESPACE store_space; CREATE TABLE spaced (n INT) TABLESPACE store_space;
                    CREATE TABLE veiled (n INT, secret INT INVISIBLE);
                    CREATE TABLE decoy (n INT COMMENT '/*!80023 INVISIBLE */') PARTITION BY HASH (n) PARTITIONS 2;
                    """);
        } finally {
            Servers.mysql().execute("DROP TABLESPACE store_space");
        }
        assertThat(omissions(store, Servers.secondMariadb()))
                .extracting(Event.Omission::object)
                .containsExactlyInAnyOrder("store_x.spaced", "store_x.veiled");

        Database alike = Servers.secondMysql();
        alike.execute("CREATE TABLESPACE store_space");
        try {
            assertThat(omissions(store, alike)).isEmpty();
            assertThat(alike.fingerprint("store\\_x")).isEqualTo(store.fingerprint());
        } finally {
            alike.dropSchemas("store%");
            alike.execute("DROP TABLESPACE store_space");
        }
    }

    @Test
    void anEventWhoseTimeHasPassedIsNamed() {
        Store store = take(Servers.mariadb(), """
                SET timestamp = 1000000000;
                CREATE EVENT missed ON SCHEDULE AT '2002-01-01' ON COMPLETION PRESERVE DO DO 0;
                CREATE EVENT spent ON SCHEDULE AT '2002-01-01' ON COMPLETION PRESERVE DISABLE DO DO 0;
                """);

        assertThat(omissions(store, Servers.secondMariadb()))
                .extracting(Event.Omission::object)
                .containsExactly("event store_x.missed");
    }

    @Test
    void aReadOnlySchemaIsNamed() {
        Database source = Servers.mysql();
        Repo repo = Repo.folder();
        source.load(SCHEMA + "CREATE TABLE t (n INT); INSERT INTO t VALUES (1); ALTER SCHEMA store_x READ ONLY = 1;");
        try {
            Lifeboat.succeed("backup", repo, source, "--name", "b", "--database", "store_x");
        } finally {
            source.execute("ALTER SCHEMA store_x READ ONLY = 0", "DROP SCHEMA store_x");
        }

        assertThat(omissions(new Store(repo, List.of()), Servers.secondMysql()))
                .singleElement()
                .matches(omission -> omission.object().equals("schema store_x")
                        && omission.reason().contains("read-only"));
        assertThat(Servers.secondMysql().column("SELECT n FROM store_x.t")).containsExactly("1");
    }

    private static Store take(Database source, String script) {
        return Store.take(source, SCHEMA + script, "store_x");
    }

    private static List<Event.Omission> omissions(Store store, Database target) {
        Job job = Job.silent();
        store.restore(Core.root(target), Core.everything(), Store.options(), job);
        return job.omissions();
    }
}
