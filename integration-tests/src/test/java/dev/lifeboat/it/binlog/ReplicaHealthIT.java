package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.operations.Check;
import dev.lifeboat.core.server.ReplicaLag;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a replica's filters, events and lag do to backups and restores. */
class ReplicaHealthIT {
    private static final Map<Product, Replicas> PAIRS = new EnumMap<>(Product.class);

    private Replicas pair;

    @AfterAll
    static void stopServers() {
        PAIRS.values().forEach(Replicas::close);
    }

    /** MariaDB keeps its default, which logs most writes as statements. */
    private static List<String> options(Product product) {
        return product.isMariaDb()
                ? List.of("--log-bin=binlog", "--log-slave-updates")
                : List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON");
    }

    private void use(Product product) {
        List<String> options = options(product);
        pair = PAIRS.computeIfAbsent(product, unused -> new Replicas(product, options, options));
        pair.reset();
    }

    @ParameterizedTest
    @CsvSource({
        "MARIADB, do_db, pitr_shop, --overwrite",
        "MYSQL, do_db, pitr_shop, --overwrite",
        "MARIADB, wild_do_table, pitr_shop.%, --overwrite",
        "MARIADB, ignore_db, pitr_other, --overwrite",
        "MARIADB, do_table, 'pitr_shop.orders,pitr_shop.lines', --drop-first"
    })
    void aFilteredReplicaFollowsARestore(Product product, String filter, String value, String how) {
        use(product);
        pair.first.execute(
                "USE pitr_shop",
                "CREATE TABLE `lines` (id INT PRIMARY KEY, o INT, pad CHAR(200), KEY (pad), FOREIGN KEY (o) REFERENCES orders (id))",
                "INSERT INTO `lines` SELECT ROW_NUMBER() OVER (), a.id, REPEAT('x', 200) FROM orders a, orders b, orders c, orders d, orders e, orders f, orders g, orders h",
                "CREATE TRIGGER padding BEFORE INSERT ON `lines` FOR EACH ROW SET NEW.pad = 'y'",
                "CREATE DATABASE pitr_other",
                "CREATE TABLE pitr_other.log (id INT PRIMARY KEY)");
        pair.backup(pair.first);
        pair.order(pair.first, 2);
        catchUp();
        filter(filter, value);
        try {
            Lifeboat.succeed("restore", "base", pair.repo, pair.first, how);

            catchUp();
            assertThat(pair.second.number("SELECT COUNT(*) FROM pitr_shop.orders"))
                    .isEqualTo(3);
            assertThat(pair.second.fingerprint("pitr_shop")).isEqualTo(pair.first.fingerprint("pitr_shop"));
            assertThat(pair.second.column("SHOW DATABASES LIKE '_lifeboat%'")).isEmpty();
        } finally {
            filter(filter, "");
        }
    }

    @Test
    void aReplicaThatSkipsTheSwapStopsInsteadOfKeepingOldRows() {
        use(Product.MARIADB);
        pair.first.execute(
                "CREATE TABLE pitr_shop.noise (id INT PRIMARY KEY, pad TEXT) SELECT 1 id, REPEAT('x', 999) pad");
        pair.backup(pair.first);
        pair.order(pair.first, 1);
        catchUp();
        filter("ignore_table", "pitr_shop.noise");
        try {
            assertThat(Lifeboat.succeed("restore", "base", pair.repo, pair.first, "--overwrite", "--dry-run")
                            .stdout())
                    .contains("--drop-first");
            Lifeboat.succeed("restore", "base", pair.repo, pair.first, "--overwrite");

            await().atMost(Duration.ofMinutes(1)).until(() -> status().contains("filters must not skip"));
        } finally {
            filter("ignore_table", "");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aReplicasEventsAreNamedOrEnabled(Product product) {
        use(product);
        Database target = Servers.target(product);
        pair.first.execute(
                "CREATE EVENT pitr_shop.nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM pitr_shop.orders",
                "CREATE EVENT pitr_shop.retired ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DISABLE DO DELETE FROM pitr_shop.orders");
        catchUp();
        assertThat(
                        pair.second.rows(
                                "SELECT DISTINCT STATUS, ORIGINATOR FROM information_schema.EVENTS WHERE EVENT_SCHEMA = 'pitr_shop'"))
                .as("a replica keeps no trace of which was enabled, which is why a restore cannot")
                .hasSize(1);
        pair.backup(pair.second);
        pair.archive(pair.first);
        try {
            for (List<Object> until :
                    List.of(List.<Object>of(), List.<Object>of("--until", "end", "--server-bin", product.bin()))) {
                assertThat(Lifeboat.run("restore", "base", pair.repo, target, "--overwrite", until)
                                .expectExit(3)
                                .stderr())
                        .contains("event pitr_shop.nightly", "--events enable");
                assertThat(target.rows("SHOW EVENTS FROM pitr_shop").toString()).contains("SIDE_DISABLED");

                Lifeboat.succeed("restore", "base", pair.repo, target, "--overwrite", "--events", "enable", until);
                assertThat(target.rows("SHOW EVENTS FROM pitr_shop").get(0)).contains("ENABLED");
            }
        } finally {
            target.dropSchemas("pitr%");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aStoppedReplicaIsNamedAndItsDataAges(Product product) {
        use(product);
        Lifeboat.succeed("backup", pair.repo, pair.second, "--max-lag", "1m");
        pair.second.execute("STOP REPLICA SQL_THREAD");
        Instant stopped = Instant.now();
        await().until(() -> Instant.now().isAfter(stopped.plusSeconds(4)));
        pair.order(pair.first, 1);

        assertThat(Lifeboat.run("backup", pair.repo, pair.second, "--max-lag", "1h")
                        .expectExit(5)
                        .stderr())
                .contains("is not running");
        assertThat(Lifeboat.run("backup", pair.repo, pair.second).expectExit(3).stderr())
                .contains("is not running");

        assertThat(Lifeboat.run("check", pair.repo, "--max-age", "1h")
                        .expectExit(3)
                        .stderr())
                .contains("had stopped");
        assertThat(check(new Check.Options(Core.settings(pair.repo), null, Duration.ofSeconds(3), null, null))
                        .time())
                .isBefore(stopped.plusSeconds(3));
    }

    @Test
    void aStoppedMariaDbIsNamedToAnAccountWithoutSlaveMonitor() {
        use(Product.MARIADB);
        pair.second.execute(
                "SET sql_log_bin = 0",
                "CREATE OR REPLACE USER blind IDENTIFIED BY 'x'",
                "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT, RELOAD, PROCESS, LOCK TABLES, BINLOG MONITOR ON *.* TO blind");
        Command.Target blind = pair.second.as("blind", "x");
        assertThat(Lifeboat.succeed("backup", pair.repo, blind).stderr()).contains("lag is not recorded");

        pair.second.execute("STOP REPLICA SQL_THREAD");
        assertThat(Lifeboat.run("backup", pair.repo, blind).expectExit(3).stderr())
                .contains("seems to have stopped", "SLAVE MONITOR");
        pair.second.execute("STOP REPLICA", "START REPLICA SQL_THREAD");
        assertThat(omissions(Core.account(pair.second, "blind", "x"), Core.everything()))
                .singleElement()
                .asString()
                .contains("seems to have stopped");

        pair.promote(pair.second);
        pair.second.execute(
                "CHANGE MASTER 'named' TO MASTER_HOST = '%s', MASTER_PORT = %d"
                        .formatted(Loopback.HOST, pair.first.port()),
                "SET GLOBAL read_only = ON");
        try {
            assertThat(omissions(Core.account(pair.second, "blind", "x"), Core.everything()))
                    .singleElement()
                    .asString()
                    .contains("seems to have stopped");
        } finally {
            pair.second.execute("RESET REPLICA 'named' ALL", "SET GLOBAL read_only = OFF");
        }

        pair.order(pair.second, 1);
        Lifeboat.succeed("backup", pair.repo, blind);
    }

    @Test
    void aStoppedMySqlIsNamedToAnAccountWithoutReplicationClient() {
        use(Product.MYSQL);
        pair.first.execute(
                "CREATE USER blind, narrow",
                "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT ON *.* TO blind",
                "GRANT ALL ON pitr_shop.* TO narrow");
        try {
            catchUp();
            Selection shop = Core.schemas("pitr_shop");
            for (String user : List.of("blind", "narrow")) {
                assertThat(omissions(Core.account(pair.first, user, ""), shop))
                        .as("a primary")
                        .isEmpty();
            }
            assertThat(omissions(Core.account(pair.second, "blind", ""), shop)).isEmpty();
            filter("ignore_db", "pitr_shop");
            assertThat(omissions(Core.account(pair.second, "blind", ""), shop))
                    .singleElement()
                    .asString()
                    .contains("replicate_ignore_db");
            filter("ignore_db", "");

            pair.second.execute("STOP REPLICA IO_THREAD");

            assertThat(omissions(Core.account(pair.second, "blind", ""), shop))
                    .singleElement()
                    .asString()
                    .contains("replication is not running");
            assertThat(omissions(Core.account(pair.second, "narrow", ""), shop))
                    .singleElement()
                    .asString()
                    .contains("seems to be a replica", "REPLICATION CLIENT");
        } finally {
            List.of(pair.second, pair.first)
                    .forEach(server -> server.execute("SET sql_log_bin = 0", "DROP USER IF EXISTS blind, narrow"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MYSQL   | do_db             | pitr_shop        |              |                | changes of pitr_other, other schemas
            MYSQL   | do_db             | pitr_shop        | pitr_shop    |                |
            MARIADB | do_db             | pitr_shop        | pitr_*       |                | changes of pitr_other, other schemas
            MARIADB | ignore_db         | pitr_absent      |              |                | changes of pitr_absent
            MARIADB | ignore_db         | pitr_other       |              | pitr_other.*   |
            MARIADB | ignore_table      | mysql.heartbeat  |              |                |
            MARIADB | ignore_table      | pitr_other.log   | pitr_other   |                | changes of pitr_other
            MARIADB | ignore_table      | pitr_other.log   |              | pitr_other.log |
            MARIADB | do_table          | pitr_shop.orders | pitr_shop    |                | changes of pitr_shop
            MARIADB | wild_do_table     | pitr_shop.%      | pitr_shop    |                |
            MARIADB | wild_ignore_table | pitr_shop.tmp%   | pitr_shop    |                | changes of pitr_shop
            MARIADB | wild_ignore_table | pitr_shop.tmp%   | pitr_shop    | pitr_shop.tmp* |
            MARIADB | wild_ignore_table | %.tmp%           | pitr_shop    |                | changes of pitr_shop
            MARIADB | wild_ignore_table | %.tmp%           |              | *.tmp*         |
            """)
    void whatAReplicasFiltersKeepFromTheSelectionIsNamed(
            Product product, String filter, String value, String database, String exclude, String named) {
        use(product);
        pair.first.execute("CREATE DATABASE pitr_other", "CREATE TABLE pitr_other.log (id INT PRIMARY KEY)");
        catchUp();
        filter(filter, value);
        try {
            Selection selection = Selection.of(
                    Stream.ofNullable(database).toList(),
                    List.of(),
                    Stream.ofNullable(exclude).toList());

            assertThat(omissions(Core.root(pair.second), selection))
                    .allSatisfy(omission ->
                            assertThat(omission.reason()).contains("replicate_%s=%s".formatted(filter, value)))
                    .extracting(Event.Omission::object)
                    .containsExactly(named == null ? new String[0] : named.split(", ", -1));
        } finally {
            filter(filter, "");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void theFiltersOfAPromotedReplicaNoLongerCount(Product product) {
        use(product);
        filter("ignore_db", "pitr_shop");
        try {
            pair.promote(pair.second);
            pair.second.execute("CREATE USER blind", "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT ON *.* TO blind");
            for (ServerSettings account : List.of(Core.root(pair.second), Core.account(pair.second, "blind", ""))) {
                assertThat(omissions(account, Core.schemas("pitr_shop"))).isEmpty();
            }
        } finally {
            pair.second.execute(
                    "DROP USER IF EXISTS blind",
                    product.isMariaDb()
                            ? "SET GLOBAL replicate_ignore_db = ''"
                            : "CHANGE REPLICATION FILTER REPLICATE_IGNORE_DB = ()");
        }
    }

    @Tag("wide")
    @Test
    void aRestoredServerThatHandsOutNoGtidsIsNoReplica() {
        try (DatabaseServer server = DatabaseServer.start(Product.MYSQL)) {
            server.execute(
                    "SET GLOBAL gtid_purged = '3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5'",
                    "CREATE DATABASE pitr_shop",
                    "CREATE USER narrow",
                    "GRANT ALL ON pitr_shop.* TO narrow");

            assertThat(omissions(Core.account(server, "narrow", ""), Core.schemas("pitr_shop")))
                    .isEmpty();
        }
    }

    @Tag("wide")
    @Test
    void aPhysicalBackupOfAFilteredReplicaSaysSoAndTakesIncrements() {
        use(Product.MARIADB);
        filter("ignore_db", "pitr_other");
        try {
            Command backup =
                    Lifeboat.command("backup", "--physical", "--full-every=7d", "--json", pair.repo, pair.second);
            backup.run().expectExit(3);
            pair.order(pair.first, 1);
            catchUp();
            assertThat(backup.run().expectExit(3).json().path("incremental").asBoolean())
                    .isTrue();

            Lifeboat.run("check", pair.repo, "--max-age", "1h").expectExit(3);
            Path datadir = Scratch.folder().resolve("data");
            assertThat(Lifeboat.run(
                                    "restore",
                                    "latest",
                                    pair.repo,
                                    "--server-bin",
                                    pair.product.bin(),
                                    "--datadir",
                                    datadir)
                            .expectExit(3)
                            .stderr())
                    .containsOnlyOnce("changes of pitr_other");
            Scratch.delete(datadir);
        } finally {
            filter("ignore_db", "");
        }
    }

    @Tag("wide")
    @Test
    void aChainIsDatedByThePositionTableOfWhicheverEngine() {
        use(Product.MARIADB);
        try (DatabaseServer last = DatabaseServer.start(Product.MARIADB, "--gtid-pos-auto-engines=InnoDB")) {
            last.execute("ALTER TABLE mysql.gtid_slave_pos ENGINE = MyISAM");
            pair.follow(last, pair.second);
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> {
                pair.order(pair.first, 1);
                return last.number("SELECT COUNT(*) FROM mysql.gtid_slave_pos_InnoDB") > 0;
            });
            Instant unused = Instant.now();
            await().until(() -> Instant.now().isAfter(unused.plusSeconds(3)));
            Instant written = Instant.now();
            pair.order(pair.first, 1);
            pair.awaitOrders(last);

            try (Server server = Server.connect(Core.root(last), Job.silent());
                    Session session = server.open()) {
                assertThat(ReplicaLag.read(session).orElseThrow().behind())
                        .isLessThanOrEqualTo(
                                Duration.between(written, Instant.now()).plusSeconds(1));
            }
        }
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aReplayOfAFilteredReplicasLogNamesWhatItLacks(Product product) {
        use(product);
        pair.first.execute("CREATE DATABASE pitr_other", "CREATE TABLE pitr_other.log (id INT PRIMARY KEY)");
        catchUp();
        pair.backup(pair.first);
        // The filter changes within one file of the log.
        filter("wild_ignore_table", "mysql.%");
        pair.archive(pair.second);
        filter("wild_ignore_table", "pitr_other.%");
        Database target = Servers.target(product);
        try {
            pair.first.execute("INSERT INTO pitr_other.log VALUES (1)");
            pair.order(pair.first, 1);
            catchUp();
            pair.archive(pair.second);
            List<Object> restore = List.of(
                    "restore",
                    "base",
                    pair.repo,
                    target,
                    "--server-bin",
                    product.bin(),
                    "--overwrite",
                    "--until",
                    "end");

            assertThat(Lifeboat.run(restore).expectExit(3).stderr())
                    .contains("changes of pitr_other", "replicate_wild_ignore_table");
            assertThat(target.number("SELECT COUNT(*) FROM pitr_shop.orders")).isEqualTo(4);
            Lifeboat.succeed(restore, "--database", "pitr_shop");
        } finally {
            filter("wild_ignore_table", "");
            target.dropSchemas("pitr%");
        }
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aReplicaOfAStoppedReplicaIsAsOldAsItsLastTransaction(Product product) {
        use(product);
        try (DatabaseServer last =
                DatabaseServer.start(product, options(product).toArray(String[]::new))) {
            pair.follow(last, pair.second);
            pair.awaitOrders(last);
            Lifeboat.succeed("backup", pair.repo, last, "--max-lag", "10m");

            pair.second.execute("STOP REPLICA");
            Instant stopped = Instant.now();
            pair.order(pair.first, 1);
            await().until(() -> Instant.now().isAfter(stopped.plusSeconds(4)));

            assertThat(Lifeboat.run("backup", pair.repo, last, "--max-lag", "2s")
                            .expectExit(5)
                            .stderr())
                    .contains("source is a replica too");
            Lifeboat.succeed("backup", pair.repo, last);
            assertThat(check(new Check.Options(Core.settings(pair.repo), null, Duration.ofSeconds(3), null, null))
                            .time())
                    .isBefore(stopped.plusSeconds(3));
            // The sessions' clock stands two hours later.
            last.execute(
                    "SET sql_log_bin = 0",
                    "CREATE USER later",
                    "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT, %s ON *.* TO later"
                            .formatted(product.isMariaDb() ? "SLAVE MONITOR" : "REPLICATION CLIENT"),
                    "SET GLOBAL init_connect = 'SET timestamp = UNIX_TIMESTAMP() + 7200'");
            assertThat(omissions(Core.account(last, "later", ""), Core.schemas("pitr_shop")))
                    .singleElement()
                    .asString()
                    .contains("either stopped or had nothing to pass on", "2h");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aLaggingReplicaIsAsOldAsItsData(Product product) throws SQLException {
        use(product);
        // The replica waits for a lock, with a transaction of two hours ago in hand.
        pair.first.execute("CREATE TABLE pitr_shop.held (id INT PRIMARY KEY)", "INSERT INTO pitr_shop.held VALUES (1)");
        catchUp();
        try (Connection holder = pair.second.connect();
                Statement statement = holder.createStatement()) {
            statement.execute("BEGIN; SELECT * FROM pitr_shop.held FOR UPDATE");
            pair.first.execute(
                    "SET binlog_format = ROW, timestamp = UNIX_TIMESTAMP() - 7200", "UPDATE pitr_shop.held SET id = 2");
            await().atMost(Duration.ofMinutes(1)).until(() -> status().matches("(?s).*, 72\\d\\d, .*"));

            assertThat(Lifeboat.run("backup", pair.repo, pair.second, "--max-lag", "1h")
                            .expectExit(5)
                            .stderr())
                    .contains("behind its source");
            Lifeboat.succeed("backup", pair.repo, pair.second, "--max-lag", "3h", "--lock-wait", "1s");
        }

        assertThat(Lifeboat.run("check", pair.repo, "--max-age", "1h")
                        .expectExit(4)
                        .stderr())
                .contains("replica's data");
        assertThat(check(new Check.Options(Core.settings(pair.repo), null, Duration.ofHours(3), null, null))
                        .problem())
                .isNull();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void theArchiveOfABrokenReplicaEndsWhereItBroke(Product product) {
        use(product);
        pair.backup(pair.second);
        pair.order(pair.first, 1);
        catchUp();
        pair.archive(pair.second);
        pair.second.execute("SET sql_log_bin = 0", "INSERT INTO pitr_shop.orders VALUES (5)");
        Instant broken = Instant.now();
        // One at a time: of two workers that stop together, MySQL may show either's error.
        pair.order(pair.first, 1);
        await().atMost(Duration.ofMinutes(1)).until(() -> status().contains("1062"));
        pair.order(pair.first, 1);
        Instant later = Instant.now().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
        await().until(() -> Instant.now().isAfter(later));
        pair.archive(pair.second);

        assertThat(pair.listedReach()).isBefore(broken);
        assertThat(check(new Check.Options(Core.settings(pair.repo), null, null, null, Duration.ofHours(1)))
                        .time())
                .isBefore(broken);
        assertThat(Lifeboat.run(
                                "restore",
                                "base",
                                pair.repo,
                                Servers.target(product),
                                "--server-bin",
                                product.bin(),
                                "--until",
                                later)
                        .expectExit(5)
                        .stderr())
                .contains("do not reach");
    }

    private static List<Event.Omission> omissions(ServerSettings server, Selection selection) {
        Job job = Job.silent();
        DumpOptions dump = new DumpOptions(selection, 1, false, DumpOptions.DEFAULT_LOCK_WAIT, null);
        Backup.run(new Backup.Options(Core.settings(Repo.folder()), server, null, null, dump), job);
        return job.omissions();
    }

    private static Check.Finding check(Check.Options options) {
        return Check.run(options, Job.silent()).findings().get(0);
    }

    private void filter(String name, String value) {
        pair.second.execute(
                "STOP REPLICA SQL_THREAD",
                pair.product.isMariaDb()
                        ? "SET GLOBAL replicate_%s = '%s'".formatted(name, value)
                        : "CHANGE REPLICATION FILTER REPLICATE_%s = (%s)"
                                .formatted(name, value.contains("%") ? "'" + value + "'" : value),
                "START REPLICA SQL_THREAD");
    }

    private void catchUp() {
        String wait = pair.product.isMariaDb()
                ? "SELECT MASTER_GTID_WAIT('%s', 40)".formatted(pair.first.value("SELECT @@gtid_binlog_pos"))
                : "SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 40)".formatted(pair.first.value("SELECT @@gtid_executed"));
        assertThat(pair.second.number(wait)).as(this::status).isZero();
    }

    private String status() {
        return pair.second.rows("SHOW REPLICA STATUS").toString();
    }
}
