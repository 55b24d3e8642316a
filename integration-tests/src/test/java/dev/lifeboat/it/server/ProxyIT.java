package dev.lifeboat.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.it.fixture.Balancer;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs behind proxies, and other ways to sign in. */
class ProxyIT {
    private static DatabaseServer one;
    private static DatabaseServer two;
    private final Repo repo = Repo.folder();

    @BeforeAll
    static void start() {
        one = DatabaseServer.start(
                Product.MARIADB, "--log-bin=binlog", "--binlog-format=ROW", "--plugin-load-add=auth_ed25519");
        two = DatabaseServer.start(Product.MARIADB);
    }

    @AfterAll
    static void stop() {
        one.close();
        two.close();
    }

    @BeforeEach
    void fill() {
        for (DatabaseServer server : List.of(one, two)) {
            server.dropSchemas("front%");
            server.execute("CREATE DATABASE front");
            for (int table = 0; table < 6; table++) {
                server.execute(
                        "CREATE TABLE front.t%d (id INT PRIMARY KEY) SELECT seq + @@port AS id FROM front.seq_1_to_2000"
                                .formatted(table));
            }
        }
    }

    @Test
    void aBackupAndItsRestoreEachKeepToOneServer() throws IOException {
        List<String> original = one.fingerprint("front");
        try (Balancer both = new Balancer(one, two)) {
            assertThat(Lifeboat.succeed("backup", repo, both.database(), "--name", "b", "--threads", 4)
                            .stderr())
                    .contains("more than one server");
        }
        one.execute("DROP DATABASE front");
        two.execute("DROP DATABASE front");

        try (Balancer both = new Balancer(two, one)) {
            Lifeboat.succeed("restore", "b", repo, both.database(), "--threads", 4);
        }

        assertThat(two.fingerprint("front")).isEqualTo(original);
        assertThat(one.column("SHOW DATABASES")).noneMatch(schema -> schema.matches("front|_lifeboat.*"));
    }

    @Test
    void aProxyThatRoutesSingleStatementsIsRefused() throws IOException {
        Core.backUp(one, repo, "b", Clock.systemUTC(), "front");
        List<String> original = two.fingerprint("front");
        for (String rule : List.of("SELECT(?!.*FOR UPDATE).*", "(SELECT|SHOW).*", "SHOW.*")) {
            try (RoutingProxy proxy = new RoutingProxy(two, one, rule)) {
                List<String> job = rule.startsWith("SHOW") ? List.of("restore", "b", "--overwrite") : List.of("backup");
                assertThat(Lifeboat.run(job, repo, proxy).expectExit(5).stderr())
                        .contains("to different servers");
            }
        }
        try (RoutingProxy proxy = new RoutingProxy(two, one, "SELECT.*FROM `front`.`t3` FORCE INDEX .`PRIMARY`.")) {
            assertThat(Lifeboat.run("backup", repo, proxy, "--name", "mixed")
                            .expectExit(1)
                            .stderr())
                    .contains("front.t3 did not come from the snapshot");
        }
        assertThat(repo.path().resolve("mixed.manifest.json")).doesNotExist();
        assertThat(two.fingerprint("front")).isEqualTo(original);
    }

    @Tag("wide")
    @Test
    void aServerThatFallsSilentAfterTheLoginIsOutOfReach() throws IOException {
        CountDownLatch givenUp = new CountDownLatch(1);
        try (StatementProxy silent = new StatementProxy(one, query -> {
            if (query.sql().startsWith("SET @lifeboat_server")) {
                givenUp.await();
            }
        })) {
            Lifeboat.run("backup", repo, silent).expectExit(6);
        } finally {
            givenUp.countDown();
        }
    }

    @Test
    void aLogInsideAStorageEngineIsRefusedByName() throws IOException {
        // MariaDB 12.3 has this variable. The answer is that of a server which sets it.
        try (StatementProxy newer = new StatementProxy(one, query -> {
            if (query.sql().contains("'binlog_storage_engine'")) {
                query.replace("SELECT 'binlog_storage_engine', 'innodb'");
            }
        })) {
            assertThat(Lifeboat.run("binlog", "archive", repo, newer)
                            .expectExit(5)
                            .stderr())
                    .contains("binlog_storage_engine=innodb")
                    .doesNotContain("--log-bin");
        }
    }

    @Test
    void theReplayingClientReachesTheServerThatWasLoaded() throws IOException {
        Core.backUp(one, repo, "b", Clock.systemUTC(), "front");
        one.execute("DELETE FROM front.t0 LIMIT 7");
        try (Balancer both = new Balancer(one, two)) {
            Core.archiveBinlogs(Core.root(both.database()), Core.settings(repo), Job.silent());
        }
        List<String> original = one.fingerprint("front");
        two.execute("DROP DATABASE front");

        try (Balancer both = new Balancer(two, one)) {
            Lifeboat.succeed("restore", "b", repo, both.database(), "--until", "end");
        }

        assertThat(two.fingerprint("front")).isEqualTo(original);
        assertThat(one.fingerprint("front")).isEqualTo(original);
    }

    @Tag("wide")
    @Test
    void aCloneIsOfOneServerAndTheVendorsProgramIsRefused() throws IOException {
        try (Balancer both = new Balancer(one, two)) {
            assertThat(Lifeboat.run("backup", "--physical", repo, both.database())
                            .expectExit(5)
                            .stderr())
                    .contains("several servers", "--socket");
        }
        try (DatabaseServer donor = DatabaseServer.start(Product.MYSQL, "--plugin-load-add=mysql_clone.so");
                Balancer both = new Balancer(donor, Servers.mysql())) {
            // The other server has no plugin, and would refuse any part of a clone.
            assertThat(Lifeboat.succeed("backup", "--physical", repo, both.database())
                            .stderr())
                    .contains("keeps to", ":" + donor.port());
        }
    }

    @Test
    void settingsAreRevertedOnWhicheverServerHasThem() throws IOException {
        two.execute(
                "CREATE DATABASE _lifeboat_tuning",
                "CREATE TABLE _lifeboat_tuning.settings SELECT 0 position, 'innodb_flush_log_at_trx_commit' name, '1' original, '2' tuned, UNIX_TIMESTAMP() server_started",
                "SET GLOBAL innodb_flush_log_at_trx_commit = 2");

        try (Balancer both = new Balancer(one, two)) {
            Lifeboat.succeed("tuning", "revert", both.database());
            assertThat(Lifeboat.run("doctor", both.database()).stdout()).contains("several servers");
        }

        assertThat(two.number("SELECT @@innodb_flush_log_at_trx_commit")).isOne();
    }

    private static void refuseUserLocks(StatementProxy.Query query) throws IOException {
        if (query.sql().matches("(?s)(SELECT|DO) (GET|RELEASE)_LOCK.*")) {
            query.fail(1105, "Percona-XtraDB-Cluster prohibits use of GET_LOCK with pxc_strict_mode = ENFORCING");
        }
    }

    @Test
    void withoutGetLockASecondRestoreIsStillRefused() throws IOException {
        Core.backUp(one, repo, "b", Clock.systemUTC(), "front");
        List<Result> second = new CopyOnWriteArrayList<>();
        AtomicBoolean begun = new AtomicBoolean();
        try (StatementProxy rival = new StatementProxy(two, ProxyIT::refuseUserLocks);
                StatementProxy target = new StatementProxy(two, query -> {
                    refuseUserLocks(query);
                    if (query.sql().equals("COMMIT") && !begun.getAndSet(true)) {
                        second.add(Lifeboat.run("restore", "b", repo, rival, "--overwrite"));
                    }
                })) {
            Lifeboat.succeed("restore", "b", repo, target, "--overwrite");

            assertThat(second.get(0).expectExit(5).stderr()).contains("Another restore is running");
            assertThat(two.fingerprint("front")).isEqualTo(one.fingerprint("front"));
            Lifeboat.succeed("restore", "b", repo, rival, "--overwrite");
        }
    }

    @Test
    void doesWithoutGetLockAndLoadDataWhereTheyAreRefused() throws IOException {
        StatementProxy.Rule refusing = query -> {
            refuseUserLocks(query);
            if (query.sql().startsWith("LOAD DATA LOCAL INFILE")) {
                query.fail(1047, "Unsupported 'LOAD DATA LOCAL INFILE' command");
            }
        };
        AtomicBoolean cut = new AtomicBoolean();
        try (StatementProxy source = new StatementProxy(one, refusing);
                StatementProxy target = new StatementProxy(two, query -> {
                    refusing.apply(query);
                    if (query.sql().equals("COMMIT") && !cut.getAndSet(true)) {
                        query.forward();
                        query.cut();
                    }
                })) {
            Lifeboat.succeed("backup", repo, source, "--name", "b");
            Lifeboat.succeed("binlog", "archive", repo, source);

            assertThat(Lifeboat.succeed("restore", "b", repo, target, "--overwrite")
                            .stderr())
                    .contains("no GET_LOCK", "INSERT statements");
        }

        assertThat(cut).isTrue();
        assertThat(two.fingerprint("front")).isEqualTo(one.fingerprint("front"));
    }

    @Test
    void signsInByEd25519() {
        for (String password : List.of("x", "a password of more than thirty-two bytes, with \u00e9 and \u0416")) {
            one.execute("CREATE OR REPLACE USER curve IDENTIFIED VIA ed25519 USING PASSWORD('%s')".formatted(password));
            try (Server server = Server.connect(Core.account(one, "curve", password), Job.silent());
                    Session session = server.open()) {
                assertThat(session.text("SELECT CURRENT_USER()")).isEqualTo("curve@%");
            }
        }
        assertThat(Lifeboat.run("doctor", one.as("curve", "wrong"))
                        .expectExit(1)
                        .stdout())
                .contains("Access denied");
        one.execute("DROP USER curve");
    }

    @Test
    void asksForANewTokenForEachConnection() throws IOException {
        one.execute("CREATE OR REPLACE USER bearer", "GRANT ALL ON *.* TO bearer");
        Path issued = Scratch.folder().resolve("issued");
        Path script =
                Files.writeString(issued.resolveSibling("token.sh"), "echo $$ >>%s; echo token\n".formatted(issued));
        one.execute("ALTER USER bearer IDENTIFIED BY 'token'", "SET GLOBAL userstat = 1");

        Lifeboat.succeed(
                "backup", repo, one.as("bearer", "not this"), "--threads", 2, "--token-command", "sh " + script);

        assertThat(Files.readAllLines(issued)).hasSizeGreaterThan(3).hasSize((int)
                one.number("SELECT TOTAL_CONNECTIONS FROM information_schema.USER_STATISTICS WHERE USER = 'bearer'"));
        assertThat(Lifeboat.run("backup", repo, one.as("bearer", "token"), "--token-command", "exit 7")
                        .expectExit(2)
                        .stderr())
                .contains("exited 7");
    }

    @Test
    void theArchiverOutlastsAnOutageOfTheTokensSource() throws IOException {
        one.execute("CREATE OR REPLACE USER follower IDENTIFIED BY 'token'", "GRANT ALL ON *.* TO follower");
        Path token = Files.writeString(Scratch.folder().resolve("token"), "token");
        Path failures = token.resolveSibling("failures");
        Path successes = token.resolveSibling("successes");
        String command = "cat %s || { echo >>%s; exit 1; }; echo >>%s".formatted(token, failures, successes);
        try (Running archiver = Lifeboat.command(
                        "binlog",
                        "archive",
                        repo,
                        one.as("follower", ""),
                        "--follow",
                        "--interval=200ms",
                        "--token-command",
                        command)
                .start()
                .until(() -> Files.exists(repo.path().resolve("_binlog_index")))) {
            Files.delete(token);
            // More than the tries for one connection.
            archiver.until(() -> failures.toFile().length() > 4);
            long before = successes.toFile().length();
            Files.writeString(token, "token");
            archiver.until(() -> successes.toFile().length() > before + 5);
            assertThat(archiver.signal("TERM").await().stderr()).contains("held up", "exited 1");
        }
    }

    @Test
    void cloudSqlsOwnAccountsAreNotSaved() {
        one.execute("CREATE OR REPLACE USER cloudsqlreplica, cloudsqlimport, cloudy");

        Lifeboat.succeed("backup", repo, one, "--name", "b", "--users");

        assertThat(Lifeboat.run("restore", "b", repo, two, "--users", "--overwrite", "--dry-run", "--json")
                        .stdout())
                .contains("cloudy")
                .doesNotContain("cloudsql");
    }

    @Test
    void doctorAsksForARetentionOnRds() {
        one.execute(
                "SET sql_log_bin = 0",
                "CREATE TABLE mysql.rds_configuration SELECT 'binlog retention hours' name, CAST(NULL AS CHAR(9)) value");
        assertThat(Lifeboat.run("doctor", one, "--for", "binlog").expectExit(1).stdout())
                .contains("rds_set_configuration");

        one.execute("SET sql_log_bin = 0", "UPDATE mysql.rds_configuration SET value = 72");
        assertThat(Lifeboat.succeed("doctor", one, "--for", "binlog").stdout()).contains("72 hours");
    }
}
