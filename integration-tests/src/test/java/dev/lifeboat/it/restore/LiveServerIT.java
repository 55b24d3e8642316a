package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a restore must not do to a server's replicas and settings, and what its plan must foresee. */
class LiveServerIT {

    private static final String SCRIPT = """
            CREATE DATABASE store_x;
            CREATE TABLE store_x.t (id INT PRIMARY KEY);
            INSERT INTO store_x.t VALUES (1);
            CREATE EVENT store_x.e ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DO 1;
            """;

    @AfterEach
    void cleanUp() {
        Stream.of(Servers.secondMysql(), Servers.secondMariadb()).forEach(server -> server.dropSchemas("store%"));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void noReplicaFallsBehindUnnoticed(Product product) {
        Store store = Store.take(Servers.source(product), SCRIPT, "store_x");
        String replica = product.isMariaDb() ? "SLAVE" : "REPLICA";
        try (DatabaseServer primary = DatabaseServer.start(product, "--log-bin=binlog", "--binlog-format=ROW");
                DatabaseServer follower = DatabaseServer.start(product, "--read-only")) {
            assertThat(store.restore(primary, Store.options()).plan().binlog())
                    .as("a log that was never used")
                    .isFalse();
            follower.execute(
                    "CHANGE %s TO %2$s_HOST = '%3$s', %2$s_PORT = %4$d, %2$s_USER = 'root'"
                            .formatted(
                                    product.isMariaDb() ? "MASTER" : "REPLICATION SOURCE",
                                    product.isMariaDb() ? "MASTER" : "SOURCE",
                                    Loopback.HOST,
                                    primary.port()),
                    "START " + replica);
            // The error is 1049 or 1146: there is no such schema, or no such table.
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(follower.rows("SHOW %s STATUS".formatted(replica))
                                    .get(0))
                            .containsAnyOf("1049", "1146"));

            follower.execute("STOP " + replica);
            store.restore(follower, Store.options());
            follower.execute("START " + replica);
            primary.execute("INSERT INTO store_x.t VALUES (2)");
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> follower.number("SELECT COUNT(*) FROM store_x.t") == 2);
            assertThat(store.command(follower, "--overwrite")
                            .run()
                            .expectExit(5)
                            .stderr())
                    .contains("running replica");

            follower.kill();
            primary.execute("DROP DATABASE store_x");
            primary.stop();
            primary.startAgain();
            assertThat(store.plan(primary, Store.options()).binlog())
                    .as("an emptied primary")
                    .isTrue();
        }
    }

    @Test
    void aRedoLogThatWasSizedByItsFilesComesBackAtThatSize() throws IOException {
        Path script = Files.writeString(
                Scratch.folder().resolve("long.sql"),
                "CREATE TABLE t (n INT);\n" + ("-- " + "x".repeat(1000) + "\n").repeat(5000));
        try (DatabaseServer server =
                DatabaseServer.start(Product.MYSQL, "--innodb-log-file-size=64M", "--innodb-log-files-in-group=2")) {
            // A pipe counts as large, and this one ends while the buffer pool is still growing.
            assertThat(Lifeboat.command("import", "-", server, "--database", "store_x", "--server-memory", "2G")
                            .stdin(script)
                            .succeed()
                            .stderr())
                    .contains(
                            "innodb_buffer_pool_size back to 134217728", "innodb_redo_log_capacity back to 134217728");
            assertThat(server.rows("SELECT @@innodb_buffer_pool_size, @@innodb_redo_log_capacity"))
                    .containsExactly(List.of("134217728", "134217728"));
        }
    }

    @Test
    void aSettingThatDoesNotComeBackIsNamedAndCostsNoOther() throws IOException {
        Store store = Store.take(Servers.mariadb(), SCRIPT, "store_x");
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--local-infile=0");
                StatementProxy proxy = new StatementProxy(server, query -> {
                    if (query.sql().equals("SET GLOBAL innodb_flush_log_at_trx_commit = 1")) {
                        query.cut();
                    }
                })) {
            assertThat(store.command(proxy).run().expectExit(1).stderr())
                    .contains("Could not set back innodb_flush_log_at_trx_commit to 1");
            assertThat(server.number("SELECT @@local_infile")).isZero();
        }
    }

    @Test
    void thePlanNamesWhatMysqlWillNotTakeAndMendsTheRest() {
        Store store = Store.take(Servers.secondMariadb(), """
                CREATE DATABASE store_x;
                USE store_x;
                CREATE TABLE a (u CHAR(36) DEFAULT uuid(), n INT, CHECK (n > 0));
                CREATE TABLE b (s TEXT UNIQUE, n INT, CHECK (n > 0));
                CREATE TABLE c (n INT) ENGINE = MyISAM PARTITION BY HASH (n) PARTITIONS 2;
                INSERT INTO c VALUES (1);
                CREATE FUNCTION undeclared() RETURNS INT RETURN 1;
                CREATE PROCEDURE ranked() SELECT rank FROM a;
                """, "store_x");
        Database target = Servers.secondMysql();
        List<Event.Omission> foreseen = store.plan(target, Store.options()).omissions();
        Job job = Job.silent();

        store.restore(Core.root(target), Core.everything(), Store.options(), job);

        assertThat(job.omissions())
                .isEqualTo(foreseen)
                .extracting(Event.Omission::object)
                .containsExactlyInAnyOrder(
                        "key s of store_x.b", "store_x.c", "function store_x.undeclared", "procedure store_x.ranked");
        target.execute("INSERT INTO store_x.a (n) VALUES (1)");
        assertThat(target.rows("SELECT LENGTH(u), c.n FROM store_x.a, store_x.c"))
                .containsExactly(List.of("36", "1"));
    }

    @Test
    void theGuardsOfAnUnfinishedRestoreAreNamedAndNotCarriedOver(@TempDir Path folder) throws IOException {
        String guarded = SCRIPT
                + "CREATE TRIGGER store_x._lifeboat_guard_0 BEFORE INSERT ON store_x.t FOR EACH ROW SIGNAL SQLSTATE '45000';";
        Database source = Servers.mariadb();
        Store store = Store.take(source, guarded, 3, "store_x");
        Database target = Servers.secondMariadb();

        assertThat(store.command(target).run().expectExit(3).stderr()).contains("A restore of it is unfinished");
        assertThat(target.column("SHOW TRIGGERS FROM store_x")).isEmpty();

        target.dropSchemas("store%");
        Path script = Files.writeString(folder.resolve("guarded.sql"), guarded);
        assertThat(Lifeboat.run("import", script, target).expectExit(3).stderr())
                .contains("may lack foreign keys and triggers");
        assertThat(target.column("SHOW TRIGGERS FROM store_x")).isEmpty();
    }

    @Test
    void guardsStayUntilTheirOwnTableIsWhole() throws IOException {
        String script = SCRIPT + "CREATE TABLE store_x.other (n INT);"
                + "CREATE TRIGGER store_x.doubled BEFORE INSERT ON store_x.t FOR EACH ROW SET NEW.id = 2 * NEW.id;";
        Store store = Store.take(Servers.mariadb(), script, "store_x");
        Database target = Servers.secondMariadb();
        target.load(script);
        String write = "INSERT INTO store_x.t VALUES (10)";

        failOverwriteAt("(?s)CREATE .*TRIGGER .*doubled.*", store, target);
        assertThatThrownBy(() -> target.execute(write)).hasMessageContaining("Lifeboat is restoring");
        store.command(target, "--resume").succeed();
        assertThat(target.column("SHOW TRIGGERS FROM store_x")).containsExactly("doubled");

        failOverwriteAt("(?s)CREATE .*TRIGGER .*doubled.*", store, target);
        failOverwriteAt("(?s)(LOAD DATA|INSERT INTO).*_lifeboat_new_.*", store, target);
        assertThatThrownBy(() -> target.execute(write)).hasMessageContaining("Lifeboat is restoring");
        assertThat(store.command(target, "--overwrite", "--table=store_x.other")
                        .succeed()
                        .stderr())
                .contains("store_x.t refuses writes");
        assertThatThrownBy(() -> target.execute(write)).hasMessageContaining("Lifeboat is restoring");
        store.command(target, "--overwrite").succeed();
        target.execute(write);
        assertThat(target.column("SELECT id FROM store_x.t ORDER BY id")).containsExactly("1", "20");
    }

    private static void failOverwriteAt(String statement, Store store, Database target) throws IOException {
        try (StatementProxy proxy = new StatementProxy(target, query -> {
            if (query.sql().matches(statement)) {
                query.fail(1021, "Disk full");
            }
        })) {
            store.command(proxy, "--overwrite").run().expectExit(1);
        }
    }

    @Test
    void whatTheBackupLacksIsNamedIfItIsSelected() {
        Store store = Store.take(
                Servers.mariadb(),
                SCRIPT
                        + "CREATE TABLE store_x.gone (n INT); CREATE VIEW store_x.stale AS SELECT n FROM store_x.gone; DROP TABLE store_x.gone;",
                3,
                "store_x");
        Database target = Servers.secondMariadb();

        assertThat(store.command(target, "--table", "store_x.t", "--prepare-option", "--use-memory=1G")
                        .succeed()
                        .stderr())
                .contains("--prepare-option has no effect");
        assertThat(store.command(target, "--overwrite").run().expectExit(3).stderr())
                .contains("view store_x.stale: the backup says");
    }

    @Test
    @Tag("wide")
    void thePlanNamesWhatMysql84WillNotTakeFrom57() {
        String script = SCRIPT + """
                CREATE TABLE store_x.parts (n INT) ENGINE = MyISAM PARTITION BY HASH (n) PARTITIONS 2;
                CREATE TABLE store_x.ranks (rank INT) PARTITION BY HASH (rank) PARTITIONS 2;
                INSERT INTO store_x.ranks VALUES (1);
                CREATE TRIGGER store_x.kept BEFORE INSERT ON store_x.t FOR EACH ROW SET @x = 1;
                CREATE PROCEDURE store_x.ranked() SELECT rank FROM ranks;
                """;
        Database target = Servers.secondMysql();
        try (DatabaseServer old = DatabaseServer.start(Product.MYSQL_5_7)) {
            old.load(script + "CREATE USER store_old IDENTIFIED BY 'x';");
            Path dump = old.client("mysqldump", "-R", "--databases", "store_x")
                    .succeed()
                    .stdoutFile();
            Store store = Store.take(old, "", "store_x", "--users");

            assertThat(store.plan(target, Store.options().users(true)).omissions())
                    .extracting(Event.Omission::object)
                    .contains("store_x.parts", "store_x.ranks", "procedure store_x.ranked", "account 'store_old'@'%'");
            assertThat(Lifeboat.run("import", dump, target, "--json")
                            .expectExit(3)
                            .json()
                            .path("omissions")
                            .findValuesAsText("object"))
                    .containsExactly("store_x.parts", "store_x.ranks", "procedure store_x.ranked");
            assertThat(target.column("SHOW TRIGGERS FROM store_x")).containsExactly("kept");
        }
    }
}
