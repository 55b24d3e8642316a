package dev.lifeboat.it.physical;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.dump.Bank;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Physical backups of MySQL through the CLONE plugin, each through to a running server. */
class CloneIT {
    private static final String INSTALL = "INSTALL PLUGIN clone SONAME 'mysql_clone.so'";
    private static final String[] GTIDS = {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};
    private static DatabaseServer donor;

    @BeforeAll
    static void startDonor() {
        donor = startDonor(Product.MYSQL);
    }

    @AfterAll
    static void stopDonor() {
        donor.close();
    }

    @AfterEach
    void dropSchemas() {
        donor.dropSchemas("shop%");
    }

    @Test
    void underWritesToMinioAndBack() throws IOException {
        roundTrip(Product.MYSQL);
    }

    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_8_0", "MYSQL_9"})
    void otherVersions(Product product) throws IOException {
        roundTrip(product);
    }

    private static void roundTrip(Product product) throws IOException {
        Path elsewhere = Scratch.folder();
        Path key = Scratch.folder().resolve("key");
        Repo repo = Servers.minio().newRepo();
        String recipient = Lifeboat.succeed("keygen", "--output", key, "--json")
                .json()
                .get("recipient")
                .asText();
        try (DatabaseServer source =
                startDonor(product, "--innodb-directories=" + elsewhere, "--innodb-buffer-pool-size=8M")) {
            source.execute(
                    "CREATE DATABASE shop",
                    "CREATE DATABASE shop_empty",
                    "CREATE TABLESPACE general ADD DATAFILE '%s/general.ibd'".formatted(elsewhere),
                    "CREATE UNDO TABLESPACE more ADD DATAFILE '%s/more.ibu'".formatted(elsewhere),
                    "ALTER TABLE bank.savings ROW_FORMAT=COMPRESSED KEY_BLOCK_SIZE=4",
                    "ALTER TABLE bank.current_account PARTITION BY HASH (id) PARTITIONS 3");
            Map<String, String> tables = Map.of(
                    "far", "DATA DIRECTORY='%s'".formatted(elsewhere),
                    "shared", "TABLESPACE general",
                    "holes", "COMPRESSION='zlib'",
                    "`caf\u00e9 / bar`", "");
            tables.forEach((name, options) -> source.execute(
                    "CREATE TABLE shop.%s (id INT PRIMARY KEY, words TEXT) %s".formatted(name, options),
                    "INSERT INTO shop.%s SELECT id, REPEAT(id, 50) FROM bank.savings".formatted(name)));
            try (Bank bank = new Bank(source);
                    StageProxy link = new StageProxy(source, 2);
                    Running backup = Lifeboat.command(
                                    "backup",
                                    repo,
                                    link,
                                    "--physical",
                                    "--name=one",
                                    "--json",
                                    "--recipient",
                                    recipient)
                            .start()) {
                // A file that grows after it was announced, by more than the buffer pool holds.
                backup.until(link::isReached);
                source.execute("INSERT INTO shop.far SELECT id + 10000, REPEAT('x', 6000) FROM shop.shared");
                link.resume();
                assertThat(backup.await().expectExit(0).json().get("method").asText())
                        .isEqualTo("clone");
                bank.awaitTransfers();
            }
            source.execute(
                    "DELETE FROM shop.far WHERE id > 11000", "CREATE TABLE shop_empty.later (id INT PRIMARY KEY)");
            Lifeboat.succeed("binlog", "archive", repo, source, "--recipient", recipient);

            Path plain = Scratch.folder().resolve("data");
            List<Object> restore =
                    List.of("restore", repo, "one", "--identity", key, "--server-bin", product.bin(), "--json");
            JsonNode binlog = Lifeboat.succeed(restore, "--datadir", plain, "--verify")
                    .json()
                    .findValue("binlog");
            try (DatabaseServer replica = DatabaseServer.open(product, plain, GTIDS)) {
                assertThat(Bank.total(replica)).isEqualTo(Bank.TOTAL);
                assertThat(replica.value("SELECT @@gtid_executed"))
                        .isEqualTo(binlog.get("gtids").asText());
                replica.execute(
                        "CHANGE REPLICATION SOURCE TO SOURCE_HOST='%s', SOURCE_PORT=%d, SOURCE_USER='root', SOURCE_LOG_FILE='%s', SOURCE_LOG_POS=%d"
                                .formatted(
                                        Loopback.HOST,
                                        source.port(),
                                        binlog.get("file").asText(),
                                        binlog.get("position").asLong()),
                        "START REPLICA");
                assertThat(replica.number("SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 120)"
                                .formatted(source.value("SELECT @@gtid_executed"))))
                        .isZero();
                // The source is on this host, and must not have been written to through the paths in the dictionary.
                assertThat(replica.column("SELECT FILE_NAME FROM information_schema.FILES"))
                        .noneMatch(file -> file.contains(elsewhere.toString()));
            }
            Path recovered = Scratch.folder().resolve("data");
            Lifeboat.succeed(restore, "--datadir", recovered, "--until", "end");
            try (DatabaseServer copy = DatabaseServer.open(product, recovered)) {
                // The one change: a table's file is inside the new data directory.
                String far = "SHOW CREATE TABLE shop.far";
                assertThat(copy.rows(far).get(0).get(1))
                        .isEqualTo(source.rows(far).get(0).get(1).replaceFirst(" DATA DIRECTORY='.*'", ""));
                assertThat(fingerprint(copy)).isEqualTo(fingerprint(source));
            }
        }
    }

    @Test
    void writesDuringThePageCopyComeBackFromSeveralRedoFiles() throws IOException {
        Repo repo = Repo.folder();
        donor.execute("CREATE DATABASE shop", "CREATE TABLE shop.late (id INT PRIMARY KEY, words TEXT)");
        try (StageProxy link = new StageProxy(donor, 3);
                Running backup = heldAt(link, repo)) {
            donor.execute("INSERT INTO shop.late SELECT id, REPEAT(MD5(id), 200) FROM bank.savings");
            link.resume();
            backup.await().expectExit(0);
        }
        Path datadir = Scratch.folder().resolve("data");
        Lifeboat.succeed("restore", repo, "one", "--datadir", datadir);
        assertThat(datadir.resolve("#innodb_redo/#ib_redo2")).exists();
        try (DatabaseServer copy = DatabaseServer.open(Product.MYSQL, datadir)) {
            assertThat(copy.fingerprint("shop")).isEqualTo(donor.fingerprint("shop"));
        }
    }

    @Test
    void theManualsRecoveryWithoutLifeboatStarts() throws IOException {
        Repo repo = Repo.folder();
        Lifeboat.succeed("backup", repo, donor, "--physical", "--name=monday", "--protocol-compression");
        assertThat(Files.readString(repo.path().resolve("monday.manifest.json")))
                .containsPattern("\"features\"\\W+clone");
        String manual = Files.readString(Tools.ROOT.resolve("docs/physical.md"));
        String recipe = manual.split("### Without Lifeboat", -1)[1].split("```(sh)?", -1)[1];
        Path folder = Scratch.folder();
        Command.of("cp", "-R", repo.path().resolve("monday"), repo.path().resolve("monday.md5"), folder)
                .succeed();
        Command.shell(recipe).in(folder).succeed();
        Lifeboat.succeed("get", repo, "monday", "--extract", folder.resolve("extracted"));
        Command.of("diff", "-r", folder.resolve("data"), folder.resolve("extracted"))
                .succeed();
        try (DatabaseServer copy = DatabaseServer.open(Product.MYSQL, folder.resolve("data"))) {
            assertThat(Bank.total(copy)).isEqualTo(Bank.TOTAL);
        }
    }

    @Test
    void itIsCopiedVerifiedDrilledAndPrunedLikeAnyOther() {
        Repo repo = Repo.folder();
        Repo second = Repo.folder();
        Lifeboat.succeed("backup", repo, donor, "--physical", "--name=old");
        Lifeboat.succeed("backup", repo, donor, "--physical", "--name=new");
        Lifeboat.succeed("prune", repo, "--keep-last=1");
        assertThat(Lifeboat.succeed("list", repo, "--json").json().findValuesAsText("name"))
                .containsExactly("new");
        Lifeboat.succeed("copy", repo, "new", "--to", second.location());
        Lifeboat.succeed("verify", second, "new");
        Lifeboat.succeed(
                "drill",
                second,
                "new",
                "--server-bin",
                Product.MYSQL.bin(),
                "--assert",
                "SELECT COUNT(*) = 2000 FROM bank.savings");
    }

    @Test
    void tablesOutsideInnoDbAreNamedByTheBackupAndTheDrill() {
        List<String> engines = List.of("MyISAM", "CSV", "ARCHIVE", "MEMORY");
        donor.execute("CREATE DATABASE shop", "CREATE TABLE shop.none (id INT) ENGINE=BLACKHOLE");
        engines.forEach(engine -> donor.execute(
                "CREATE TABLE shop.%1$s_rows (id INT NOT NULL) ENGINE=%1$s".formatted(engine),
                "INSERT INTO shop.%s_rows VALUES (1)".formatted(engine)));
        List<String> names = engines.stream().map("shop.%s_rows"::formatted).toList();
        Repo repo = Repo.folder();
        assertThat(Lifeboat.run("doctor", donor, "--for=physical").expectExit(1).stdout())
                .contains("4 tables outside InnoDB");
        assertThat(Lifeboat.run("backup", repo, donor, "--physical", "--name=one")
                        .expectExit(3)
                        .stderr())
                .contains(names)
                .doesNotContain("shop.none");
        assertThat(Lifeboat.run("drill", repo, "one", "--server-bin", Product.MYSQL.bin())
                        .expectExit(3)
                        .stderr())
                .contains(names);
    }

    @Test
    void whatCannotWorkIsRefusedWithItsRemedy() {
        Repo repo = Repo.folder();
        assertThat(refusal(repo, donor, "--incremental")).contains("CLONE has no increments", "binlog archive");
        assertThat(refusal(repo, donor, "--method=vendor")).contains("xtrabackup");
        assertThat(refusal(repo, Servers.mariadb(), "--method=clone")).contains("no CLONE plugin");
        donor.execute(
                "CREATE USER nightly IDENTIFIED BY 'secret'",
                "GRANT BACKUP_ADMIN, PROCESS, RELOAD ON *.* TO nightly",
                "UNINSTALL PLUGIN clone");
        Command.Target nightly = donor.as("nightly", "secret");
        try {
            assertThat(refusal(repo, nightly)).contains(INSTALL, "GRANT SELECT ON *.* TO");
            assertThat(Lifeboat.run("doctor", nightly, "--for=physical")
                            .expectExit(1)
                            .stdout())
                    .contains(INSTALL, "GRANT SELECT ON *.* TO");
        } finally {
            donor.execute(INSTALL);
        }
        assertThat(repo.path()).doesNotExist();
        donor.execute("GRANT SELECT ON *.* TO nightly");
        donor.execute("SET GLOBAL max_allowed_packet = 1048576", "ALTER INSTANCE DISABLE INNODB REDO_LOG");
        try {
            assertThat(Lifeboat.run("doctor", nightly, "--for=physical")
                            .expectExit(1)
                            .stdout())
                    .contains("SET PERSIST max_allowed_packet", "ENABLE INNODB REDO_LOG");
        } finally {
            donor.execute("SET GLOBAL max_allowed_packet = DEFAULT", "ALTER INSTANCE ENABLE INNODB REDO_LOG");
        }
        Lifeboat.succeed("doctor", nightly, "--for=physical");

        Lifeboat.succeed("backup", repo, nightly, "--physical");
    }

    @Tag("wide")
    @Test
    void nothingThatIsEncryptedIsStored() throws IOException {
        String keyring = "--keyring-file-data=" + Scratch.folder().resolve("keyring");
        try (DatabaseServer source = startDonor(Product.MYSQL_8_0, "--early-plugin-load=keyring_file.so", keyring)) {
            Repo repo = Repo.folder();
            source.execute("CREATE TABLE bank.secret (id INT PRIMARY KEY) ENCRYPTION='Y'");
            assertThat(refusal(repo, source)).contains("bank/secret is encrypted");
            source.execute("DROP TABLE bank.secret", "SET GLOBAL innodb_redo_log_encrypt = ON");
            assertThat(refusal(repo, source)).contains("redo log is encrypted");
            assertThat(repo.path()).doesNotExist();
            source.execute("SET GLOBAL innodb_redo_log_encrypt = OFF");
            assertThat(refusal(repo, source, "--ssl-mode=REQUIRED", "--name=one"))
                    .contains("is encrypted");
            assertThat(refusal(repo, source, "--ssl-mode=DISABLED")).contains("is encrypted");
            assertNoManifest(repo);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aCutConnectionFailsAndFreesTheServer(int stage) throws IOException {
        Repo repo = Repo.folder();
        try (StageProxy link = new StageProxy(donor, stage);
                Running backup = heldAt(link, repo)) {
            link.cut();
            link.resume();
            backup.await().expectExit(6);
            assertDdlRuns();
        }
        assertNoManifest(repo);
    }

    @Tag("wide")
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aKilledDonorFailsTheBackup(int stage) throws IOException {
        Repo repo = Repo.folder();
        try (DatabaseServer source = startDonor(Product.MYSQL);
                StageProxy link = new StageProxy(source, stage);
                Running backup = heldAt(link, repo)) {
            source.kill();
            link.resume();
            backup.await().expectExit(6);
        }
        assertNoManifest(repo);
    }

    @ParameterizedTest
    @CsvSource({"INT, 2, 130", "KILL, 1, 137", "KILL, 3, 137"})
    void aSignalLeavesNeitherDdlNorTheNextBackupWaiting(String signal, int stage, int exit) throws IOException {
        Repo repo = Repo.folder();
        try (StageProxy link = new StageProxy(donor, stage);
                Running backup = heldAt(link, repo)) {
            assertThatThrownBy(CloneIT::assertDdlRuns).hasMessageContaining("Lock wait timeout");
            backup.signal(signal).await().expectExit(exit);
        }
        assertDdlRuns();
        Lifeboat.succeed("backup", Repo.folder(), donor, "--physical");
    }

    @Tag("wide")
    @Test
    void theLockLapsesIfLifeboatStandsStillBeforeTheCopy() throws IOException {
        CountDownLatch reached = new CountDownLatch(1);
        CountDownLatch resumed = new CountDownLatch(1);
        Repo repo = Repo.folder();
        try (StatementProxy link = new StatementProxy(donor, query -> {
                    if (query.sql().contains("lifeboat.clone.data")) {
                        reached.countDown();
                        resumed.await();
                    }
                });
                Running backup = Lifeboat.command("backup", repo, link, "--physical", "--name=one")
                        .start()
                        .until(() -> reached.getCount() == 0)) {
            assertThatThrownBy(CloneIT::assertDdlRuns).hasMessageContaining("Lock wait timeout");
            donor.execute("SET lock_wait_timeout = 90", "CREATE DATABASE shop");
            resumed.countDown();
            assertThat(backup.await().expectExit(6).stderr()).contains("backup lock");
        }
        assertNoManifest(repo);
    }

    @Tag("wide")
    @Test
    void aStorageThatTakesNothingDoesNotKeepDdlWaiting() {
        Repo repo = Repo.folder();
        try (Running backup = Lifeboat.command(
                        "backup", repo, donor, "--physical", "--name=one", "--limit-rate=1K", "--memory=1M")
                .start()
                .until(() -> donor.number("SELECT IS_USED_LOCK('lifeboat.clone.data') IS NOT NULL") == 1)) {
            donor.execute("SET lock_wait_timeout = 90", "CREATE DATABASE shop");
            assertThat(backup.await().expectExit(6).stderr()).contains("The backup gave way");
        }
        assertNoManifest(repo);
    }

    @Test
    void aSecondBackupIsRefusedAndALostLockFailsTheFirst() throws IOException {
        Repo repo = Repo.folder();
        try (StageProxy link = new StageProxy(donor, 2);
                Running backup = heldAt(link, repo)) {
            assertThat(refusal(Repo.folder(), donor)).contains("Another clone");
            donor.execute("KILL " + donor.value("SELECT IS_USED_LOCK('lifeboat.clone')"));
            assertThat(backup.await().expectExit(6).stderr()).contains("backup lock");
        }
        assertNoManifest(repo);
    }

    @Tag("wide")
    @Test
    void aLongQueryCostsNeitherThePositionNorTheWriters() throws SQLException {
        donor.execute(
                "CREATE DATABASE shop",
                "CREATE TABLE shop.report (id INT PRIMARY KEY)",
                "INSERT INTO shop.report VALUES (1)");
        try (Bank bank = new Bank(donor);
                Running query = donor.client("mysql", "-e", "SELECT SLEEP(100) FROM shop.report")
                        .start()) {
            String sleeper = "SELECT ID FROM information_schema.PROCESSLIST WHERE STATE = 'User sleep'";
            query.until(() -> !donor.rows(sleeper).isEmpty());
            try {
                Lifeboat.succeed("backup", Repo.folder(), donor, "--physical");
                bank.awaitTransfers();
            } finally {
                donor.execute("KILL " + donor.value(sleeper));
            }
        }
    }

    @Test
    void commitsGoOnIfTheDonorIsSlowAndThePositionIsNamedAsLost() throws IOException {
        try (Bank bank = new Bank(donor);
                StageProxy link = new StageProxy(donor, 4);
                Running backup = heldAt(link, Repo.folder())) {
            bank.awaitTransfers();
            link.resume();
            assertThat(backup.await().expectExit(3).stderr()).contains("--until cannot start from this backup");
        }
    }

    @Tag("wide")
    @Test
    void moreTablesThanOpenFiles() {
        try (DatabaseServer source =
                startDonor(Product.MYSQL, "--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0")) {
            source.execute("CREATE DATABASE shop");
            source.execute(IntStream.range(0, 5000)
                    .mapToObj(
                            "CREATE TABLE shop.t%1$d (id INT PRIMARY KEY); INSERT INTO shop.t%1$d VALUES (%1$d)"
                                    ::formatted)
                    .toArray(String[]::new));
            Repo repo = Repo.folder();
            Path datadir = Scratch.folder().resolve("data");
            List<String> limited = List.of("bash", "-c", "ulimit -n 1024 && exec \"$@\"", "bash");
            try (Bank bank = new Bank(source)) {
                Lifeboat.command("backup", repo, source, "--physical", "--name=one")
                        .under(limited)
                        .succeed();
            }
            Lifeboat.succeed("binlog", "archive", repo, source);
            Lifeboat.command(
                            "restore",
                            repo,
                            "one",
                            "--datadir",
                            datadir,
                            "--verify",
                            "--until=end",
                            "--server-bin",
                            Product.MYSQL.bin())
                    .under(limited)
                    .succeed();
            try (DatabaseServer copy = DatabaseServer.open(Product.MYSQL, datadir)) {
                assertThat(copy.fingerprint("bank")).isEqualTo(source.fingerprint("bank"));
                List<String> queries = IntStream.range(0, 5000)
                        .mapToObj("SELECT id FROM shop.t%d;"::formatted)
                        .toList();
                assertThat(copy.client("mysql", "-N")
                                .stdin(String.join("\n", queries).getBytes(UTF_8))
                                .succeed()
                                .stdout()
                                .lines())
                        .containsExactlyElementsOf(IntStream.range(0, 5000)
                                .mapToObj(Integer::toString)
                                .toList());
            }
        }
    }

    private static DatabaseServer startDonor(Product product, String... options) {
        DatabaseServer server = DatabaseServer.start(
                product, Stream.concat(Stream.of(GTIDS), Stream.of(options)).toArray(String[]::new));
        server.execute(INSTALL);
        if (product == Product.MYSQL_9) {
            server.execute("INSTALL COMPONENT 'file://component_classic_hashing'"); // For the fingerprint's MD5().
        }
        Bank.create(server);
        return server;
    }

    private static List<String> fingerprint(Database server) {
        return server.fingerprint("bank", "shop%").stream()
                .map(line -> line.replaceFirst("`far`\tdef=\\w+", "`far`"))
                .toList();
    }

    private static Running heldAt(StageProxy link, Repo repo) {
        return Lifeboat.command("backup", repo, link, "--physical", "--name=one")
                .start()
                .until(link::isReached);
    }

    private static String refusal(Repo repo, Command.Target server, String... options) {
        return Lifeboat.run("backup", repo, server, "--physical", List.of(options))
                .expectExit(5)
                .stderr();
    }

    private static void assertDdlRuns() {
        donor.execute("SET lock_wait_timeout = 1", "CREATE TABLE bank.probe (id INT)", "DROP TABLE bank.probe");
    }

    private static void assertNoManifest(Repo repo) {
        assertThat(repo.path().resolve("one")).exists();
        assertThat(repo.path().resolve("one.manifest.json")).doesNotExist();
    }
}
