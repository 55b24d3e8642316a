package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.binlog.archive.Archiver;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.it.fixture.Balancer;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverIT {
    private static final List<String> LOG = List.of("--log-bin=binlog", "--binlog-format=ROW");
    private static final Map<Product, Replicas> PAIRS = new EnumMap<>(Product.class);

    private Replicas pair;
    private DatabaseServer first;
    private DatabaseServer second;
    private Database target;

    @AfterAll
    static void stopServers() {
        PAIRS.values().forEach(Replicas::close);
    }

    @AfterEach
    void emptyTheTarget() {
        target.dropSchemas("pitr%");
    }

    /** Both servers log what they replicate, by GTID. */
    private void use(Product product) {
        List<String> options = new ArrayList<>(LOG);
        options.addAll(
                product.isMariaDb()
                        ? List.of("--log-slave-updates")
                        : List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
        use(PAIRS.computeIfAbsent(product, unused -> new Replicas(product, options, options)));
    }

    private void use(Replicas replicas) {
        pair = replicas;
        first = pair.first;
        second = pair.second;
        target = Servers.target(pair.product);
        pair.reset();
    }

    private Result recover(Object until, Object... options) {
        target.dropSchemas("pitr%");
        return Lifeboat.run(
                "restore",
                "base",
                pair.repo,
                target,
                "--server-bin",
                pair.product.bin(),
                "--until",
                until,
                List.of(options));
    }

    private String recovered() {
        return target.value("SELECT GROUP_CONCAT(id ORDER BY id SEPARATOR ' ') FROM pitr_shop.orders");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aReplicasBackupGoesOnIntoItsPrimarysLog(Product product) {
        use(product);
        first.execute("FLUSH BINARY LOGS");
        pair.order(first, 1);
        pair.awaitOrders(second);
        second.execute("STOP REPLICA");
        pair.order(first, 1);
        first.execute("FLUSH BINARY LOGS");
        pair.archive(first);
        pair.backup(second);
        pair.order(first, 2);
        Instant written = Instant.now();
        pair.archive(first);
        pair.moveToAPrunedCopy();

        assertThat(pair.listedReach()).isAfter(written);
        assertThat(pair.checked()).isEmpty();
        recover("end").expectExit(0);
        assertThat(recovered()).isEqualTo("1 2 3 4 5 6 7");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void followsAFailoverAndTheWayBack(Product product) {
        use(product);
        pair.backup(first);
        pair.order(first, 1);
        pair.archive(first, second);
        pair.order(first, 1);
        pair.awaitOrders(second);
        pair.promote(second);
        second.execute("FLUSH BINARY LOGS");
        pair.order(second, 2);
        Instant written = Instant.now();
        pair.archive(second);
        pair.moveToAPrunedCopy();

        assertThat(pair.listedReach()).isAfter(written);
        assertThat(pair.checked()).isEmpty();
        recover("end").expectExit(0);
        assertThat(recovered()).isEqualTo("1 2 3 4 5 6 7");

        first.execute(product.isMariaDb() ? "SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos" : "DO 0");
        pair.follow(first, second);
        pair.order(second, 1);
        pair.awaitOrders(first);
        pair.promote(first);
        pair.order(first, 1);
        pair.dropIndex();
        pair.archive(first);
        pair.order(first, 1);
        pair.archive(first);

        assertThat(pair.checked()).isEmpty();
        recover("end").expectExit(0);
        assertThat(recovered()).isEqualTo("1 2 3 4 5 6 7 8 9 10");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void namesWhatNeitherLogHoldsAndBridgesItOnceOneDoes(Product product) {
        use(product);
        pair.backup(first);
        pair.archive(first);
        Instant archived = Instant.now();
        pair.order(first, 2);
        pair.awaitOrders(second);
        pair.promote(second);
        pair.purge(second);
        pair.order(second, 1);
        pair.archive(second);
        String missing = product.isMariaDb()
                ? "0-%1$d-6 to 0-%1$d-7".formatted(first.port())
                : first.value("SELECT @@server_uuid") + ":6-7";

        assertThat(pair.listedReach()).isBefore(archived);
        assertThat(pair.checked()).contains(missing);
        assertThat(recover("end").expectExit(5).stderr()).contains(missing);

        pair.archive(first);
        pair.dropIndex();

        assertThat(pair.checked()).isEmpty();
        recover("end").expectExit(0);
        assertThat(recovered()).isEqualTo("1 2 3 4 5 6");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void followsTheBranchThatWentOnAndNamesTheOther(Product product) {
        use(product);
        pair.backup(first);
        pair.order(first, 1);
        pair.awaitOrders(second);
        pair.promote(second);
        pair.order(first, 2);
        pair.order(second, 3);
        pair.archive(first, second);
        String lost = product.isMariaDb()
                ? "0-%1$d-7 to 0-%1$d-8".formatted(first.port())
                : first.value("SELECT @@server_uuid") + ":7-8";

        assertThat(pair.checked()).contains("diverge", lost);
        assertThat(recover("end").expectExit(3).stderr()).contains("diverge", lost);
        assertThat(recovered()).isEqualTo("1 2 3 4 7 8 9");
    }

    @Test
    void namesALaterLogThatNothingLinks() {
        use(Product.MARIADB);
        pair.backup(first);
        pair.order(first, 1);
        pair.awaitOrders(second);
        pair.archive(first);
        pair.promote(second);
        second.execute("SET GLOBAL server_id = " + first.port());
        try {
            pair.order(second, 1);
            pair.archive(second);
        } finally {
            second.execute("SET GLOBAL server_id = " + second.port());
        }

        assertThat(recover("end").expectExit(3).stderr()).contains("no GTID links the two");
        assertThat(recovered()).isEqualTo("1 2 3 4");
    }

    @Tag("wide")
    @Test
    void withoutGtidsAFailoverIsNamedAndARunningReplicaIsNot() {
        try (Replicas replicas = new Replicas(Product.MYSQL, LOG, LOG)) {
            use(replicas);
            pair.backup(first);
            pair.archive(first);
            pair.order(first, 1);
            pair.awaitOrders(second);
            pair.archive(first, second);
            recover("end").expectExit(0);

            pair.promote(second);
            pair.order(second, 1);
            pair.archive(second);

            assertThat(recover("end").expectExit(3).stderr()).contains("no GTID links the two");
        }
    }

    @Test
    void anotherSeriesServerIsNoSuccessor() {
        use(Product.MARIADB);
        pair.promote(second);
        second.execute("RESET MASTER", "SET GLOBAL gtid_slave_pos = ''");
        pair.backup(first);
        Core.backUp(second, pair.repo, "other", Clock.systemUTC());
        pair.archive(first);
        pair.order(second, 1);
        pair.archive(second);

        recover("end").expectExit(0);
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aReplicaOfTwoSourcesIsRecoveredWholeOnlyFromItsOwnLog(Product product) {
        List<String> options = List.of("--log-bin=binlog", "--binlog-format=ROW", "--log-slave-updates");
        try (Replicas replicas = new Replicas(product, options, options);
                DatabaseServer other = DatabaseServer.start(
                        product, "--log-bin=binlog", "--binlog-format=ROW", "--loose-gtid-domain-id=7")) {
            use(replicas);
            second.execute(
                    (product.isMariaDb()
                                    ? "CHANGE MASTER 'other' TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_USE_GTID = slave_pos"
                                    : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'root' FOR CHANNEL 'other'")
                            .formatted(Loopback.HOST, other.port()),
                    product.isMariaDb() ? "START ALL SLAVES" : "START REPLICA");
            other.execute("CREATE DATABASE pitr_other");
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> second.column("SHOW DATABASES").contains("pitr_other"));
            pair.backup(second);
            other.execute("CREATE TABLE pitr_other.log (id INT PRIMARY KEY)");
            pair.order(first, 1);
            pair.archive(first);

            assertThat(recover("end").expectExit(3).stderr()).contains("replica of 2 sources");
            assertThat(pair.checked()).contains("replica of 2 sources");

            pair.awaitOrders(second);
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> !second.column("SHOW TABLES FROM pitr_other").isEmpty());
            pair.archive(second);
            recover("end").expectExit(0);
            assertThat(recovered()).isEqualTo("1 2 3 4");
            assertThat(target.column("SHOW TABLES FROM pitr_other")).containsExactly("log");
        }
    }

    @Test
    void anAddressThatMovesDoesNotMixTwoLogs() throws IOException {
        use(Product.MARIADB);
        Job job = Job.silent();
        try (Balancer address = new Balancer(first);
                Repository repository = Repository.open(RepositorySettings.of(pair.repo.location()), job);
                Server server = Server.connect(Core.root(address.database()), job)) {
            Archiver archiver = new Archiver(server, repository, Duration.ofSeconds(1), job);
            archiver.ship(true);
            address.moveTo(second);
            pair.order(first, 1);

            ArchiveIT.assertFails(Failure.Kind.UNREACHABLE, "another server", () -> archiver.ship(true));
            assertThat(BinlogArchive.read(repository).histories())
                    .singleElement()
                    .extracting(History::generation)
                    .isEqualTo(1);
        }
    }

    @Test
    void leavesOutWhatARunningReplicaWroteItself() {
        use(Product.MYSQL);
        pair.backup(first);
        pair.order(second, 1);
        pair.order(first, 1);
        pair.awaitOrders(second);
        pair.archive(first, second);

        assertThat(recover("end").expectExit(3).stderr()).contains(second.value("SELECT @@server_uuid") + ":1");
        assertThat(recovered()).isEqualTo("1 2 3 5");
    }

    @Test
    void aReplicaThatDoesNotLogWhatItAppliesIsPlacedByWhatItApplied() {
        try (Replicas replicas = new Replicas(Product.MARIADB, LOG, LOG)) {
            use(replicas);
            pair.backup(second);
            String applied = first.value("SELECT @@gtid_binlog_pos");
            pair.order(first, 2);
            pair.awaitOrders(second);
            assertThat(Lifeboat.succeed("restore", "base", pair.repo, target, "--set-gtid-purged", "--dry-run")
                            .stdout())
                    .contains("gtid_slave_pos becomes " + applied);

            second.execute(
                    "STOP REPLICA",
                    "SET sql_log_bin = 0",
                    "CREATE USER shipper IDENTIFIED BY 'x'",
                    "GRANT REPLICATION SLAVE, BINLOG MONITOR ON *.* TO shipper");
            assertThat(Lifeboat.run("binlog", "archive", pair.repo, second.as("shipper", "x"))
                            .expectExit(5)
                            .stderr())
                    .contains("leaves replicated changes out");

            pair.promote(second);
            pair.order(second, 2);
            pair.archive(second);
            assertThat(pair.checked()).contains("without logging");
            assertThat(recover("end").expectExit(5).stderr()).contains("gap", "6 to 7");

            pair.archive(first);
            assertThat(pair.checked()).isEmpty();
            Path datadir = Scratch.folder().resolve("data");
            Result result = Lifeboat.succeed(
                    "restore",
                    "base",
                    pair.repo,
                    "--server-bin",
                    pair.product.bin(),
                    "--until",
                    "end",
                    "--datadir",
                    datadir,
                    "--json");
            String position = second.value("SELECT @@gtid_binlog_pos");
            assertThat(result.json().at("/replay/gtidPosition").asText()).isEqualTo(position);
            try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir, "--skip-grant-tables")) {
                assertThat(restored.number("SELECT COUNT(*) FROM pitr_shop.orders"))
                        .isEqualTo(7);
                assertThat(restored.value("SELECT @@gtid_slave_pos")).isEqualTo(position);
            }
            Scratch.delete(datadir);
        }
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aReplicaWithoutALogIsPlacedByItsPositionOnThePrimary(Product product) {
        try (Replicas replicas = new Replicas(product, LOG, List.of("--skip-log-bin"))) {
            use(replicas);
            pair.backup(second);
            pair.order(first, 2);
            pair.archive(first);
            pair.moveToAPrunedCopy();

            assertThat(pair.checked()).isEmpty();
            recover("end").expectExit(0);
            assertThat(recovered()).isEqualTo("1 2 3 4 5");
        }
    }

    @Tag("wide")
    @ParameterizedTest
    @CsvSource({"--skip-log-bin, slave_pos", "--skip-log-bin, no", "--log-bin=binlog, slave_pos"})
    void aPhysicalBackupOfAReplicaGoesOnIntoItsPrimarysLog(String logging, String useGtid) {
        try (Replicas replicas = new Replicas(Product.MARIADB, LOG, List.of(logging))) {
            use(replicas);
            second.execute("STOP REPLICA", "CHANGE MASTER TO MASTER_USE_GTID = " + useGtid, "START REPLICA");
            pair.order(first, 1);
            pair.awaitOrders(second);
            Lifeboat.succeed("backup", "--physical", "--name", "base", pair.repo, second);
            pair.order(first, 2);
            pair.archive(first);
            Path datadir = Scratch.folder().resolve("data");

            assertThat(pair.checked()).isEmpty();
            Lifeboat.succeed(
                    "restore",
                    "base",
                    pair.repo,
                    "--server-bin",
                    pair.product.bin(),
                    "--until",
                    "end",
                    "--datadir",
                    datadir);
            try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
                assertThat(restored.number("SELECT COUNT(*) FROM pitr_shop.orders"))
                        .isEqualTo(6);
            }
            Scratch.delete(datadir);
        }
    }

    @Tag("wide")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void followsAFailoverToAReplicaThatWasSeeded(boolean withIndex) {
        use(Product.MYSQL);
        String seed = second.value("SELECT @@gtid_executed");
        second.execute(
                "STOP REPLICA",
                "RESET BINARY LOGS AND GTIDS",
                "SET GLOBAL gtid_purged = '%s'".formatted(seed),
                "START REPLICA");
        pair.backup(first);
        pair.archive(first);
        first.execute("SET gtid_next = 'AUTOMATIC:night'", "INSERT INTO pitr_shop.orders VALUES (0)");
        pair.order(first, 1);
        pair.awaitOrders(second);
        pair.promote(second);
        second.execute("FLUSH BINARY LOGS");
        pair.order(second, 1);
        pair.archive(second);
        if (!withIndex) {
            pair.dropIndex();
        }

        assertThat(pair.checked()).isEmpty();
        recover("end").expectExit(0);
        assertThat(recovered()).isEqualTo("0 1 2 3 4 5");
    }

    @Tag("wide")
    @Test
    void aPointOnEitherSideOfAForkIsReachedExactly() {
        use(Product.MYSQL);
        pair.backup(first);
        pair.order(first, 1);
        pair.awaitOrders(second);
        pair.promote(second);
        pair.order(first, 1);
        Instant beforeTheFailover = Instant.now();
        pair.order(first, 1);
        pair.order(second, 1);
        Instant afterIt = Instant.now();
        pair.order(second, 1);
        pair.archive(first, second);

        recover(beforeTheFailover).expectExit(0);
        assertThat(recovered()).isEqualTo("1 2 3 4 5");
        recover(afterIt).expectExit(3);
        assertThat(recovered()).isEqualTo("1 2 3 4 7");
    }
}
