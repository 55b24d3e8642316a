package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import dev.lifeboat.it.fixture.Toxiproxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backup outlasts lost connections and a storage that is down, and can be run again under its name. */
class HiccupsIT {
    private static final int ROWS = 20_000;

    private final Database source = Servers.mariadb();

    @BeforeEach
    void create() {
        source.execute(
                "CREATE DATABASE hiccups",
                "CREATE TABLE hiccups.t (code CHAR(9) PRIMARY KEY, body TEXT, twice INT AS (2 * LENGTH(body)) STORED)",
                "INSERT INTO hiccups.t (code, body) SELECT LPAD(seq, 9, '0'), MD5(seq) FROM hiccups.seq_1_to_" + ROWS,
                "ANALYZE TABLE hiccups.t");
    }

    @AfterEach
    void drop() {
        source.dropSchemas("hiccups");
        Servers.secondMariadb().dropSchemas("hiccups");
    }

    /** In turn: the definition, a boundary, the rows, the computed columns after the rows are stored, and the last check. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SHOW CREATE TABLE.*",
                "SELECT `code` FROM.* LIMIT.*",
                "SELECT `code`, `body` FROM.*",
                "SELECT `code`, `twice` FROM.*",
                "SELECT COUNT.* FROM `hiccups`.*"
            })
    void theOthersReadWhatALostConnectionLeft(String statement) throws IOException {
        AtomicInteger cuts = new AtomicInteger();
        TestBackup backup;
        try (StatementProxy proxy = new StatementProxy(source, query -> {
            if (query.sql().matches("(?s)" + statement) && cuts.getAndIncrement() < 3) {
                query.cut();
            }
        })) {
            backup = TestBackup.of(proxy.database(), "hiccups")
                    .chunkSize(8 * Core.KIB)
                    .beforeRows(() -> source.execute("UPDATE hiccups.t SET body = 'later'"))
                    .run();
        }

        assertThat(backup.warnings()).singleElement().asString().contains("Lost 3 of 4");
        assertThat(backup.omitted()).isEmpty();
        assertThat(backup.lines("t")).hasSize(ROWS).doesNotHaveDuplicates().noneMatch(line -> line.contains("later"));
        assertThat(backup.table("t").computed().digest().rows()).isEqualTo(ROWS);
        assertThat(Files.readAllLines(backup.repo().path().resolve(TestBackup.NAME + ".md5")))
                .filteredOn(line -> line.contains("tables/"))
                .as("no chunk is stored twice")
                .hasSameSizeAs(backup.table("t").chunks());
    }

    @Test
    void aConnectionThatIsKilledInTheMiddleOfItsRowsCostsNothing() {
        source.execute(
                "CREATE TABLE hiccups.wide AS SELECT seq, REPEAT(MD5(seq), 40) AS body FROM hiccups.seq_1_to_" + ROWS);
        AtomicBoolean killed = new AtomicBoolean();
        TestBackup backup = TestBackup.of(source, "hiccups")
                .table("hiccups.wide")
                .chunkSize(64 * Core.KIB)
                .listener(event -> {
                    if (event instanceof Event.TableProgress table && table.rows() > 1000 && !killed.getAndSet(true)) {
                        source.execute(
                                "KILL "
                                        + source.value(
                                                "SELECT ID FROM information_schema.PROCESSLIST WHERE INFO LIKE 'SELECT `seq`%'"));
                    }
                })
                .run();

        assertThat(backup.warnings()).singleElement().asString().contains("Lost 1 of 4");
        backup.restoreTo(Servers.secondMariadb()).expectExit(0);
        assertThat(Servers.secondMariadb().number("SELECT COUNT(*) FROM hiccups.wide"))
                .isEqualTo(ROWS);
    }

    @Test
    void itWaitsForItsStorageBeyondTheRetriesButNotBeyondItsLimit() throws IOException {
        Minio minio = Servers.minio();
        try (Toxiproxy.Link link = Toxiproxy.to(minio.port())) {
            assertThat(duringAnOutage(minio, link, 30, null).rows()).isEqualTo(ROWS);
            assertThatThrownBy(() -> duringAnOutage(minio, link, Integer.MAX_VALUE, Duration.ofSeconds(5)))
                    .isInstanceOf(Failure.class)
                    .hasMessageMatching("Cannot upload.*|.*still reading.*");
        }
    }

    private Backup.Result duringAnOutage(Minio minio, Toxiproxy.Link link, int attempts, Duration limit) {
        StorageSettings storage = StorageSettings.builder(Location.parse("s3://" + minio.newBucket()))
                .endpoint(Loopback.url(link.port()))
                .region(Minio.REGION)
                .credentials(new StorageSettings.Credentials(Minio.ACCESS_KEY, new Secret(Minio.SECRET_KEY), null))
                .build();
        Job job = new Job(
                event -> {
                    try {
                        if (event.equals(new Event.Phase("Saving rows"))) {
                            link.proxy().disable();
                        } else if (event instanceof Event.Retry retry && retry.attempt() == attempts) {
                            link.proxy().enable();
                        }
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                Clock.systemUTC());
        RepositorySettings settings = RepositorySettings.of(storage)
                .withTransfer(TransferSettings.DEFAULTS.withMaxBackoff(Duration.ofMillis(20)));
        return Backup.run(
                new Backup.Options(
                        settings,
                        Core.root(source),
                        null,
                        null,
                        new DumpOptions(Core.schemas("hiccups"), 4, false, Duration.ofMinutes(1), limit)),
                job);
    }

    @Test
    void anInterruptedBackupCanBeRunAgainUnderItsNameAndAFinishedOneCannot() {
        AtomicBoolean first = new AtomicBoolean(true);
        TestBackup.Builder backup = TestBackup.of(source, "hiccups").beforeRows(() -> {
            if (first.getAndSet(false)) {
                throw Failure.cancelled();
            }
        });
        assertThatThrownBy(backup::run).hasMessage("Interrupted.");
        assertThat(backup.run().lines("t")).hasSize(ROWS);
        assertThatThrownBy(backup::run).hasMessageContaining("already taken");
    }
}
