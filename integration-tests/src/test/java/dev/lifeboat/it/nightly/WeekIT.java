package dev.lifeboat.it.nightly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.operations.Check;
import dev.lifeboat.core.operations.Copy;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.operations.drill.Drill;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A week of encrypted nights of both kinds, an accident, and the recovery. The jobs run in this process, which lets their clock leap. */
class WeekIT {
    private static final String SERIES = "nightly";
    private static final List<String> DAYS = List.of("mon", "tue", "wed", "thu", "fri", "sat", "sun");
    private static final Set<String> FULL_DAYS = Set.of("mon", "fri");

    private final Identity identity = Identity.generate();
    private final Repo offsiteRepo = Servers.gcs().newRepo();
    private final RepositorySettings primary = RepositorySettings.of(
                    StorageSettings.builder(Servers.minio().newRepo().location())
                            .endpoint(Servers.minio().endpoint())
                            .region(Minio.REGION)
                            .credentials(Minio.ACCESS_KEY, Minio.SECRET_KEY)
                            .build())
            .withRecipients(List.of(identity.recipient()));
    private final RepositorySettings offsite = RepositorySettings.of(StorageSettings.builder(offsiteRepo.location())
            .endpoint(Servers.gcs().endpoint())
            .build());

    /** Puts Monday's jobs at the next midnight, far from the end of a day. */
    private Duration leap = Duration.between(
            Instant.now(), Instant.now().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(1)));

    @Test
    void droppedTableComesBackFromTheCopyWithTheExactRows() throws Exception {
        List<String> beforeTheAccident;
        String accident;
        try (DatabaseServer server = DatabaseServer.start(
                Product.MARIADB, "--log-bin=bin", "--binlog-format=ROW", "--innodb-log-file-size=16M")) {
            server.execute(
                    "CREATE DATABASE shop",
                    "CREATE TABLE shop.orders (id INT AUTO_INCREMENT PRIMARY KEY, note VARCHAR(64), placed DATETIME(6))",
                    "CREATE TABLE shop.totals (orders INT PRIMARY KEY)",
                    "INSERT INTO shop.orders (note) VALUES ('first')",
                    "INSERT INTO shop.totals VALUES (1)");
            whileSelling(server, () -> DAYS.forEach(day -> liveThrough(day, server)));

            beforeTheAccident = server.fingerprint("shop");
            server.execute("DROP TABLE shop.orders");
            accident = server.value("SELECT @@gtid_binlog_pos");
            server.execute("UPDATE shop.totals SET orders = -1");
            archiveAndCopy(server);
        }

        for (RepositorySettings repository : List.of(primary, offsite)) {
            assertThat(names(repository)).containsExactly("fri", "sat-rows", "sat", "sun-rows", "sun");
            assertThat(check(repository).findings()).hasSize(3).allMatch(finding -> finding.problem() == null);
            try (Repository opened = Repository.open(repository, job())) {
                assertThat(BinlogArchive.read(opened)
                                .histories()
                                .get(0)
                                .segments()
                                .get(0)
                                .extent()
                                .file())
                        .as("Friday's log is the fifth")
                        .isEqualTo(5);
            }
        }
        leap = leap.plusDays(1);
        assertThat(check(offsite).findings())
                .as("a day after the jobs stopped")
                .noneMatch(finding -> finding.problem() == null);

        Path datadir = Scratch.folder().resolve("data");
        Path key = Files.writeString(
                Scratch.folder().resolve("identity"), identity.key().reveal());
        Lifeboat.succeed(
                "restore", offsiteRepo, "latest", "--identity", key, "--datadir", datadir, "--until", accident);
        try (DatabaseServer recovered = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(recovered.fingerprint("shop")).isEqualTo(beforeTheAccident);
            assertThat(recovered.number("SELECT COUNT(*) FROM shop.orders"))
                    .isPositive()
                    .isEqualTo(recovered.number("SELECT orders FROM shop.totals"));
        }
    }

    private void liveThrough(String day, Database server) {
        Core.backUp(Core.root(server), primary, day + "-rows", SERIES, job());
        Core.backUpFiles(Core.root(server), primary, day, SERIES, !FULL_DAYS.contains(day), job());
        server.execute(
                "INSERT INTO shop.orders (note) VALUES ('after the backup')",
                "UPDATE shop.totals SET orders = orders + 1",
                "FLUSH BINARY LOGS");
        leap = leap.plusHours(12);
        String oldest = names(primary).stream()
                .filter(name -> name.endsWith("-rows"))
                .findFirst()
                .orElseThrow();
        restoreWhile(oldest, () -> {
            archiveAndCopy(server);
            prune();
            assertThat(names(primary)).as("what is being restored stays").contains(oldest);
        });
        prune();
        if (day.equals("sat")) {
            drill();
        }
        if (day.equals("fri")) {
            assertThat(names(primary))
                    .as("Thursday's increment holds its chain")
                    .containsExactly("mon", "tue", "wed", "thu-rows", "thu", "fri-rows", "fri");
        }
        leap = leap.plusHours(12);
    }

    private void prune() {
        for (RepositorySettings repository : List.of(primary, offsite)) {
            Prune.run(new Prune.Options(repository, new Retention(0, 2, 0, 0, 0), null, null, false), job());
        }
    }

    /** The other jobs run once the restore has made its plan, and before it drops the tables of the night before. */
    private void restoreWhile(String name, Runnable otherJobs) {
        Database target = Servers.secondMariadb();
        RestoreOptions options = RestoreOptions.builder()
                .existing(RestoreOptions.Existing.DROP_FIRST)
                .verify(true)
                .build();
        Core.restore(
                primary.withIdentities(List.of(identity)),
                name,
                new Restore.IntoServer(Core.root(target)),
                options,
                otherJobs,
                job());
        assertThat(target.number("SELECT COUNT(*) FROM shop.orders"))
                .isPositive()
                .isEqualTo(target.number("SELECT orders FROM shop.totals"));
    }

    @AfterEach
    void dropWhatWasRestored() {
        Servers.secondMariadb().dropSchemas("shop");
    }

    private void drill() {
        List<String> consistent = List.of("SELECT COUNT(*) = (SELECT orders FROM shop.totals) FROM shop.orders");
        Drill.Result result = Drill.run(
                new Drill.Options(
                        primary.withIdentities(List.of(identity)),
                        "latest",
                        Optional.of(SERIES),
                        Optional.empty(),
                        Scratch.folder(),
                        Optional.empty(),
                        consistent,
                        List.of(),
                        List.of(),
                        Optional.empty(),
                        true),
                job());
        assertThat(result.verdict()).isEmpty();
        assertThat(result.recorded()).isTrue();
    }

    private void archiveAndCopy(Database server) {
        Core.archiveBinlogs(Core.root(server), primary, job());
        Copy.run(new Copy.Options(primary, offsite, null, SERIES, true), job());
    }

    private Check.Result check(RepositorySettings repository) {
        return Check.run(
                new Check.Options(repository, SERIES, Duration.ofHours(26), Duration.ofDays(2), Duration.ofHours(1)),
                job());
    }

    private List<String> names(RepositorySettings repository) {
        try (Repository opened = Repository.open(repository, job())) {
            return opened.list().stream().map(BackupEntry::name).toList();
        }
    }

    private Job job() {
        return new Job(
                event -> assertThat(event).isNotInstanceOf(Event.Omission.class),
                Clock.offset(Clock.systemUTC(), leap));
    }

    private static void whileSelling(Database server, Runnable week) throws Exception {
        AtomicBoolean open = new AtomicBoolean(true);
        FutureTask<Void> shop = new FutureTask<>(() -> {
            try (Connection connection = server.connect();
                    Statement sale = connection.createStatement()) {
                while (open.get()) {
                    sale.execute("BEGIN");
                    sale.execute("INSERT INTO shop.orders (note, placed) VALUES (UUID(), NOW(6))");
                    sale.execute("UPDATE shop.totals SET orders = orders + 1");
                    sale.execute("COMMIT");
                    sale.execute("DO SLEEP(0.02)");
                }
            }
            return null;
        });
        new Thread(shop, "shop").start();
        try {
            week.run();
        } finally {
            open.set(false);
        }
        shop.get();
    }
}
