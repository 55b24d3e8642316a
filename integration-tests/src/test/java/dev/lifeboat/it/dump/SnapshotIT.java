package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.dump.Consistency;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One moment across all connections, whatever the account may do, and without production queueing behind it. */
class SnapshotIT {
    private static final String READS = "SELECT, SHOW VIEW, TRIGGER, EVENT ON *.*";

    private Database database;

    @AfterEach
    void cleanUp() {
        database.dropSchemas("bank");
        database.execute("DROP USER IF EXISTS managed, reader");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void everyBackupHasTheExactTotalWhileMoneyMoves(Product product) {
        open(product);
        Map<String, Set<Consistency>> expected = Map.of(
                "root",
                        Set.of(
                                product.isMariaDb() ? Consistency.BACKUP_STAGE : Consistency.GLOBAL_LOCK,
                                Consistency.TABLE_LOCKS),
                "managed", Set.of(Consistency.TABLE_LOCKS),
                "reader", Set.of(Consistency.SINGLE_CONNECTION, Consistency.LOCK_FREE));
        TestBackup withoutReload = null;
        try (Bank bank = new Bank(database)) {
            for (int round = 0; round < 2; round++) {
                for (String user : List.of("root", "reader", "managed")) {
                    TestBackup backup = backup(user)
                            .chunkSize(8 * Core.KIB)
                            .beforeRows(bank::awaitTransfers)
                            .run();

                    assertThat(Bank.total(backup)).as(user).isEqualTo(Bank.TOTAL);
                    assertThat(backup.result().consistency()).as(user).isIn(expected.get(user));
                    assertThat(backup.omitted()).isEmpty();
                    withoutReload = backup;
                }
            }
        }
        assertThat(withoutReload.result().binlog()).isNotNull();
        Database target = Servers.target(product);
        try {
            withoutReload.restoreTo(target).expectExit(0);
            assertThat(Bank.total(target)).isEqualTo(Bank.TOTAL);
        } finally {
            target.dropSchemas("bank");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void thePositionIsThatOfTheSnapshot(Product product) {
        open(product);
        for (String user : List.of("root", "managed", "reader")) {
            List<String> status = database.rows(product.isMariaDb() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS")
                    .get(0);
            String gtids = database.value(product.isMariaDb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@gtid_executed");

            TestBackup backup = backup(user)
                    .beforeRows(() -> database.execute("UPDATE bank.savings SET balance = balance + 1 WHERE id = 1"))
                    .run();

            assertThat(backup.result().binlog())
                    .as(user)
                    .isEqualTo(
                            new Manifest.Binlog(status.get(0), Long.parseLong(status.get(1)), gtids.replace("\n", "")));
        }
    }

    @Test
    void aLongQueryIsNeverMetWithAFlush() throws Exception {
        open(Product.MYSQL);
        String flushes = "SHOW GLOBAL STATUS LIKE 'Com_flush'";
        List<List<String>> before = database.rows(flushes);
        try (Background slow = new Background(database, "SELECT SLEEP(600) FROM bank.savings WHERE id = 1")) {
            slow.awaitState("User sleep");

            TestBackup backup = backup("root").run();

            assertThat(backup.result().consistency()).isEqualTo(Consistency.TABLE_LOCKS);
            assertThat(database.rows(flushes)).isEqualTo(before);
            database.execute("SET lock_wait_timeout = 5", "UPDATE bank.savings SET balance = 0 WHERE id = 2");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aLockThatDoesNotComeIsGivenUp(Product product) throws SQLException {
        open(product);
        try (Connection writer = database.connect();
                Statement statement = writer.createStatement()) {
            statement.execute("BEGIN; UPDATE bank.savings SET balance = 0");

            TestBackup backup = backup("managed").lockWait(Duration.ZERO).run();

            assertThat(backup.result().consistency()).isIn(Consistency.LOCK_FREE, Consistency.SINGLE_CONNECTION);
            assertThat(Bank.total(backup)).isEqualTo(Bank.TOTAL);
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, root", "MYSQL, managed", "MARIADB, root"})
    void ddlWaitsForTheBackup(Product product, String user) throws Exception {
        open(product);
        List<Background> ddl = new ArrayList<>();

        TestBackup backup = backup(user)
                .beforeRows(() -> {
                    ddl.add(new Background(database, "RENAME TABLE bank.savings TO bank.renamed"));
                    ddl.get(0).awaitState("Waiting for % lock");
                })
                .run();

        ddl.get(0).awaitEnd();
        assertThat(Bank.total(backup)).isEqualTo(Bank.TOTAL);
        assertThat(database.column("SHOW TABLES FROM bank")).contains("renamed");
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, reader", "MARIADB, root"})
    void theBackupGivesWayWhenClientsQueueBehindDdlAndThenStartsAgain(Product product, String user) {
        open(product);
        AtomicBoolean first = new AtomicBoolean(true);
        TestBackup backup = backup(user)
                .beforeRows(() -> {
                    if (first.getAndSet(false)) {
                        queueBehind("ALTER TABLE bank.savings ADD COLUMN note INT");
                    }
                })
                .run();

        assertThat(backup.warnings())
                .anyMatch(warning -> warning.contains("gave way") && warning.contains("starts again"));
        assertThat(backup.lines("savings")).contains("1\t5\t\t\\N");
    }

    @Test
    @Tag("wide")
    void itGivesWayOnlySoOften() {
        open(Product.MARIADB);
        AtomicInteger attempts = new AtomicInteger();
        TestBackup.Builder backup = backup("root")
                .beforeRows(() -> queueBehind(
                        "ALTER TABLE bank.savings ADD COLUMN note%d INT".formatted(attempts.incrementAndGet())));

        assertThatThrownBy(backup::run)
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("gave way", "last of 3 attempts");
        assertThat(attempts).hasValue(3);
        assertThat(backup.repo().path().resolve(TestBackup.NAME + ".manifest.json"))
                .doesNotExist();
    }

    private void queueBehind(String ddl) {
        new Background(database, ddl).awaitState("Waiting for table metadata lock");
        // This client is stuck until the backup, which is held up right here, has let go.
        database.execute("SET lock_wait_timeout = 60", "UPDATE bank.savings SET balance = 5 WHERE id = 1");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aSmallTableWithoutTransactionsIsOfTheSameMomentAndOthersAreNamed(Product product) {
        open(product);
        database.execute(
                "CREATE TABLE bank.small (n INT, twice INT AS (2 * n) STORED) ENGINE = MyISAM",
                "INSERT INTO bank.small (n) VALUES (1)");
        Runnable write = () -> database.execute("UPDATE bank.small SET n = n + 1");

        TestBackup paused = backup("root").beforeRows(write).run();
        TestBackup unpaused = backup("reader").beforeRows(write).run();

        assertThat(paused.lines("small")).containsExactly("1");
        assertThat(paused.omitted()).isEmpty();
        assertThat(unpaused.lines("small")).containsExactly("3");
        assertThat(unpaused.omitted()).containsExactly("table bank.small");
        assertThat(paused.table("small").computed()).isNotNull();
        assertThat(unpaused.table("small").computed()).isNull();
    }

    @Test
    void aSlowReadOfATableWithoutTransactionsGoesOnUntilAWriterWaits() throws Exception {
        open(Product.MYSQL);
        database.execute("CREATE TABLE bank.small (n INT) ENGINE = MEMORY", "INSERT INTO bank.small VALUES (1)");
        AtomicBoolean first = new AtomicBoolean(true);
        AtomicReference<Runnable> meanwhile =
                new AtomicReference<>(() -> Job.silent().sleep(Duration.ofMillis(800)));
        try (StatementProxy slow = new StatementProxy(database, query -> {
            if (query.sql().endsWith("FROM `bank`.`small`") && first.getAndSet(false)) {
                meanwhile.get().run();
            }
        })) {
            Command backup = Lifeboat.command("backup", Repo.folder(), slow, "--table", "bank.small");
            backup.succeed();
            assertThat(first.getAndSet(true)).isFalse();

            // Long before the pause would end by itself.
            meanwhile.set(() ->
                    database.execute("SET lock_wait_timeout = 3", "UPDATE bank.savings SET balance = 1 WHERE id = 1"));
            assertThat(backup.run().expectExit(3).stderr()).contains("outside the snapshot");
            assertThat(database.number("SELECT balance FROM bank.savings WHERE id = 1"))
                    .isOne();
        }
    }

    @Test
    void losingEveryConnectionThatHoldsTheSnapshotFailsTheBackup() {
        open(Product.MYSQL);
        TestBackup.Builder backup = backup("managed")
                .beforeRows(() -> database.column("SELECT trx_mysql_thread_id FROM information_schema.INNODB_TRX")
                        .forEach(id -> database.execute("KILL " + id)));

        assertThatThrownBy(backup::run)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.UNREACHABLE));
        assertThat(backup.repo().path().resolve(TestBackup.NAME + ".manifest.json"))
                .doesNotExist();
    }

    @Test
    void maxDurationEndsTheBackupAndReleasesTheServer() {
        open(Product.MYSQL);
        database.execute("UPDATE bank.savings SET pad = MD5(id)", "UPDATE bank.current_account SET pad = MD5(id)");
        Repo repo = Repo.folder();

        Result result = Lifeboat.run(
                "backup",
                repo,
                database,
                "--name",
                "slow",
                "--database",
                "bank",
                "--chunk-size",
                "1K",
                "--parallel",
                1,
                "--limit-rate",
                "2K",
                "--max-duration",
                "1s");

        assertThat(result.expectExit(1).stderr()).contains("--max-duration");
        assertThat(repo.path().resolve("slow.manifest.json")).doesNotExist();
        database.execute("SET lock_wait_timeout = 30", "DROP TABLE bank.savings");
    }

    private void open(Product product) {
        database = Servers.source(product);
        Bank.create(database);
        // What RDS, Aurora and Cloud SQL allow, and then the least that can read everything.
        TestBackup.createAccount(database, "managed", READS, "LOCK TABLES, PROCESS, REPLICATION CLIENT ON *.*");
        TestBackup.createAccount(database, "reader", READS, "REPLICATION CLIENT ON *.*");
    }

    private TestBackup.Builder backup(String user) {
        TestBackup.Builder backup = TestBackup.of(database, "bank");
        return user.equals("root") ? backup : backup.as(user);
    }

    /** A statement on a connection and a thread of its own. */
    private static final class Background implements AutoCloseable {
        private final Database database;
        private final String rowOfIt;
        private final CompletableFuture<Void> end;

        Background(Database database, String sql) {
            this.database = database;
            this.rowOfIt = "FROM information_schema.PROCESSLIST WHERE INFO = '" + sql + "'";
            this.end = CompletableFuture.runAsync(() -> database.execute(sql), task -> new Thread(task).start());
        }

        void awaitState(String pattern) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            database.number("SELECT COUNT(*) " + rowOfIt + " AND STATE LIKE '" + pattern + "'") > 0);
        }

        void awaitEnd() throws Exception {
            end.get(1, TimeUnit.MINUTES);
        }

        @Override
        public void close() {
            database.column("SELECT ID " + rowOfIt).forEach(id -> database.execute("KILL " + id));
        }
    }
}
