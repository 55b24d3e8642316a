package dev.lifeboat.it.binlog;

import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Check;
import dev.lifeboat.core.operations.Copy;
import dev.lifeboat.core.operations.ListBackups;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Servers that replicate a table of orders from one another, with a repository for all of them. */
final class Replicas implements AutoCloseable {
    final Product product;
    final DatabaseServer first;
    final DatabaseServer second;
    Repo repo = Repo.folder();

    private int orders;

    Replicas(Product product, List<String> firstOptions, List<String> secondOptions) {
        this.product = product;
        this.first = DatabaseServer.start(product, firstOptions.toArray(String[]::new));
        this.second = DatabaseServer.start(product, secondOptions.toArray(String[]::new));
    }

    /** Empty logs and a new repository. The second server follows the first, which has three orders. */
    void reset() {
        for (DatabaseServer server : List.of(second, first)) {
            promote(server);
            server.dropSchemas("pitr%");
            if (server.number("SELECT @@log_bin") == 1) {
                server.execute(product.isMariaDb() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
            }
            server.execute(product.isMariaDb() ? "SET GLOBAL gtid_slave_pos = ''" : "DO 0");
        }
        repo = Repo.folder();
        orders = 0;
        first.execute("CREATE DATABASE pitr_shop", "CREATE TABLE pitr_shop.orders (id INT PRIMARY KEY)");
        follow(second, first);
        order(first, 3);
        awaitOrders(second);
    }

    void follow(Database replica, Database source) {
        replica.execute(
                product.isMariaDb()
                        ? "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_USE_GTID = slave_pos"
                                .formatted(Loopback.HOST, source.port())
                        : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'root', GET_SOURCE_PUBLIC_KEY = 1, SOURCE_AUTO_POSITION = %d"
                                .formatted(Loopback.HOST, source.port(), source.number("SELECT @@gtid_mode = 'ON'")),
                "START REPLICA");
    }

    void promote(Database replica) {
        replica.execute("STOP REPLICA", "RESET REPLICA ALL");
    }

    /** Each in a transaction of its own, numbered on from the last. */
    void order(Database server, int count) {
        server.execute(IntStream.range(0, count)
                .mapToObj(i -> "INSERT INTO pitr_shop.orders VALUES (%d)".formatted(++orders))
                .toArray(String[]::new));
    }

    void awaitOrders(Database replica) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> replica.number("SELECT MAX(id) FROM pitr_shop.orders") == orders);
    }

    /** Leaves only a new, empty file. */
    void purge(Database server) {
        server.execute("FLUSH BINARY LOGS");
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            List<String> files = server.column("SHOW BINARY LOGS");
            server.execute("PURGE BINARY LOGS TO '%s'".formatted(files.get(files.size() - 1)));
            return server.column("SHOW BINARY LOGS").size() == 1;
        });
    }

    void backup(Database server) {
        Core.backUp(Core.root(server), settings(), "base", "shop", Job.silent());
    }

    void archive(Database... servers) {
        for (Database server : servers) {
            Core.archiveBinlogs(Core.root(server), settings(), Job.silent());
        }
    }

    /** Leaves what release 1.0.0 would have written. */
    void dropIndex() {
        Scratch.delete(repo.path().resolve("_binlog_index"));
    }

    /** Up to when {@code list} says that the backup can be recovered. */
    Instant listedReach() {
        return ListBackups.run(new ListBackups.Options(settings(), Optional.empty()), Job.silent())
                .get(0)
                .recoverableUntil();
    }

    /** What {@code check} objects to or names; empty if it is content. */
    String checked() {
        Job job = Job.silent();
        Check.Result result = Check.run(new Check.Options(settings(), null, null, null, Duration.ofHours(1)), job);
        return result.verdict().map(Failure::problem).orElse("")
                + job.omissions().stream().map(Object::toString).collect(Collectors.joining());
    }

    /** Copies the backup, prunes the copy, and goes on with that. */
    void moveToAPrunedCopy() {
        RepositorySettings from = settings();
        repo = Repo.folder();
        Copy.run(new Copy.Options(from, settings(), "base", null, true), Job.silent());
        Prune.run(new Prune.Options(settings(), new Retention(1, 0, 0, 0, 0), null, null, false), Job.silent());
    }

    private RepositorySettings settings() {
        return Core.settings(repo);
    }

    @Override
    public void close() {
        first.close();
        second.close();
    }
}
