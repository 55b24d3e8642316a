package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Check;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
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
    private void use(Product product) {
        List<String> options = product.isMariaDb()
                ? List.of("--log-bin=binlog", "--log-slave-updates")
                : List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON");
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
                "CREATE EVENT pitr_shop.nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM pitr_shop.orders");
        catchUp();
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
        Lifeboat.succeed("backup", pair.repo, blind);

        pair.second.execute("STOP REPLICA SQL_THREAD");
        assertThat(Lifeboat.run("backup", pair.repo, blind).expectExit(3).stderr())
                .contains("seems to have stopped", "SLAVE MONITOR");

        pair.promote(pair.second);
        pair.order(pair.second, 1);
        Lifeboat.succeed("backup", pair.repo, blind);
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
        pair.order(pair.first, 2);
        await().atMost(Duration.ofMinutes(1)).until(() -> status().contains("1062"));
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

    private static Check.Finding check(Check.Options options) {
        return Check.run(options, Job.silent()).findings().get(0);
    }

    private void filter(String name, String value) {
        pair.second.execute(
                "STOP REPLICA SQL_THREAD",
                pair.product.isMariaDb()
                        ? "SET GLOBAL replicate_%s = '%s'".formatted(name, value)
                        : "CHANGE REPLICATION FILTER REPLICATE_%s = (%s)".formatted(name, value),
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
