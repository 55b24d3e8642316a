package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** A restore beside real replication. */
class ReplicationIT {
    private static final String[] GTIDS = {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};

    @Test
    void aReplicaFollowsALoggedRestoreAndABackupSeedsAnother() {
        Store store = Store.of(Product.MYSQL);
        try (DatabaseServer primary = DatabaseServer.start(Product.MYSQL, GTIDS);
                DatabaseServer replica = DatabaseServer.start(Product.MYSQL, GTIDS)) {
            follow(replica, primary);
            // Smaller than a chunk, and with nothing committed unless it is asked for.
            primary.execute(
                    "SET GLOBAL binlog_cache_size = 4096, GLOBAL max_binlog_cache_size = 16384, GLOBAL autocommit = 0");
            RestorePlan plan = store.restore(primary, Store.options()).plan();
            primary.execute("SET GLOBAL autocommit = 1");

            assertThat(plan.binlog()).isTrue();
            assertThat(plan.notes()).anyMatch(note -> note.contains("the server has replicas"));
            catchUp(replica, primary);
            assertThat(primary.fingerprint("store")).isEqualTo(store.fingerprint());
            assertThat(replica.fingerprint("store").stream().filter(line -> !line.startsWith("event")))
                    .containsExactlyElementsOf(store.fingerprint().stream()
                            .filter(line -> !line.startsWith("event"))
                            .toList());
            assertThat(Store.journals(replica)).isEmpty();

            Store seed = new Store(Repo.folder(), List.of());
            Lifeboat.run("backup", seed.repo(), primary, "--name", "b", "--exclude", "store.legacy")
                    .expectExit(0);
            primary.execute("INSERT INTO store.digit VALUES (10)");
            replica.execute("STOP REPLICA", "RESET REPLICA ALL", "DROP DATABASE store");
            assertThat(seed.plan(replica, Store.options().setGtidPurged(true))
                            .refusal()
                            .orElseThrow()
                            .remedy())
                    .contains("RESET BINARY LOGS");
            replica.execute("RESET BINARY LOGS AND GTIDS");
            seed.restore(replica, Store.options().setGtidPurged(true).events(RestoreOptions.Events.DISABLE));
            follow(replica, primary);
            catchUp(replica, primary);
            assertThat(replica.number("SELECT COUNT(*) FROM store.digit")).isEqualTo(11);
            assertThat(replica.column("SELECT STATUS FROM information_schema.EVENTS"))
                    .containsExactly("DISABLED");
        }
    }

    private static void follow(Database replica, Database primary) {
        replica.execute(
                "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1"
                        .formatted(Loopback.HOST, primary.port()),
                "START REPLICA");
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> primary.number(
                                "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE COMMAND LIKE 'Binlog Dump%'")
                        > 0);
    }

    private static void catchUp(Database replica, Database primary) {
        assertThat(replica.number("SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 60)"
                        .formatted(primary.value("SELECT @@gtid_executed"))))
                .as(() -> replica.rows("SHOW REPLICA STATUS").toString())
                .isZero();
    }
}
