package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A backup of a busy replica records exactly how far it had applied its source's log. */
class ReplicaIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void theSourcesPositionMatchesTheRows(Product product) {
        Database source = Servers.source(product);
        List<String> start = source.rows(product.isMariaDb() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS")
                .get(0);
        String[] options =
                product.isMariaDb() ? new String[0] : new String[] {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};
        AtomicBoolean counting = new AtomicBoolean(true);
        try (DatabaseServer replica = DatabaseServer.start(product, options);
                Workers writer = new Workers("counter", Job.silent())) {
            String change =
                    "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_LOG_FILE = '%s', MASTER_LOG_POS = %s"
                            .formatted(Loopback.HOST, source.port(), start.get(0), start.get(1));
            replica.execute(
                    product.isMariaDb()
                            ? change
                            : change.replace("MASTER TO", "REPLICATION SOURCE TO")
                                    .replace("MASTER", "SOURCE"),
                    "START REPLICA");
            source.execute("CREATE DATABASE counted", "CREATE TABLE counted.t (n INT AUTO_INCREMENT PRIMARY KEY)");
            writer.start(() -> {
                try (Connection connection = source.connect();
                        Statement statement = connection.createStatement()) {
                    while (counting.get()) {
                        statement.execute("INSERT INTO counted.t VALUES ()");
                        Thread.sleep(2);
                    }
                }
            });
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> replica.number("SELECT COUNT(*) FROM counted.t") > 0);

            List<TestBackup> backups = Stream.generate(
                            () -> TestBackup.of(replica, "counted").run())
                    .limit(3)
                    .toList();
            counting.set(false);
            writer.join();

            List<List<String>> events =
                    source.rows("SHOW BINLOG EVENTS IN '%s' FROM %s".formatted(start.get(0), start.get(1)));
            for (TestBackup backup : backups) {
                ReplicaPosition position = backup.result().sources().get(0);
                long commits = events.stream()
                        .filter(event ->
                                event.get(2).equals("Xid") && Long.parseLong(event.get(4)) <= position.position())
                        .count();
                assertThat(position.file()).isEqualTo(start.get(0));
                assertThat(position.port()).isEqualTo(source.port());
                assertThat(position.exact()).isTrue();
                assertThat(backup.table("t").digest().rows()).isEqualTo(commits);
            }
        } finally {
            source.dropSchemas("counted");
        }
    }
}
