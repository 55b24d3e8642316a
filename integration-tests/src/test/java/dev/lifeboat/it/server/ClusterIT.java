package dev.lifeboat.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.operations.Check;
import dev.lifeboat.core.server.ReplicaLag;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.it.fixture.Balancer;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Nodes;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Galera and Group Replication, each with three nodes. */
@Tag("wide")
class ClusterIT {
    private static final Map<Product, Nodes> CLUSTERS = new EnumMap<>(Product.class);
    private static final String BANK = """
            CREATE DATABASE bank; USE bank;
            CREATE TABLE digits (n INT PRIMARY KEY);
            INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
            CREATE TABLE accounts (id INT PRIMARY KEY, balance INT NOT NULL, pad CHAR(100), KEY (balance));
            INSERT INTO accounts SELECT a.n * 1000 + b.n * 100 + c.n * 10 + d.n, 100, REPEAT('x', 100) FROM digits a, digits b, digits c, digits d;
            CREATE TABLE transfers (id INT AUTO_INCREMENT PRIMARY KEY, account INT, FOREIGN KEY (account) REFERENCES accounts (id));
            CREATE TRIGGER noting BEFORE INSERT ON transfers FOR EACH ROW SET @last = NEW.account;
            CREATE VIEW total AS SELECT SUM(balance) AS money FROM accounts;
            """;

    private final Repo repo = Repo.folder();

    @AfterAll
    static void stopServers() {
        CLUSTERS.values().forEach(Nodes::close);
    }

    private static Nodes cluster(Product product) {
        Nodes nodes = CLUSTERS.computeIfAbsent(
                product, unused -> product.isMariaDb() ? Nodes.galera() : Nodes.groupReplication());
        nodes.get(0).dropSchemas("bank");
        return nodes;
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aBackupUnderWritesIsRestoredToEveryNode(Product product) throws IOException {
        Nodes nodes = cluster(product);
        nodes.get(0).load(BANK);
        nodes.catchUp();
        AtomicBoolean writing = new AtomicBoolean(true);
        try (Workers writer = new Workers("transfers", Job.silent());
                Balancer all = new Balancer(nodes.get(1), nodes.get(2), nodes.get(0))) {
            writer.start(() -> {
                for (int turn = 0; writing.get(); turn = (turn + 1) % 5000) {
                    nodes.get(0)
                            .execute(
                                    "BEGIN",
                                    "UPDATE bank.accounts SET balance = balance - 1 WHERE id = " + turn,
                                    "UPDATE bank.accounts SET balance = balance + 1 WHERE id = " + (9999 - turn),
                                    "INSERT INTO bank.transfers (account) VALUES (%d)".formatted(turn),
                                    "COMMIT");
                }
            });
            Lifeboat.succeed(
                    "backup",
                    repo,
                    all.database(),
                    "--name",
                    "b",
                    "--database",
                    "bank",
                    "--threads",
                    4,
                    "--chunk-size",
                    "64K");
            writing.set(false);
            writer.join();
        }
        nodes.catchUp();
        List<String> latest = rows(nodes.get(0));
        Lifeboat.succeed("binlog", "archive", repo, nodes.get(1));
        Database single = Servers.target(product);
        try {
            Lifeboat.succeed("restore", "b", repo, single, "--until", "end", "--server-bin", product.bin());
            assertThat(rows(single)).isEqualTo(latest);
        } finally {
            single.dropSchemas("bank");
        }

        Lifeboat.succeed("restore", "b", repo, nodes.get(0), "--overwrite", "--verify");

        assertEqualOnAll(nodes);
        assertThat(nodes.get(2).number("SELECT money FROM bank.total")).isEqualTo(1_000_000);
        assertThat(nodes.get(2).number("SELECT SUM(balance - 100) FROM bank.accounts WHERE id >= 5000"))
                .isPositive()
                .isEqualTo(nodes.get(2).number("SELECT COUNT(*) FROM bank.transfers"));
        assertThat(Lifeboat.run("restore", "b", repo, nodes.get(0), "--overwrite", "--binlog", "off")
                        .expectExit(5)
                        .stderr())
                .contains("other nodes");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void whatAClusterDoesNotReplicateIsConvertedAndNamed(Product product) {
        Nodes nodes = cluster(product);
        backUp(
                product,
                "CREATE TABLE old (id INT PRIMARY KEY, note CHAR(20) DEFAULT 'ENGINE=MyISAM') ENGINE = MyISAM ROW_FORMAT = FIXED",
                "CREATE TABLE other (id INT PRIMARY KEY) ENGINE = "
                        + (product.isMariaDb() ? "Aria TRANSACTIONAL = 1" : "MEMORY"),
                "INSERT INTO old (id) VALUES (1), (2)",
                "INSERT INTO other VALUES (3)");

        assertThat(Lifeboat.run("restore", "b", repo, nodes.get(0))
                        .expectExit(3)
                        .stderr())
                .contains("bank.old", "bank.other", "becomes an InnoDB table");

        assertEqualOnAll(nodes);
        assertThat(
                        nodes.get(2)
                                .value(
                                        "SELECT CONCAT(SUM(old.id + other.id), DEFAULT(note)) FROM bank.old, bank.other GROUP BY note"))
                .isEqualTo("9ENGINE=MyISAM");
    }

    @Test
    void aSequenceGoesOnAcrossGalerasNodes() {
        Nodes nodes = cluster(Product.MARIADB);
        backUp(
                Product.MARIADB,
                "CREATE SEQUENCE tickets START WITH 10 INCREMENT BY 5 CACHE 100",
                "DO NEXTVAL(tickets)");

        assertThat(Lifeboat.run("restore", "b", repo, nodes.get(0))
                        .expectExit(3)
                        .stderr())
                .contains("NOCACHE");

        assertThat(Stream.of(2, 1, 0).map(node -> {
                    nodes.get(node).value("SELECT COUNT(*) FROM mysql.gtid_slave_pos");
                    return nodes.get(node).number("SELECT NEXTVAL(bank.tickets)");
                }))
                .containsExactly(510L, 515L, 520L);
    }

    @Test
    void galeraGetsItsIndexesInPlaceAndNoGlobalChanges() throws IOException {
        Nodes nodes = cluster(Product.MARIADB);
        backUp(
                Product.MARIADB,
                "CREATE TABLE big (id INT PRIMARY KEY, pad CHAR(100), KEY (pad)) SELECT seq id, REPEAT('x', 100) pad FROM seq_1_to_9000");
        Queue<String> statements = new ConcurrentLinkedQueue<>();

        try (StatementProxy node = new StatementProxy(nodes.get(0), query -> statements.add(query.sql()))) {
            Lifeboat.succeed("restore", "b", repo, node);
        }

        assertThat(statements)
                .anyMatch(sql -> sql.contains("KEY `pad`"))
                .noneMatch(sql -> sql.matches("(?s)(ALTER TABLE|SET GLOBAL).*"));
        assertEqualOnAll(nodes);
    }

    @Test
    void aReplayReachesEveryGaleraNodeOrNamesTheTable() {
        Nodes nodes = cluster(Product.MARIADB);
        try (DatabaseServer source = DatabaseServer.start(Product.MARIADB, "--log-bin=binlog", "--binlog-format=ROW")) {
            source.load("CREATE DATABASE bank; CREATE TABLE bank.kept (id INT PRIMARY KEY)");
            Core.backUp(source, repo, "b", Clock.systemUTC(), "bank");
            source.execute(
                    "INSERT INTO bank.kept VALUES (1), (2)",
                    "CREATE TABLE bank.old (id INT PRIMARY KEY) ENGINE = MyISAM",
                    "INSERT INTO bank.old VALUES (1)");
            Core.archiveBinlogs(Core.root(source), Core.settings(repo), Job.silent());
        }

        assertThat(Lifeboat.run("restore", "b", repo, nodes.get(0), "--until", "end")
                        .expectExit(3)
                        .stderr())
                .contains("bank.old", "this node only");

        for (Database node : nodes.all()) {
            assertThat(node.column("SELECT id FROM bank.kept ORDER BY id")).containsExactly("1", "2");
            assertThat(node.column("SHOW DATABASES LIKE '_lifeboat%'")).isEmpty();
        }
    }

    /**
     * The second starts the shadow table afresh while the first stands still, and then stands still itself. It either
     * takes the first for interrupted, or is of another backup and had made its plan before the first began.
     */
    @ParameterizedTest
    @CsvSource({"false, root", "true, root", "false, owner"})
    void aRestoreThatAnotherNodesTakesOverReplacesNothing(boolean together, String user) throws IOException {
        Nodes nodes = cluster(Product.MARIADB);
        nodes.get(0)
                .load("CREATE DATABASE bank; USE bank; CREATE TABLE big (id INT PRIMARY KEY, pad CHAR(100))"
                        + " SELECT seq id, REPEAT('x', 100) pad FROM seq_1_to_9000");
        for (String name : together ? List.of("b", "c") : List.of("b")) {
            Lifeboat.succeed("backup", repo, nodes.get(0), "--name", name, "--database", "bank", "--chunk-size", "64K");
        }
        // This account may not keep its journal on the server.
        nodes.get(0).execute("CREATE OR REPLACE USER owner", "GRANT ALL ON bank.* TO owner");
        nodes.catchUp();
        List<Object> restore = List.of("restore", repo, "--overwrite", "--threads", 1, "--ssl-mode=DISABLED");
        AtomicInteger batches = new AtomicInteger();
        CountDownLatch waiting = new CountDownLatch(1);
        CountDownLatch stalled = new CountDownLatch(1);
        CountDownLatch loading = new CountDownLatch(1);
        CountDownLatch ended = new CountDownLatch(1);

        try (StatementProxy one = new StatementProxy(nodes.get(0), query -> {
                    if (query.sql().equals("START TRANSACTION") && batches.incrementAndGet() == 2) {
                        stalled.countDown();
                        loading.await();
                    }
                });
                StatementProxy other = new StatementProxy(nodes.get(1), query -> {
                    if (query.sql()
                            .contains(together ? "CREATE DATABASE IF NOT EXISTS `_lifeboat_restore" : "GET_LOCK")) {
                        waiting.countDown();
                        stalled.await();
                    } else if (query.sql().equals("START TRANSACTION")) {
                        loading.countDown();
                        ended.await();
                    }
                });
                Running second = Lifeboat.command(
                                restore, together ? "c" : "b", other.database().as(user, ""))
                        .start()
                        .until(() -> waiting.getCount() == 0)) {
            Result result = Lifeboat.run(restore, "b", one.database().as(user, ""));
            ended.countDown();
            second.await();

            assertThat(nodes.get(0).number("SELECT COUNT(*) FROM bank.big"))
                    .as("after %s", result)
                    .isEqualTo(9000);
            assertThat(result.expectExit(1).stderr()).contains("another node");
        }

        nodes.get(0).execute("DROP USER owner");
        Lifeboat.succeed(restore, together ? "c" : "b", nodes.get(0));
        assertEqualOnAll(nodes);
    }

    @Test
    void aGaleraNodeThatLogsOnlyItsOwnWritesIsNotArchived() {
        assertThat(Lifeboat.run(
                                "binlog",
                                "archive",
                                repo,
                                cluster(Product.MARIADB).get(2))
                        .expectExit(5)
                        .stderr())
                .contains("--log-slave-updates");
    }

    @Test
    void aGroupRefusesATableWithoutAKeyInThePlan() {
        Nodes nodes = cluster(Product.MYSQL);
        backUp(Product.MYSQL, "CREATE TABLE heap SELECT 1 n");

        assertThat(Lifeboat.run("restore", "b", repo, nodes.get(0))
                        .expectExit(5)
                        .stderr())
                .contains("bank.heap has no primary key");
        assertThat(nodes.get(0).column("SHOW DATABASES")).doesNotContain("bank");
    }

    /** The node cannot apply a write to a table that is locked on it. */
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aNodeThatTrailsItsClusterDoesNotPassForCurrent(Product product) throws SQLException {
        Nodes nodes = cluster(product);
        DatabaseServer node = nodes.get(1);
        nodes.get(0).load("CREATE DATABASE bank; CREATE TABLE bank.held (id INT PRIMARY KEY)");
        ServerSettings narrow = narrowAccount(nodes, node);
        assertThat(lag(narrow)).isEmpty();
        if (product.isMariaDb()) {
            node.execute("SET GLOBAL wsrep_sync_wait = 0, wsrep_desync = ON");
            node.execute("SET GLOBAL wsrep_provider_options = 'repl.causal_read_timeout=PT3S'");
        }
        Check.Options check = new Check.Options(Core.settings(repo), null, null, null, Duration.ofHours(1));

        try (Connection holder = node.connect();
                Statement lock = holder.createStatement()) {
            Lifeboat.succeed("backup", repo, node, "--database", "bank", "--max-lag", "1s");
            Core.archiveBinlogs(Core.root(node), Core.settings(repo), Job.silent());
            lock.execute("FLUSH TABLES WITH READ LOCK");
            nodes.get(0).execute("INSERT INTO bank.held VALUES (1)");
            Instant lacking = Instant.now();
            await().until(() -> Instant.now().isAfter(lacking.plusSeconds(3)));

            assertThat(Lifeboat.run("backup", repo, node, "--database", "bank", "--max-lag", "1s")
                            .expectExit(5)
                            .stderr())
                    .contains(product.isMariaDb() ? "has not caught up" : "behind its cluster");
            assertThat(lag(narrow).orElseThrow().fault()).contains("has not caught up");
            Core.archiveBinlogs(Core.root(node), Core.settings(repo), Job.silent());
            assertThat(Check.run(check, Job.silent()).findings().get(0).time()).isBefore(lacking.plusSeconds(2));
        } finally {
            if (product.isMariaDb()) {
                node.execute("SET GLOBAL wsrep_provider_options = 'repl.causal_read_timeout=PT30S'");
                node.execute("SET GLOBAL wsrep_sync_wait = 15, wsrep_desync = OFF");
            }
        }

        nodes.catchUp();
        Instant caughtUp = Instant.now().minusMillis(10);
        Core.archiveBinlogs(Core.root(node), Core.settings(repo), Job.silent());
        assertThat(Check.run(check, Job.silent()).findings().get(0).time()).isAfter(caughtUp);
    }

    @Test
    void aGaleraNodeThatIsCutOffIsNamedAlthoughItAnswers() {
        DatabaseServer node = cluster(Product.MARIADB).get(1);
        node.execute("CREATE DATABASE bank", "SET GLOBAL wsrep_sync_wait = 0, wsrep_dirty_reads = ON");
        node.execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=1'");
        try {
            await().atMost(Duration.ofMinutes(2)).until(() -> !isReady(node));
            assertThat(Lifeboat.run("backup", repo, node, "--database", "bank", "--max-lag", "1h")
                            .expectExit(5)
                            .stderr())
                    .contains("not in the primary component");
        } finally {
            node.execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=0'");
            await().atMost(Duration.ofMinutes(2)).until(() -> isReady(node));
            node.execute("SET GLOBAL wsrep_sync_wait = 15, wsrep_dirty_reads = OFF");
        }
    }

    private static boolean isReady(Database node) {
        return node.rows("SHOW GLOBAL STATUS LIKE 'wsrep_ready'").get(0).contains("ON");
    }

    @Test
    void aMemberThatReachesNoMajorityIsNamed() {
        Nodes nodes = cluster(Product.MYSQL);
        List<DatabaseServer> others = nodes.all().subList(0, 2);
        others.forEach(other -> other.process().signal("STOP"));
        try {
            await().atMost(Duration.ofMinutes(1)).until(() -> unreachable(nodes.get(2)) == 2);
            assertThat(lag(Core.root(nodes.get(2))).orElseThrow().fault()).contains("majority");
        } finally {
            others.forEach(other -> other.process().signal("CONT"));
            nodes.all().forEach(node -> await().atMost(Duration.ofMinutes(1)).until(() -> unreachable(node) == 0));
        }
    }

    private static long unreachable(Database node) {
        return node.number(
                "SELECT COUNT(*) FROM performance_schema.replication_group_members WHERE MEMBER_STATE = 'UNREACHABLE'");
    }

    /** It may not read {@code performance_schema}. */
    private static ServerSettings narrowAccount(Nodes nodes, DatabaseServer node) {
        nodes.get(0).execute("CREATE USER IF NOT EXISTS narrow", "GRANT ALL ON bank.* TO narrow");
        nodes.catchUp();
        node.value("SELECT COUNT(*) FROM mysql.user");
        return Core.account(node, "narrow", "");
    }

    private static Optional<ReplicaLag> lag(ServerSettings account) {
        try (Server server = Server.connect(account, Job.silent());
                Session session = server.open()) {
            return ReplicaLag.read(session);
        }
    }

    @Test
    void aMemberThatHasLeftItsGroupIsNamed() {
        Nodes nodes = cluster(Product.MYSQL);
        nodes.get(0).execute("CREATE DATABASE bank");
        ServerSettings narrow = narrowAccount(nodes, nodes.get(2));
        nodes.get(2).execute("STOP GROUP_REPLICATION");
        try {
            assertThat(Lifeboat.run("backup", repo, nodes.get(2)).expectExit(3).stderr())
                    .contains("not ONLINE");
            assertThat(lag(narrow).orElseThrow().fault()).isNotNull();
        } finally {
            nodes.get(2).execute("START GROUP_REPLICATION USER = 'root'");
        }
    }

    /** Of a single server, with these statements run in the schema. */
    private void backUp(Product product, String... statements) {
        Database source = Servers.source(product);
        try {
            source.load("CREATE DATABASE bank; USE bank; " + String.join("; ", statements));
            Core.backUp(source, repo, "b", Clock.systemUTC(), "bank");
        } finally {
            source.dropSchemas("bank");
        }
    }

    private static void assertEqualOnAll(Nodes nodes) {
        nodes.catchUp();
        for (Database node : nodes.all()) {
            assertThat(rows(node)).isNotEmpty().isEqualTo(rows(nodes.get(0)));
            assertThat(node.column("SHOW DATABASES LIKE '_lifeboat%'")).isEmpty();
        }
    }

    /** Each node hands out its own AUTO_INCREMENT values, so the counters differ by right. */
    private static List<String> rows(Database node) {
        return node.fingerprint("bank").stream()
                .map(line -> line.replaceFirst("auto_inc=\\d+", ""))
                .toList();
    }
}
