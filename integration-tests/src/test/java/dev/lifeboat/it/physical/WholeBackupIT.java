package dev.lifeboat.it.physical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.operations.Increments;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens on the server or to the storage, a physical backup is exact, names what is not, or fails. */
class WholeBackupIT {
    private static final String ALL = "SELECT COUNT(*), SUM(id) FROM shop.`%s`";

    private static DatabaseServer server;

    private final Path folder = Scratch.folder();
    private final Repo repo = Repo.folder();

    @BeforeAll
    static void start() {
        server = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=16M");
        server.execute(
                "CREATE USER keeper@localhost IDENTIFIED BY 'secret'",
                "GRANT RELOAD, PROCESS, LOCK TABLES, BINLOG MONITOR ON *.* TO keeper@localhost",
                "CREATE DATABASE stage",
                "CREATE TABLE stage.probe (id INT) ENGINE=MyISAM",
                // Large enough that the program is still in stage FLUSH when the first of it arrives.
                "CREATE TABLE stage.ballast (note CHAR(250)) ENGINE=MyISAM SELECT '' note FROM stage.seq_1_to_8000");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void emptyShop() {
        server.execute("DROP DATABASE IF EXISTS shop", "CREATE DATABASE shop");
    }

    @AfterEach
    void removeFiles() {
        Scratch.delete(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"START", "FLUSH"})
    void everyTableIsExactOrNamedAfterDdl(String stage) {
        List<String> ddl = new ArrayList<>(List.of("USE shop", "SET lock_wait_timeout = 5"));
        Map<String, String> engines = Map.of("m", "MyISAM", "a", "Aria", "n", "Aria TRANSACTIONAL=0", "i", "InnoDB");
        engines.forEach((prefix, engine) -> {
            List<String> names = List.of(
                    "quiet",
                    "moved",
                    "written",
                    "again",
                    "left",
                    "right",
                    "emptied",
                    "odd-name",
                    "live",
                    "next",
                    "gone");
            for (String name : names) {
                server.execute("CREATE TABLE shop.`%s_%s` (id INT) ENGINE=%s SELECT seq id FROM shop.seq_1_to_%d"
                        .formatted(prefix, name, engine, 2 + names.indexOf(name)));
            }
            Stream.of(
                            "RENAME TABLE @_moved TO @_arrived",
                            "RENAME TABLE @_written TO @_rewritten",
                            "INSERT INTO @_rewritten VALUES (100)",
                            "DROP TABLE @_again",
                            "CREATE TABLE @_again (id INT) ENGINE=" + engine,
                            "RENAME TABLE @_left TO @_aside, @_right TO @_left, @_aside TO @_right",
                            "RENAME TABLE @_live TO @_old, @_next TO @_live",
                            "TRUNCATE @_emptied",
                            "TRUNCATE `@_odd-name`",
                            "DROP TABLE @_gone",
                            "CREATE TABLE @_new (id INT) ENGINE=" + engine)
                    // From stage FLUSH on, only tables with a log take writes.
                    .filter(sql -> stage.equals("START") || !sql.startsWith("INSERT") || "ai".contains(prefix))
                    .forEach(sql -> ddl.add(sql.replace("@", prefix)));
        });

        List<String> named = backUpAndInStage(stage, () -> server.execute(ddl.toArray(String[]::new)));

        assertThat(named)
                .noneMatch(table ->
                        !table.startsWith("shop.") || table.matches("shop\\.(i_.*|._quiet|._new|._gone|m_arrived)"));
        Path datadir = folder.resolve("data");
        assertThat(Lifeboat.run("restore", repo, "b", "--datadir", datadir)
                        .expectExit(3)
                        .stderr())
                .contains(named);
        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(server.column("SHOW TABLES FROM shop"))
                    .filteredOn(table -> !named.contains("shop." + table))
                    .hasSizeGreaterThan(15)
                    .allSatisfy(table -> assertThat(restored.rows(ALL.formatted(table)))
                            .isEqualTo(server.rows(ALL.formatted(table))));
        }
        assertThat(Lifeboat.run("drill", repo, "b", "--work-dir", folder).exitCode())
                .isIn(3, 4);
    }

    @ParameterizedTest
    @CsvSource({"MyISAM, START", "Aria, FLUSH"})
    void oneRenameLeavesAWholeBackup(String engine, String stage) {
        server.execute("CREATE TABLE shop.old (id INT) ENGINE=" + engine + " SELECT 7 id");

        assertThat(backUpAndInStage(stage, () -> server.execute("RENAME TABLE shop.old TO shop.young")))
                .isEmpty();

        Lifeboat.succeed("drill", repo, "b", "--work-dir", folder, "--assert", "SELECT id = 7 FROM shop.young");
    }

    @Test
    void writesAndDdlOnInnoDbRaiseNoAlarm() {
        server.execute(
                "CREATE TABLE shop.m (id INT PRIMARY KEY) ENGINE=MyISAM",
                "CREATE TABLE shop.a (id INT PRIMARY KEY) ENGINE=Aria SELECT 0 id");
        AtomicBoolean busy = new AtomicBoolean(true);
        CompletableFuture<Void> application = CompletableFuture.runAsync(() -> {
            for (int i = 1; busy.get(); i++) {
                server.execute(
                        "USE shop",
                        "INSERT INTO m VALUES (" + i + ")",
                        "INSERT INTO a VALUES (" + i + ")",
                        "CREATE OR REPLACE TABLE fresh (id INT) PARTITION BY HASH (id) PARTITIONS 2",
                        "TRUNCATE fresh",
                        "DROP TABLE IF EXISTS report",
                        "RENAME TABLE fresh TO report",
                        "CREATE OR REPLACE VIEW seen AS SELECT 1",
                        "DO SLEEP(0.02)");
            }
        });
        try {
            Lifeboat.succeed("backup", repo, server, "--physical");
            Lifeboat.succeed("backup", repo, server, "--incremental");
        } finally {
            busy.set(false);
            application.join();
        }
        Lifeboat.succeed("drill", repo, "--work-dir", folder);
    }

    @Test
    void anImportedTablespaceIsStoredOrNamed() throws Exception {
        List<Object> backup = List.of("backup", repo, server.as("keeper", "secret"), "--physical", "--json");
        server.execute(
                "CREATE TABLE shop.t (id INT PRIMARY KEY) SELECT 1 id",
                "CREATE TABLE shop.donor (id INT PRIMARY KEY) SELECT 2 id",
                "SET GLOBAL innodb_log_checkpoint_now = ON");
        Lifeboat.succeed(backup, "--name", "before");
        server.execute("ALTER TABLE shop.t DISCARD TABLESPACE");
        try (Connection connection = server.connect();
                Statement export = connection.createStatement()) {
            export.execute("FLUSH TABLES shop.donor FOR EXPORT");
            for (String suffix : List.of(".ibd", ".cfg")) {
                Files.copy(
                        server.datadir().resolve("shop/donor" + suffix),
                        server.datadir().resolve("shop/t" + suffix));
            }
        }
        server.execute("ALTER TABLE shop.t IMPORT TABLESPACE");

        assertThat(Lifeboat.run(backup, "--name", "early", "--incremental")
                        .expectExit(3)
                        .stderr())
                .contains("shop.t", "did not copy shop/t.ibd");
        assertThat(Lifeboat.run("restore", repo, "early", "--datadir", folder.resolve("early"), "--verify")
                        .expectExit(4)
                        .stderr())
                .contains("1 faulty table. shop.t");
        assertThat(folder.resolve("early")).doesNotExist();

        // Now mariabackup copies the file, but an increment would take none of its pages.
        server.execute("SET GLOBAL innodb_log_checkpoint_now = ON");
        Result late = Lifeboat.succeed(backup, "--name", "late", "--incremental");
        assertThat(late.stderr()).contains("Taking a full backup");
        assertThat(Lifeboat.succeed(backup, "--name", "next", "--incremental")
                        .json()
                        .get("parent")
                        .asText())
                .isEqualTo("late");
        assertThat(restoredRows("next", "t", "--verify")).containsExactly(List.of("1", "2"));
    }

    @Test
    void aServerThatWasRolledBackGetsAFullBackup() {
        try (DatabaseServer source = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=16M")) {
            List<Object> backup = List.of("backup", repo, source, "--physical", "--json");
            Lifeboat.succeed(backup, "--name", "first");
            source.stop();
            Command.of("cp", "-a", source.datadir(), folder.resolve("snapshot")).succeed();
            source.startAgain();
            source.execute("CREATE DATABASE undone");
            assertThat(Lifeboat.succeed(backup, "--incremental")
                            .json()
                            .get("parent")
                            .asText())
                    .isEqualTo("first");
            source.stop();
            Command.of("rm", "-r", source.datadir()).succeed();
            Command.of("mv", folder.resolve("snapshot"), source.datadir()).succeed();
            source.startAgain();
            // Past the parent's LSN, on another history.
            source.execute("CREATE DATABASE other", "CREATE TABLE other.t SELECT seq FROM other.seq_1_to_5000");

            assertThat(Lifeboat.succeed(backup, "--incremental").stderr())
                    .contains("Taking a full backup", "rolled back");
        }
    }

    @Tag("wide")
    @Test
    void oneCommandLineTakesTheWholeRota() {
        server.execute("CREATE TABLE shop.t (id INT PRIMARY KEY) SELECT 1 id");
        // A week ago, by this host's clock.
        backUp("old", false, new Job(event -> {}, Clock.offset(Clock.systemUTC(), Duration.ofDays(-7))));
        List<Object> backup = List.of(
                "backup", repo, server.as("keeper", "secret"), "--physical", "--full-every", "7d", "--json", "--name");

        assertThat(Lifeboat.succeed(backup, "due").json().hasNonNull("parent")).isFalse();
        server.execute("INSERT INTO shop.t VALUES (2)");
        assertThat(Lifeboat.succeed(backup, "next").json().get("parent").asText())
                .isEqualTo("due");
        assertThat(Lifeboat.succeed(backup, "first", "--series", "new").json().hasNonNull("parent"))
                .isFalse();

        assertThat(restoredRows("next", "t", "--verify")).containsExactly(List.of("2", "3"));
    }

    @Test
    void aChainThatTheProgramCompressedRestores() {
        server.execute(
                "CREATE TABLE shop.t (id INT PRIMARY KEY, note TEXT, noise BLOB) SELECT seq id, REPEAT(seq, seq % 300) note, UNHEX(SHA2(seq, 512)) noise FROM shop.seq_1_to_3000",
                "CREATE TABLE shop.random ENGINE=MyISAM SELECT RANDOM_BYTES(1000) noise FROM shop.seq_1_to_200");
        Lifeboat.succeed("backup", repo, server, "--physical", "--backup-option=--compress");
        server.execute("DELETE FROM shop.t WHERE id % 3 = 0");
        Lifeboat.succeed("backup", repo, server, "--incremental", "--backup-option=--compress");

        Lifeboat.succeed("restore", repo, "latest", "--datadir", folder.resolve("data"));

        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, folder.resolve("data"))) {
            assertThat(restored.fingerprint("shop")).isNotEmpty().isEqualTo(server.fingerprint("shop"));
        }
        assertThat(Lifeboat.run("backup", repo, server, "--physical", "--backup-option=--encrypt=AES256")
                        .expectExit(2)
                        .stderr())
                .contains("--recipient");
    }

    @Test
    void aStalledStorageHoldsUpWritesForHalfAMinute() {
        // The write goes through only if the backup lets go while its stream is still stuck.
        Runnable write = () -> server.execute("SET lock_wait_timeout = 60", "INSERT INTO stage.probe VALUES (1)");

        assertThatThrownBy(() -> backUpAndInStage("FLUSH", write)).hasMessageContaining("The backup gave way");

        assertThat(repo.path().resolve("b.manifest.json")).doesNotExist();
        Awaitility.await().until(() -> server.number("SELECT COUNT(*) FROM stage.probe") == 1);
    }

    @Test
    void maxDurationEndsABackupThatStillWaitsForItsTurn() throws SQLException {
        try (Connection connection = server.connect();
                Statement other = connection.createStatement()) {
            other.execute("BACKUP STAGE START");

            Result late = Lifeboat.run("backup", repo, server, "--physical", "--name", "b", "--max-duration", "1s");

            assertThat(late.expectExit(1).stderr()).contains("released the server");
            Awaitility.await()
                    .until(() -> !server.column("SELECT state FROM information_schema.processlist")
                            .contains("Waiting for backup lock"));
        }
        assertThat(repo.path().resolve("b.manifest.json")).doesNotExist();
    }

    @Test
    void whatIncrementsReplaceIsCountedOnce() {
        server.execute(
                "CREATE TABLE shop.plain (id INT, note CHAR(250)) ENGINE=MyISAM SELECT seq id, '' note FROM shop.seq_1_to_20000",
                "CREATE TABLE shop.paged (id INT, note CHAR(250)) SELECT seq id, '' note FROM shop.seq_1_to_10000");
        backUp("0", false, Job.silent());
        List<Long> needed = new ArrayList<>();
        for (int night = 1; night <= 3; night++) {
            server.execute("UPDATE shop.paged SET id = id + 1", "SET GLOBAL innodb_log_checkpoint_now = ON");
            backUp("" + night, true, Job.silent());
            needed.add(
                    Lifeboat.succeed("restore", repo, night, "--datadir", folder.resolve("data"), "--dry-run", "--json")
                            .json()
                            .get("neededBytes")
                            .asLong());
        }

        // Twice the MyISAM table, for the increment lies beside the base.
        assertThat(needed.get(0))
                .isGreaterThan(
                        2 * server.datadir().resolve("shop/plain.MYD").toFile().length());
        assertThat(needed.get(2)).isLessThan(needed.get(0) + 2_000_000);
    }

    private List<List<String>> restoredRows(String name, String table, String option) {
        Path datadir = folder.resolve(name);
        assertThat(Lifeboat.succeed("restore", repo, name, "--datadir", datadir, option, "--json")
                        .json()
                        .get("verifiedTables")
                        .asInt())
                .isGreaterThan(30);
        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(restored.column("SELECT user FROM mysql.user"))
                    .isEqualTo(server.column("SELECT user FROM mysql.user"));
            return restored.rows(ALL.formatted(table));
        }
    }

    /** Stops taking the stream in that stage until the action is done. Gives what the backup named. */
    private List<String> backUpAndInStage(String stage, Runnable action) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        Job job = new Job(
                event -> {
                    if (event instanceof Event.Progress progress
                            && progress.bytes() > 0
                            && !done.isDone()
                            && (stage.equals("START") || myIsamIsLocked())) {
                        action.run();
                        done.complete(true);
                    }
                },
                Clock.systemUTC());
        backUp("b", false, job);
        assertThat(done).isDone();
        return job.omissions().stream().map(Event.Omission::object).toList();
    }

    private void backUp(String name, boolean incremental, Job job) {
        Backup.run(
                new Backup.PhysicalOptions(
                        Core.settings(repo).withTransfer(TransferSettings.DEFAULTS.withChunkSize(256 * 1024)),
                        ServerSettings.socket(server.socket(), "keeper", new Secret("secret")),
                        Optional.of(name),
                        Optional.empty(),
                        new Increments(incremental, null),
                        Optional.empty(),
                        Optional.of(1),
                        List.of(),
                        Optional.empty(),
                        PhysicalMethod.Choice.AUTO,
                        Optional.empty(),
                        Optional.empty()),
                job);
    }

    private static boolean myIsamIsLocked() {
        try (Connection connection = server.connect();
                Statement probe = connection.createStatement()) {
            probe.execute("SET STATEMENT lock_wait_timeout = 0 FOR DELETE FROM stage.probe WHERE id = 0");
            return false;
        } catch (SQLException e) {
            assertThat(e.getErrorCode()).isEqualTo(ErrorCode.LOCK_WAIT_TIMEOUT.number());
            return true;
        }
    }
}
