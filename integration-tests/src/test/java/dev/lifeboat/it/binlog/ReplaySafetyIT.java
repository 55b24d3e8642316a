package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One source for each vendor, whose tests each have a repository and schemas of their own. */
class ReplaySafetyIT {
    private static final Map<Product, Shop> SHOPS = new EnumMap<>(Product.class);
    private static final Map<Product, DatabaseServer> TARGETS = new EnumMap<>(Product.class);

    private Shop shop;
    private DatabaseServer source;
    private DatabaseServer target;

    @AfterAll
    static void stopServers() {
        SHOPS.values().forEach(Shop::close);
        TARGETS.values().forEach(DatabaseServer::close);
    }

    /** MySQL's target records GTIDs, and MariaDB's has no binary log. Both have limits, and a running scheduler. */
    private void use(Product product) {
        List<String> gtids =
                product.isMariaDb() ? List.of() : List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON");
        shop = SHOPS.computeIfAbsent(
                product,
                unused -> new Shop(product, with(gtids, "--binlog-ignore-db=pitr_scratch", "--event-scheduler=OFF")));
        source = shop.server;
        target = TARGETS.computeIfAbsent(
                product,
                unused ->
                        DatabaseServer.start(product, with(gtids, "--event-scheduler=ON", "--max-allowed-packet=4M")));
        target.dropSchemas("pitr%");
        source.dropSchemas("pitr%");
        source.execute(
                "CREATE DATABASE pitr_shop", "CREATE TABLE pitr_shop.orders (id INT PRIMARY KEY, note LONGBLOB)");
        Scratch.delete(shop.repo.path());
    }

    private static String[] with(List<String> options, String... more) {
        return Stream.concat(options.stream(), Stream.of(more)).toArray(String[]::new);
    }

    private List<String> orders() {
        return target.column("SELECT id FROM pitr_shop.orders ORDER BY id");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void noEventRunsUntilAnInterruptedReplayHasBeenResumed(Product product) {
        use(product);
        String body =
                " ON SCHEDULE EVERY 1 SECOND %s DO INSERT INTO pitr_shop.runs SELECT COUNT(*) FROM pitr_shop.orders";
        source.execute(
                "USE pitr_shop",
                "CREATE TABLE runs (orders INT)",
                "CREATE EVENT stays" + body.formatted(""),
                "CREATE EVENT stops" + body.formatted(""),
                "CREATE EVENT starts" + body.formatted("DISABLE"));
        shop.backup("base");
        source.execute(
                "USE pitr_shop",
                "CREATE EVENT fresh" + body.formatted(""),
                "ALTER EVENT starts RENAME TO started ENABLE",
                "ALTER EVENT STOPS DISABLE",
                "INSERT INTO orders VALUES (1, '')",
                "CREATE DATABASE pitr_late",
                "INSERT INTO orders VALUES (2, '')");
        shop.archive();
        target.execute("CREATE DATABASE pitr_late");

        assertThat(shop.restore("base", target, "--until", "end").expectExit(1).stderr())
                .contains("--resume");
        assertThat(orders()).containsExactly("1");
        assertThat(events("ENABLED")).isEmpty();
        target.execute("DROP DATABASE pitr_late");
        shop.restore("base", target, "--until", "end", "--resume").expectExit(0);

        assertThat(orders()).containsExactly("1", "2");
        assertThat(events("ENABLED")).containsExactly("fresh", "started", "stays");
        await().atMost(Duration.ofMinutes(1)).until(() -> target.number("SELECT COUNT(*) FROM pitr_shop.runs") > 0);
        assertThat(target.column("SELECT orders FROM pitr_shop.runs")).containsOnly("2");
        assertThat(target.column("SHOW DATABASES")).noneMatch(name -> name.startsWith("_lifeboat"));
    }

    @Tag("wide")
    @ParameterizedTest
    @ValueSource(strings = {"--log-bin=binlog", "--skip-log-bin"})
    void aKilledReplayAppliesEachTransactionOnce(String logging) {
        use(Product.MARIADB);
        source.execute("CREATE TABLE pitr_shop.keyless (n INT)");
        shop.backup("base");
        source.execute(IntStream.range(0, 3000)
                .mapToObj("INSERT INTO pitr_shop.keyless VALUES (%d)"::formatted)
                .toArray(String[]::new));
        shop.archive();
        try (DatabaseServer spare = DatabaseServer.start(Product.MARIADB, logging)) {
            try (Running restore = Lifeboat.command(
                            "restore", "base", shop.repo, spare, "--server-bin", shop.product.bin(), "--until", "end")
                    .start()) {
                await().atMost(Duration.ofMinutes(2))
                        .pollInterval(Duration.ofMillis(10))
                        .ignoreExceptions()
                        .until(() -> spare.number("SELECT COUNT(*) FROM pitr_shop.keyless") > 0);
                // The lock holds the replay up until it has been killed.
                try (Connection holder = spare.connect();
                        java.sql.Statement statement = holder.createStatement()) {
                    statement.execute("LOCK TABLES pitr_shop.keyless READ");
                    restore.signal("KILL").await();
                } catch (SQLException e) {
                    throw new IllegalStateException(e);
                }
            }

            shop.restore("base", spare, "--until", "end", "--resume").expectExit(0);

            assertThat(spare.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM pitr_shop.keyless"))
                    .containsExactly(List.of("3000", "3000"));
        }
    }

    @Test
    void loadingTheSchemaAnewEndsAnUnfinishedReplay() {
        use(Product.MARIADB);
        shop.backup("base");
        shop.order(1);
        source.execute("CREATE DATABASE pitr_late");
        shop.archive();
        target.execute("CREATE DATABASE pitr_late");
        shop.restore("base", target, "--until", "end").expectExit(1);
        target.execute("DROP DATABASE pitr_late");

        shop.restore("base", target, "--overwrite").expectExit(0);

        shop.restore("base", target, "--until", "end", "--resume").expectExit(5);
        assertThat(target.column("SHOW DATABASES")).noneMatch(name -> name.startsWith("_lifeboat"));
    }

    @Test
    void eventsOfTheLogStayDisabledIfAsked() {
        use(Product.MARIADB);
        shop.backup("base");
        source.execute("CREATE EVENT pitr_shop.purger ON SCHEDULE EVERY 1 SECOND DO DELETE FROM pitr_shop.orders");
        shop.order(1);
        shop.archive();

        String said = shop.restore("base", target, "--until", "end", "--events", "disable")
                .expectExit(0)
                .stderr();

        assertThat(said).as("empty tables need no larger buffer pool").doesNotContain("innodb_buffer_pool_size");

        assertThat(events("DISABLED")).containsExactly("purger");
        assertThat(orders()).containsExactly("1");
    }

    @Test
    void refusesASchemaThatTheSourceDoesNotLog() {
        use(Product.MARIADB);
        source.execute("CREATE DATABASE pitr_scratch", "CREATE TABLE pitr_scratch.t (id INT PRIMARY KEY)");
        shop.backup("base");
        source.execute("INSERT INTO pitr_scratch.t VALUES (1)");
        shop.order(1);
        shop.archive();

        assertThat(shop.restore("base", target, "--until", "end").expectExit(5).stderr())
                .contains("binlog-ignore-db=pitr_scratch");
        assertThat(target.column("SHOW DATABASES LIKE 'pitr%'")).isEmpty();
        shop.restore("base", target, "--until", "end", "--database", "pitr_shop")
                .expectExit(0);
        assertThat(orders()).containsExactly("1");
    }

    @Test
    void namesAFilterThatDropsWritesByTheirSessionsSchema() {
        use(Product.MARIADB);
        source.execute("CREATE DATABASE pitr_scratch", "SET GLOBAL binlog_format = MIXED");
        try {
            shop.backup("base", "--database", "pitr_shop");
            source.execute("USE pitr_shop", "INSERT INTO orders (id) VALUES (1)");
            source.execute("USE pitr_scratch", "INSERT INTO pitr_shop.orders (id) VALUES (2)");
            shop.archive();
        } finally {
            source.execute("SET GLOBAL binlog_format = ROW");
        }

        assertThat(shop.restore("base", target, "--until", "end").expectExit(3).stderr())
                .contains("binlog-ignore-db=pitr_scratch", "binlog_format=MIXED");
        assertThat(orders()).containsExactly("1");
    }

    @Tag("wide")
    @Test
    void refusesASchemaThatIsNotAmongThoseThatTheSourceLogs() {
        use(Product.MARIADB);
        try (Shop only = new Shop(Product.MARIADB, "--binlog-do-db=pitr_shop")) {
            only.backup("base");
            only.order(2);
            only.archive();

            assertThat(only.restore("base", target, "--until", "end")
                            .expectExit(5)
                            .stderr())
                    .contains("binlog-do-db=pitr_shop", "pitr_other");
            only.restore("base", target, "--until", "end", "--database", "pitr_shop")
                    .expectExit(0);
            assertThat(orders()).containsExactly("1", "2");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void xaTransactionsMaySpanTheBackupAndThePoint(Product product) {
        use(product);
        prepare("early", 1);
        prepare("undone", 2);
        source.execute("FLUSH BINARY LOGS");
        shop.backup("base");
        source.execute("XA COMMIT 'early'", "XA ROLLBACK 'undone'");
        prepare("late", 3);
        shop.order(4);
        shop.archive();
        source.execute("XA COMMIT 'late'");

        Result result = shop.restore("base", target, "--until", "end");

        assertThat(result.expectExit(3).stderr()).contains("X'6c617465'", "rolled back");
        assertThat(orders()).containsExactly("1", "4");
        assertThat(target.rows("XA RECOVER")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void outlastsTheTargetsLimitsAndPassesOverAmazonsHeartbeat(Product product) {
        use(product);
        source.execute("SET sql_log_bin = 0", "CREATE TABLE mysql.rds_heartbeat2 (id INT PRIMARY KEY, value BIGINT)");
        shop.backup("base", "--database", "pitr_shop");
        source.execute(
                product.isMariaDb() ? "DO 0" : "SET binlog_transaction_compression = ON",
                "INSERT INTO pitr_shop.orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) SELECT i, REPEAT(RANDOM_BYTES(1000), 20) FROM n",
                "SET binlog_format = STATEMENT",
                "INSERT INTO mysql.rds_heartbeat2(id, value) values (1,1) ON DUPLICATE KEY UPDATE value = 2",
                "UPDATE pitr_shop.orders SET note = REVERSE(note)",
                product.isMariaDb() ? "CREATE TABLE pitr_shop.slow AS SELECT SLEEP(1.1) AS s" : "DO 0");
        shop.archive();
        String limits = "SET GLOBAL sql_safe_updates = %1$d"
                + (product.isMariaDb() ? ", GLOBAL max_statement_time = %1$d" : "");
        target.execute(limits.formatted(1));
        try {
            shop.restore("base", target, "--until", "end").expectExit(0);
        } finally {
            target.execute(limits.formatted(0));
        }

        assertThat(target.fingerprint("pitr%")).isEqualTo(source.fingerprint("pitr%"));
    }

    @Test
    void findsInThePlanThatTheAccountMayNotSetTags() {
        use(Product.MYSQL);
        shop.backup("base");
        source.execute("SET gtid_next = 'AUTOMATIC:night'", "INSERT INTO pitr_shop.orders VALUES (1, '')");
        shop.archive();
        target.execute(
                "CREATE USER untagged IDENTIFIED BY 'x'",
                "GRANT ALL ON *.* TO untagged",
                "REVOKE TRANSACTION_GTID_TAG ON *.* FROM untagged");

        assertThat(shop.restore("base", target.as("untagged", "x"), "--until", "end")
                        .expectExit(5)
                        .stderr())
                .contains("GRANT TRANSACTION_GTID_TAG");
        assertThat(target.column("SHOW DATABASES LIKE 'pitr%'")).isEmpty();
    }

    private void prepare(String xid, int order) {
        source.execute(
                "XA START '%1$s'; INSERT INTO pitr_shop.orders VALUES (%2$d, ''); XA END '%1$s'; XA PREPARE '%1$s'"
                        .formatted(xid, order));
    }

    private List<String> events(String status) {
        return target.column("SELECT LOWER(EVENT_NAME) FROM information_schema.EVENTS WHERE STATUS = '%s' ORDER BY 1"
                .formatted(status));
    }
}
