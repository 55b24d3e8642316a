package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import dev.lifeboat.core.binlog.archive.Archiver;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.recovery.RunningServer;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArchiveIT {
    static void assertFails(Failure.Kind kind, String words, ThrowingCallable action) {
        assertThatThrownBy(action).isInstanceOfSatisfying(Failure.class, failure -> {
            assertThat(failure.problem()).contains(words);
            assertThat(failure.kind()).isEqualTo(kind);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void resumesAndRefusesWhatItCannotReach(Product product) throws IOException {
        try (Shop shop = Shop.withGtids(product)) {
            DatabaseServer server = shop.server;
            server.execute(
                    "CREATE DATABASE pitr_child",
                    "CREATE TABLE pitr_child.items (id INT, FOREIGN KEY (id) REFERENCES pitr_shop.orders (id))",
                    "CREATE USER pitr_reader");
            String early = shop.gtidOf("INSERT INTO pitr_other.log VALUES (1)");
            shop.backup("first");
            assertFails(Failure.Kind.REFUSED, "does not have", () -> shop.summary("first", "end"));

            shop.archive();
            server.execute(
                    "INSERT INTO pitr_shop.orders SELECT 2, REPEAT('x', 700000)",
                    "INSERT INTO pitr_other.log VALUES (2)");
            shop.archive();
            shop.archive();
            server.execute("FLUSH BINARY LOGS");
            String both =
                    shop.gtidOf("BEGIN; DELETE FROM pitr_other.log; DELETE FROM pitr_shop.orders WHERE id = 1; COMMIT");
            shop.archive();

            // The vendor's file comes back with nothing but zstd.
            History history = shop.archived().histories().get(0);
            Path firstFile = shop.repo.path().resolve("_binlogs/" + history.id() + "/000001");
            assertThat(Command.shell("cat \"$1\"/* | zstd -d")
                            .with(firstFile)
                            .succeed()
                            .stdoutBytes())
                    .isEqualTo(Files.readAllBytes(server.datadir().resolve("binlog.000001")));

            assertThat(shop.summary("first", "end").transactions()).isEqualTo(3);
            assertThat(shop.summary("first", both, "pitr_shop"))
                    .extracting("transactions", "skipped")
                    .containsExactly(1L, 1L);
            assertFails(Failure.Kind.REFUSED, "involves both", () -> shop.summary("first", "end", "pitr_shop"));
            assertFails(Failure.Kind.REFUSED, "foreign key", () -> shop.summary("first", both, "pitr_child"));
            assertFails(Failure.Kind.REFUSED, "already past", () -> shop.summary("first", early));
            assertFails(Failure.Kind.REFUSED, "already past", () -> shop.summary("first", "2020-01-01T00:00:00Z"));
            assertFails(Failure.Kind.REFUSED, "do not reach", () -> shop.summary("first", "2037-01-01T00:00:00Z"));
            assertFails(Failure.Kind.REFUSED, "do not reach", () -> shop.summary("first", both + "00"));
            assertFails(
                    Failure.Kind.REFUSED,
                    "other names",
                    () -> shop.plan("first", "end", Core.everything(), Job.silent(), logs -> {}, "pitr_shop=copy"));
            assertFails(
                    Failure.Kind.REFUSED,
                    "some of a schema's tables",
                    () -> shop.plan("first", "end", Core.tables("pitr_shop.orders"), Job.silent(), logs -> {}));
            shop.plan("first", "end", Core.everything(), Job.silent(), logs -> {
                assertFails(
                        Failure.Kind.REFUSED,
                        "already executed",
                        () -> new RunningServer(Core.root(server), Job.silent()).check(logs));
                ServerSettings reader = Core.account(server, "pitr_reader", "");
                assertFails(
                        Failure.Kind.REFUSED,
                        "may not replay",
                        () -> new RunningServer(reader, Job.silent()).check(logs));
                Database otherVendor = Servers.target(product.isMariaDb() ? Product.MYSQL : Product.MARIADB);
                assertFails(
                        Failure.Kind.REFUSED,
                        "cannot be replayed on",
                        () -> new RunningServer(Core.root(otherVendor), Job.silent()).check(logs));
            });

            Path segment = shop.repo.path().resolve(history.segments().get(1).key());
            byte[] good = Files.readAllBytes(segment);
            Files.write(segment, Arrays.copyOf(good, good.length - 1));
            assertFails(Failure.Kind.DAMAGED, segment.getFileName().toString(), () -> shop.summary("first", "end"));
            Files.delete(segment);
            assertFails(Failure.Kind.REFUSED, "gap", () -> shop.summary("first", both));
            Files.write(segment, good);

            Path last = shop.repo
                    .path()
                    .resolve(Iterables.getLast(history.segments()).key());
            good = Files.readAllBytes(last);
            Files.delete(last);
            assertFails(Failure.Kind.REFUSED, "was archived, and is missing", () -> shop.summary("first", "end"));
            assertThat(Lifeboat.run("check", shop.repo, "--max-binlog-age", "1h")
                            .expectExit(4)
                            .stderr())
                    .contains("was archived, and is missing");
            Files.write(last, good);

            server.kill();
            server.startAgain();
            shop.order(3);
            assertThat(shop.archive().omissions()).isEmpty();
            assertThat(shop.summary("first", "end").transactions()).isEqualTo(4);

            shop.order(4);
            server.execute("FLUSH BINARY LOGS");
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                server.execute(
                        "PURGE BINARY LOGS TO 'binlog.000004'"); // MariaDB lets go of a file only after a checkpoint.
                return server.column("SHOW BINARY LOGS").size() == 1;
            });
            String afterGap = shop.gtidOf("INSERT INTO pitr_other.log VALUES (5)");
            assertThat(shop.archive().omissions()).hasSize(1);
            assertFails(Failure.Kind.REFUSED, "gap", () -> shop.summary("first", afterGap));
            assertThat(shop.summary("first", both).transactions()).isEqualTo(2);

            shop.backup("second");
            shop.archive();
            for (int generation = 2; generation <= 3; generation++) {
                server.execute(product.isMariaDb() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
                shop.order(10 + generation); // The second time, the log is just as long as it was.
                assertThat(shop.archive().omissions())
                        .singleElement()
                        .asString()
                        .contains("was reset");
                assertThat(shop.archived().histories()).hasSize(generation);
            }
            assertThat(shop.summary("first", both).transactions()).isEqualTo(2);
            Job toTheEnd = Job.silent();
            shop.plan("second", "end", Core.everything(), toTheEnd, logs -> {});
            assertThat(toTheEnd.omissions()).singleElement().asString().contains("was reset");
        }
    }

    @Test
    void checkSeesAtOnceWhatALongArchiveHasLostSinceTheNewestBackup() throws IOException {
        try (Shop shop = new Shop(Product.MARIADB)) {
            for (int id = 2; id <= 6; id++) {
                shop.order(id);
                shop.archive();
                if (id == 4) {
                    Core.backUp(shop.server, shop.repo, "old", Clock.systemUTC());
                }
            }
            shop.server.execute(Collections.nCopies(70, "FLUSH BINARY LOGS").toArray(String[]::new));
            shop.archive();
            List<Path> segments = shop.archived().histories().get(0).segments().stream()
                    .map(segment -> shop.repo.path().resolve(segment.key()))
                    .toList();
            Command check = Lifeboat.command("check", shop.repo, "--max-binlog-age", "1h");

            // The backup has its order already.
            Files.delete(segments.get(1));
            check.succeed();
            try (Repository repository = Core.open(shop.repo)) {
                assertThat(BinlogArchive.read(repository)
                                .route(repository.resolve("old", null))
                                .legs())
                        .as("the log is read once")
                        .hasSize(1);
            }
            Database target = Servers.target(Product.MARIADB);
            try {
                shop.restore("old", target, "--until", "end").expectExit(0);
                assertThat(target.fingerprint("pitr_shop")).isEqualTo(shop.server.fingerprint("pitr_shop"));
            } finally {
                target.dropSchemas("pitr%");
            }

            byte[] needed = Files.readAllBytes(segments.get(4));
            Files.delete(segments.get(4));
            assertThat(check.run().expectExit(4).stderr()).contains("do not lead from old");
            Files.write(segments.get(4), needed);

            Core.backUp(shop.server, shop.repo, "new", Clock.systemUTC());
            shop.archive();
            assertThat(Lifeboat.succeed("list", shop.repo).stdout().lines().filter(line -> line.contains(", as of ")))
                    .singleElement()
                    .asString()
                    .startsWith("old");
        }
    }

    /** The lock goes by the repository's address, so a second address lets two run, as a server without GET_LOCK does. */
    @Test
    void twoArchiversAtOnceLoseAndRepeatNothing() throws IOException {
        try (Shop shop = new Shop(Product.MARIADB)) {
            Core.backUp(shop.server, shop.repo, "base", Clock.systemUTC());
            Path alias = Files.createSymbolicLink(Scratch.folder().resolve("alias"), shop.repo.path());
            Job job = Job.silent();
            try (Server server = Server.connect(Core.root(shop.server), job);
                    Repository first = Repository.open(shop.settings, job);
                    Repository second = Repository.open(RepositorySettings.of(alias.toString()), job)) {
                List<Archiver> both = Stream.of(first, second)
                        .map(repository -> new Archiver(server, repository, Duration.ZERO, job))
                        .toList();
                for (int id = 2; id <= 9; id++) {
                    shop.order(id);
                    shop.server.execute(id == 5 ? "FLUSH BINARY LOGS" : "DO 0");
                    both.get(id % 2).ship(true);
                }
            }

            assertThat(job.omissions()).isEmpty();
            assertThat(shop.summary("base", "end").transactions()).isEqualTo(8);
            Lifeboat.succeed("check", shop.repo, "--max-binlog-age", "1h");
        }
    }

    @Test
    void followsThroughARestartAndKeepsASecondFollowerOut() {
        try (Shop shop = new Shop(Product.MARIADB);
                Running follower = Lifeboat.command(
                                "binlog", "archive", shop.repo, shop.server, "--follow", "--interval", "200ms")
                        .start()) {
            follower.until(() -> !shop.archived().histories().isEmpty());
            assertThat(Lifeboat.run("binlog", "archive", shop.repo, shop.server, "--follow")
                            .expectExit(5)
                            .stderr())
                    .contains("Another run", "stop that one");

            shop.backup("base");
            shop.server.stop();
            follower.until(() -> follower.stderr().contains("held up"));
            shop.server.startAgain();
            shop.order(2);
            Instant committed = Instant.now();
            follower.until(() -> shop.archived().current().get(0).archivedAt().isAfter(committed));
            assertThat(shop.summary("base", "end").transactions()).isEqualTo(1);

            follower.signal("TERM").await().expectExit(143);
            assertThat(shop.archive().omissions()).isEmpty();

            shop.server.execute("CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d"
                    .formatted(Loopback.HOST, shop.server.port()));
            assertFails(Failure.Kind.REFUSED, "leaves replicated changes out", shop::archive);

            shop.server.execute("RESET SLAVE ALL");
            shop.backup("sealed", "--recipient", Identity.generate().recipient());
            assertFails(Failure.Kind.REFUSED, "in the clear", shop::archive);
        }
    }

    @Test
    void aSingleRunWaitsForTheArchiverThatIsAtWork() throws Exception {
        Job job = Job.silent();
        try (Shop shop = new Shop(Product.MARIADB);
                Repository repository = Repository.open(shop.settings, job);
                Server second = Server.connect(Core.root(shop.server), job)) {
            Function<Duration, Archiver.Shipped> single = patience -> {
                try (Server server = Server.connect(Core.root(shop.server), job)) {
                    return Archiver.catchUp(server, repository, patience, job);
                }
            };
            Archiver follower = new Archiver(second, repository, Duration.ofMinutes(1), job);
            long idle = follower.ship(true).position();
            assertThat(single.apply(Duration.ZERO).position()).isEqualTo(idle);

            shop.order(2);
            assertFails(Failure.Kind.REFUSED, "has not caught up", () -> single.apply(Duration.ZERO));

            CompletableFuture<Archiver.Shipped> waiting = awaitingAnother(shop, repository);
            long grown = follower.ship(false).position();
            assertThat(waiting.get()).extracting("position", "segments").containsExactly(grown, 0);

            shop.order(3);
            waiting = awaitingAnother(shop, repository);
            second.close();
            assertThat(waiting.get().position())
                    .as("it takes over from one that ends")
                    .isGreaterThan(grown);
        }
    }

    /** Returns once the run has said that it waits. */
    private static CompletableFuture<Archiver.Shipped> awaitingAnother(Shop shop, Repository repository) {
        List<Event> events = new CopyOnWriteArrayList<>();
        Job job = new Job(events::add, Clock.systemUTC());
        CompletableFuture<Archiver.Shipped> run = CompletableFuture.supplyAsync(() -> {
            try (Server server = Server.connect(Core.root(shop.server), job)) {
                return Archiver.catchUp(server, repository, Duration.ofMinutes(1), job);
            }
        });
        await().atMost(Duration.ofMinutes(1)).until(() -> events.toString().contains("Waiting"));
        return run;
    }

    @Test
    void outlastsASlowSyncAndAChangeOfGtidModeAndLeavesNothingWhileIdle() throws Exception {
        try (Shop shop = new Shop(Product.MYSQL)) {
            DatabaseServer server = shop.server;
            server.execute("SET GLOBAL enforce_gtid_consistency = ON");
            for (String mode : List.of("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON")) {
                server.execute("SET GLOBAL gtid_mode = " + mode);
            }
            shop.backup("base");
            assertThat(shop.archive().omissions()).singleElement().asString().contains("binlog.000001", "gtid_mode");

            server.execute("SET GLOBAL binlog_group_commit_sync_delay = 1000000");
            List<List<String>> before = server.rows("SHOW BINARY LOGS");
            CompletableFuture<Void> commits =
                    CompletableFuture.runAsync(() -> IntStream.rangeClosed(2, 4).forEach(shop::order));
            await().pollInterval(Duration.ofMillis(10))
                    .until(() -> !server.rows("SHOW BINARY LOGS").equals(before));
            while (!commits.isDone()) {
                assertThat(shop.archive().omissions()).isEmpty();
            }
            commits.get();
            shop.archive();
            assertThat(shop.summary("base", "end").transactions()).isEqualTo(3);

            long objects = countObjects(shop);
            Instant idle = Instant.now();
            shop.archive();
            shop.archive();
            assertThat(countObjects(shop)).isEqualTo(objects);
            assertThat(shop.archived().current().get(0).archivedAt()).isAfter(idle);
        }
    }

    private static long countObjects(Shop shop) throws IOException {
        try (Stream<Path> files = Files.walk(shop.repo.path())) {
            return files.filter(Files::isRegularFile).count();
        }
    }
}
