package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a restore does about tables that exist, and about a backup that is damaged. */
class ReplacingIT {
    private final List<Database> used = new ArrayList<>();

    @AfterEach
    void cleanUp() {
        used.forEach(server -> List.of("store%", "\\_lifeboat%").forEach(server::dropSchemas));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void replacesOnlyWhenAskedAndOnlyWithWholeTables(Product product) throws IOException {
        Store store = Store.of(product);
        Database target = target(product);
        RestoreReport first = store.restore(target, Store.options().verify(true));
        assertThat(target.fingerprint("store")).isEqualTo(store.fingerprint());
        assertThat(first.verifiedTables()).isEqualTo(6);
        assertThat(
                        target.column(
                                "SELECT id FROM store.orders WHERE MATCH (title) AGAINST ('lifeboat') OR MATCH (body) AGAINST ('harbour') ORDER BY id"))
                .containsExactly("7", "8");

        target.execute(
                "DELETE FROM store.orders WHERE id > 100",
                "CREATE DATABASE store_other",
                "CREATE TABLE store_other.notes (customer INT, FOREIGN KEY (customer) REFERENCES store.customers (id))");
        List<String> live = target.fingerprint("store%");
        assertThat(store.command(target).run().expectExit(5).stderr()).contains("store.orders", "--overwrite");

        Store damaged = store.copy();
        Path chunk = damaged.chunks("keyless").get(2);
        byte[] bytes = Files.readAllBytes(chunk);
        bytes[bytes.length / 2] ^= 1;
        Files.write(chunk, bytes);
        String object = damaged.repo().path().relativize(chunk).toString();
        assertThat(damaged.command(target, "--overwrite").run().expectExit(4).stderr())
                .contains(object, "store.keyless");
        assertThatThrownBy(() -> damaged.restore(target, Store.options().existing(RestoreOptions.Existing.DROP_FIRST)))
                .hasMessageContaining(object);
        assertThat(target.fingerprint("store%")).isEqualTo(live);
        assertThat(Store.journals(target)).isEmpty();

        List<String> neighbour = target.fingerprint("store\\_other");
        store.restore(target, Store.options().existing(RestoreOptions.Existing.OVERWRITE));
        assertThat(target.fingerprint("store")).isEqualTo(store.fingerprint());
        assertThat(target.fingerprint("store\\_other")).isEqualTo(neighbour);
        target.execute("INSERT INTO store_other.notes VALUES (1)");
        assertThatThrownBy(() -> target.execute("INSERT INTO store_other.notes VALUES (77)"))
                .hasMessageContaining("foreign key");

        target.execute("DELETE FROM store.keyless");
        store.restore(target, Store.options().existing(RestoreOptions.Existing.DROP_FIRST));
        assertThat(target.fingerprint("store")).isEqualTo(store.fingerprint());
        assertThat(Store.journals(target)).isEmpty();
    }

    @Test
    void findsMissingObjectsBeforeChangingAnythingAndReadsOnlyWhatIsSelected() throws IOException {
        Store store = Store.of(Product.MARIADB).copy();
        Database target = target(Product.MARIADB);
        Path chunk = store.chunks("orders").get(1);
        Files.delete(chunk);

        assertThat(store.command(target).run().expectExit(4).stderr())
                .contains(chunk.getParent().getFileName() + "/" + chunk.getFileName());
        assertThat(target.column("SHOW DATABASES LIKE 'store'")).isEmpty();

        store.restore(Core.root(target), Core.tables("store.keyless"), Store.options(), Job.silent());
        assertThat(target.column("SHOW TABLES FROM store")).containsExactly("keyless");
        assertThat(target.number("SELECT COUNT(*) FROM store.keyless")).isEqualTo(Store.ROWS);

        try (Stream<Path> pieces = Files.list(store.repo().path().resolve("b/contents"))) {
            Path piece = pieces.sorted().findFirst().orElseThrow();
            Files.delete(piece);
            assertThatThrownBy(() -> store.plan(target, Store.options()))
                    .hasMessageContaining("contents/" + piece.getFileName());
        }
    }

    @Test
    void aDryRunShowsThePlanAndChangesNothing() throws SQLException {
        Store store = Store.of(Product.MYSQL);
        Database target = target(Product.MYSQL);
        target.execute("CREATE DATABASE store", "CREATE TABLE store.audit (mine INT)");
        List<String> before = target.fingerprint("store");

        try (Connection client = target.connect()) {
            client.setCatalog("store");
            String plan = store.command(target, "--dry-run", "--overwrite", "--tuning", "max")
                    .succeed()
                    .stdout();
            assertThat(plan)
                    .startsWith("Target:")
                    .containsPattern("replace +table +store.audit")
                    .containsPattern("create +table +store.orders +12,000")
                    .contains("local_infile OFF -> ON", "store is in use by 1 other client", "redo log stays on")
                    .doesNotContain("innodb_flush_log", "sql_log_bin", "innodb_buffer_pool_size");
        }
        assertThat(target.fingerprint("store")).isEqualTo(before);
        assertThat(Store.journals(target)).isEmpty();
    }

    @Test
    void verifyNoticesRowsThatChangedOnTheWay() {
        Store store = Store.of(Product.MARIADB);
        Database target = target(Product.MARIADB);
        Job meddling = new Job(
                event -> {
                    if (event instanceof Event.Phase phase && phase.title().equals("Verifying")) {
                        target.execute("UPDATE store.keyless SET line = 'changed' LIMIT 1");
                    }
                },
                Clock.systemUTC());

        assertThatThrownBy(() -> store.restore(
                        Core.root(target), Core.everything(), Store.options().verify(true), meddling))
                .hasMessageContaining("store.keyless has 12,000 rows with digest");
    }

    @Test
    void runningOutOfRoomLeavesTheOldTablesAndTheSwapWaitsForATransaction() throws SQLException {
        Store store = Store.take(Servers.mariadb(), """
                CREATE DATABASE store_x; USE store_x;
                CREATE TABLE t (n INT); INSERT INTO t VALUES (1);
                CREATE TABLE big (n INT PRIMARY KEY) ENGINE = MEMORY; INSERT INTO big SELECT seq FROM seq_1_to_5000;
                """, "store_x");
        Database target = target(Product.MARIADB);
        target.execute(
                "CREATE DATABASE store_x", "CREATE TABLE store_x.t (old INT)", "CREATE VIEW store_x.big AS SELECT 1");
        List<String> old = target.fingerprint("store%");
        RestoreOptions.Builder overwrite = Store.options().existing(RestoreOptions.Existing.OVERWRITE);

        target.execute("SET GLOBAL max_heap_table_size = 16384");
        try {
            assertThatThrownBy(() -> store.restore(target, overwrite)).hasMessageContaining("is full");
        } finally {
            target.execute("SET GLOBAL max_heap_table_size = DEFAULT");
        }
        assertThat(target.fingerprint("store%")).isEqualTo(old);

        try (Connection client = target.connect();
                Statement statement = client.createStatement();
                ResultSet id = statement.executeQuery("SELECT CONNECTION_ID()")) {
            id.next();
            String kill = "KILL " + id.getLong(1);
            statement.execute("BEGIN; SELECT * FROM store_x.t");
            List<String> retries = new CopyOnWriteArrayList<>();
            Job job = new Job(
                    event -> {
                        if (event instanceof Event.Retry retry && retries.isEmpty()) {
                            retries.add(retry.action());
                            target.execute(kill);
                        }
                    },
                    Clock.systemUTC());
            store.restore(Core.root(target), Core.everything(), overwrite, job);
            assertThat(retries).containsExactly("swap the new tables in");
        }
        assertThat(target.fingerprint("store%")).isEqualTo(store.fingerprint());
    }

    @Test
    void replacesMariaDbsOwnKindsOfObject() {
        Store store = Store.take(Servers.mariadb(), """
                CREATE DATABASE store_x; USE store_x;
                CREATE SEQUENCE ticket NOCACHE;
                CREATE TABLE t (id BIGINT PRIMARY KEY DEFAULT NEXTVAL(ticket), n INT) WITH SYSTEM VERSIONING;
                INSERT INTO t (n) VALUES (1); UPDATE t SET n = 2;
                SET sql_mode = ORACLE;
                DELIMITER //
                CREATE PACKAGE p AS FUNCTION f RETURN INT; END//
                CREATE PACKAGE BODY p AS FUNCTION f RETURN INT AS BEGIN RETURN 1; END; END//
                """, "store_x");
        Database target = target(Product.MARIADB);
        store.restore(target, Store.options());
        target.execute("INSERT INTO store_x.t (n) VALUES (3)");

        Job job = Job.silent();
        store.restore(
                Core.root(target), Core.everything(), Store.options().existing(RestoreOptions.Existing.OVERWRITE), job);
        assertThat(job.omissions()).isEmpty();
        assertThat(target.fingerprint("store%")).isEqualTo(store.fingerprint());
    }

    private Database target(Product product) {
        used.add(Servers.target(product));
        return Servers.target(product);
    }
}
