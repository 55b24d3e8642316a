package dev.lifeboat.it.physical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.operations.Verify;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.xbstream.Frame;
import dev.lifeboat.core.xbstream.FrameReader;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real mariabackup against a real server. */
class PhysicalIT {
    private static final String PASSWORD = "p \"w\\#'$x";

    private static DatabaseServer server;

    private final Path folder = Scratch.folder();

    @BeforeAll
    static void start() {
        server = DatabaseServer.start(
                Product.MARIADB, "--log-bin=binlog", "--aria-log-file-size=8M", "--innodb-log-file-size=16M");
        server.execute(
                "CREATE DATABASE shop",
                "USE shop",
                "CREATE TABLE orders (id INT PRIMARY KEY, note VARCHAR(200)) SELECT seq id, SHA2(seq, 512) note FROM seq_1_to_5000",
                "CREATE TABLE accounts (id INT PRIMARY KEY, balance INT) SELECT seq id, 0 balance FROM seq_1_to_2",
                "CREATE USER keeper@localhost IDENTIFIED BY 'p \"w\\\\#''$x'",
                "GRANT RELOAD, PROCESS, LOCK TABLES, BINLOG MONITOR ON *.* TO keeper@localhost");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void removeFiles() {
        Scratch.delete(folder);
    }

    @Test
    void aPipedStreamWithAriaDdlComesBackThroughEitherExtractor() throws Exception {
        Repo repo = Servers.minio().newRepo();
        server.execute("USE shop", "CREATE TABLE gate (passed INT) ENGINE=MyISAM");
        for (String table : List.of("renamed", "dropped", "altered", "grown")) {
            server.execute(
                    "USE shop",
                    "CREATE TABLE " + table + " (note TEXT) ENGINE=Aria TRANSACTIONAL=1 SELECT 'first' note");
        }
        Command pipe = shell("mariabackup \"$@\" --backup --stream=xbstream | tee stream | lifeboat put b", repo)
                .with(server);
        whileHeld(
                pipe,
                "USE shop",
                "RENAME TABLE renamed TO renamed_again",
                "DROP TABLE dropped",
                "ALTER TABLE altered ADD more INT DEFAULT 7",
                "INSERT INTO grown SELECT REPEAT(SHA2(seq, 512), 100) FROM seq_1_to_1000");

        List<Frame> frames = new ArrayList<>();
        byte[] stream = Files.readAllBytes(folder.resolve("stream"));
        new FrameReader(frames::add).feed(ByteBuffer.wrap(stream));
        assertThat(frames).extracting(Frame::type).contains(Frame.Type.RENAME, Frame.Type.DELETE, Frame.Type.SEEK);
        assertThat(frames).anyMatch(Frame::rewrite);

        shell("""
                mkdir theirs
                lifeboat get b | mbstream -x -C theirs
                lifeboat get b --extract ours
                diff -r theirs ours
                mariabackup --prepare --target-dir=theirs
                """, repo).succeed();
        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, folder.resolve("theirs"))) {
            assertThat(restored.fingerprint("shop")).isNotEmpty().isEqualTo(server.fingerprint("shop"));
        }

        // The cut that mbstream and xbcloud take for success: between frames, with every file closed.
        int beforeLastFile = (int) frames.get(frames.size() - 2).start();
        Result cut = Lifeboat.command("put", repo, "cut")
                .stdin(Arrays.copyOf(stream, beforeLastFile))
                .run();
        assertThat(cut.expectExit(4).stderr()).contains("ends without xtrabackup_info");
        server.execute("DROP TABLE shop.grown");
    }

    @Test
    void anEncryptedChainTakenUnderWritesRestores() throws Exception {
        Repo repo = Repo.folder();
        Path key = folder.resolve("key");
        String recipient = Lifeboat.succeed("keygen", "-o", key).stdout().strip();
        List<Object> backup = List.of(
                "backup",
                repo,
                server.as("keeper", PASSWORD),
                "--series",
                "night",
                "--recipient",
                recipient,
                "--physical");
        assertThat(Lifeboat.run(backup, "--incremental").expectExit(5).stderr()).contains("Take a full backup first");

        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            while (writing.get()) {
                server.execute(
                        "USE shop",
                        "BEGIN",
                        "UPDATE accounts SET balance = balance + 1 WHERE id = 1",
                        "DO SLEEP(0.02)",
                        "UPDATE accounts SET balance = balance - 1 WHERE id = 2",
                        "COMMIT");
            }
        });
        try {
            assertThat(Lifeboat.succeed(backup, "--name", "full", "--verbose").stderr())
                    .doesNotContain("#'$x");
            server.execute(
                    "UPDATE shop.orders SET note = 'one' WHERE id % 7 = 0", "CREATE TABLE shop.young SELECT 1 id");
            Lifeboat.succeed(backup, "--name", "first", "--incremental");
        } finally {
            writing.set(false);
            writer.join();
        }
        server.execute("DELETE FROM shop.orders WHERE id % 5 = 0", "RENAME TABLE shop.young TO shop.older");
        JsonNode second = Lifeboat.succeed(backup, "--name", "second", "--incremental", "--json")
                .json();
        assertThat(second.get("parent").asText()).isEqualTo("first");
        assertThat(Lifeboat.run("delete", repo, "first").expectExit(5).stderr()).contains("would orphan second");

        Path datadir = folder.resolve("data");
        Lifeboat.run("restore", repo, "latest", "--datadir", datadir).expectExit(5);
        assertThat(datadir).doesNotExist();
        JsonNode result = Lifeboat.succeed("restore", repo, "latest", "--datadir", datadir, "--identity", key, "--json")
                .json();
        assertThat(result.get("chain")).extracting(JsonNode::asText).containsExactly("full", "first", "second");
        assertThat(result.at("/binlog/gtids").asText()).isEqualTo(server.value("SELECT @@gtid_binlog_pos"));
        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(restored.fingerprint("shop")).isEqualTo(server.fingerprint("shop"));
            assertThat(Lifeboat.run("backup", repo, restored, "--series", "night", "--incremental", "--no-encrypt")
                            .expectExit(5)
                            .stderr())
                    .contains("another server");
        }

        RepositorySettings settings = Core.settings(repo).withIdentities(Identity.read(key));
        assertThatThrownBy(() -> restore(settings, "first", datadir)).hasMessageContaining("is not empty");
        try (DatabaseServer midway =
                DatabaseServer.open(Product.MARIADB, restore(settings, "first", folder.resolve("midway")))) {
            assertThat(midway.rows("SELECT SUM(balance), MAX(balance) > 0 FROM shop.accounts"))
                    .containsExactly(List.of("0", "1"));
        }

        Files.delete(repo.path().resolve("full/stream/00000001.zst.age"));
        assertThatThrownBy(() -> restore(settings, "second", folder.resolve("none")))
                .hasMessageContaining("full/stream/00000001.zst.age is missing");
        assertThat(folder.resolve("none")).doesNotExist();
        Result instead = Lifeboat.succeed(backup, "--incremental", "--json");
        assertThat(instead.stderr()).contains("full backup instead", "is missing");
        assertThat(instead.json().get("incremental").asBoolean()).isFalse();
    }

    @Test
    void aFailedProgramLeavesNoBackup() {
        Repo repo = Repo.folder();
        Result failed = Lifeboat.run(
                "backup",
                repo,
                server,
                "--physical",
                "--name",
                "b",
                "--backup-option=--no-such-option",
                "--backup-option=--compress");
        assertThat(failed.expectExit(1).stderr()).contains("no-such-option");
        assertThat(repo.path().resolve("b.manifest.json")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--databases=mysql", "--databases-exclude=shop", "--tables-exclude=^shop[.]orders"})
    void anOptionThatLeavesTablesOutIsNamed(String option) {
        Result partial = Lifeboat.run("backup", Repo.folder(), server, "--physical", "--backup-option=" + option);
        assertThat(partial.expectExit(3).stderr()).contains("only some tables");
    }

    @Test
    void anotherServersFilesAreNotTakenForThisOnes() throws IOException {
        Repo repo = Repo.folder();
        try (DatabaseServer local = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=16M");
                DatabaseServer remote = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=16M")) {
            // Writes and a checkpoint, so that the files here are well ahead of the server that is asked.
            local.execute(
                    "CREATE DATABASE busy",
                    "CREATE TABLE busy.t AS SELECT seq FROM busy.seq_1_to_20000",
                    "SET GLOBAL innodb_log_checkpoint_now = 1");
            // As on two hosts, the path that the one server names leads to the other's files.
            Files.move(remote.datadir(), remote.datadir().resolveSibling("moved"));
            Files.createSymbolicLink(remote.datadir(), local.datadir());
            Result mixed = Lifeboat.run("backup", repo, remote, "--physical", "--name", "b");
            Files.delete(remote.datadir());
            assertThat(mixed.expectExit(5).stderr()).contains("another server's");
        }
        assertThat(repo.path().resolve("b.manifest.json")).doesNotExist();
    }

    @Test
    void aChainInXbcloudsLayoutIsListedVerifiedAndRestored() throws IOException {
        Repo repo = Repo.folder();
        XbcloudLayout.write(
                mariabackup("--extra-lsndir=" + folder.resolve("lsn")),
                repo.path().resolve("2026-01-01T00:00:00"));
        server.execute("UPDATE shop.orders SET note = 'xbcloud' WHERE id < 100");
        XbcloudLayout.write(
                mariabackup("--incremental-basedir=" + folder.resolve("lsn")),
                repo.path().resolve("inc"));
        RepositorySettings settings = Core.settings(repo);

        assertThat(Lifeboat.succeed("list", repo, "--json").json().findValuesAsText("state"))
                .containsExactly("complete", "complete");
        assertThat(Verify.run(new Verify.Options(settings, "inc", Optional.empty()), Job.silent())
                        .damage())
                .isEmpty();
        try (DatabaseServer restored =
                DatabaseServer.open(Product.MARIADB, restore(settings, "latest", folder.resolve("data")))) {
            assertThat(restored.fingerprint("shop")).isEqualTo(server.fingerprint("shop"));
        }

        Files.delete(repo.path().resolve("inc/xtrabackup_info.00000000000000000001"));
        assertThat(Lifeboat.run("verify", repo, "inc").expectExit(4).stdout())
                .contains("xtrabackup_info.00000000000000000001");
        Lifeboat.run("get", repo, "inc").expectExit(4);
    }

    @Test
    void encryptedTablespacesNeedTheirKeyFileFirst() throws IOException {
        Path keys = Files.writeString(folder.resolve("keys"), "1;" + "ab".repeat(32) + "\n");
        String[] options = {
            "--plugin-load-add=file_key_management", "--file-key-management-filename=" + keys, "--innodb-page-size=16K"
        };
        Repo repo = Repo.folder();
        try (DatabaseServer source = DatabaseServer.start(Product.MARIADB, options)) {
            source.execute("CREATE DATABASE vault", "CREATE TABLE vault.t (id INT) ENCRYPTED=YES SELECT 42 id");
            Lifeboat.succeed("backup", repo, source, "--physical");
        }
        RepositorySettings settings = Core.settings(repo);
        Path away = Files.move(keys, folder.resolve("away"));
        assertThatThrownBy(() -> restore(settings, "latest", folder.resolve("data")))
                .hasMessageContaining(keys + " cannot be read");
        Files.move(away, keys);
        try (DatabaseServer restored =
                DatabaseServer.open(Product.MARIADB, restore(settings, "latest", folder.resolve("data")), options)) {
            assertThat(restored.number("SELECT id FROM vault.t")).isEqualTo(42);
        }
    }

    @Test
    void filesThatTheSourceKeepsElsewhereLandInTheDataDirectory() throws IOException {
        Repo repo = Repo.folder();
        Path live = folder.resolve("elsewhere/far/t.ibd");
        try (DatabaseServer source = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=16M")) {
            source.execute(
                    "CREATE DATABASE far",
                    "CREATE TABLE far.t (id INT) DATA DIRECTORY='%s' SELECT 1 id"
                            .formatted(folder.resolve("elsewhere")));
            Lifeboat.succeed("backup", repo, source, "--physical");
            source.execute("INSERT INTO far.t VALUES (2)");
            Lifeboat.succeed("backup", repo, source, "--incremental");
            source.execute("INSERT INTO far.t VALUES (3)");
            source.stop();
        }
        byte[] before = Files.readAllBytes(live);

        Path datadir = restore(Core.settings(repo), "latest", folder.resolve("data"));

        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
            restored.execute("INSERT INTO far.t VALUES (4)");
            assertThat(restored.column("SELECT id FROM far.t")).containsExactly("1", "2", "4");
            restored.stop();
        }
        assertThat(Arrays.equals(Files.readAllBytes(live), before))
                .as("the source's file is untouched")
                .isTrue();
    }

    /** Runs statements while a MyISAM write keeps the backup from blocking DDL, by when it has copied the Aria tables. */
    private static void whileHeld(Command backup, String... statements) throws SQLException {
        try (Connection holder = server.connect();
                Statement gate = holder.createStatement()) {
            gate.execute("DO GET_LOCK('gate', 0)");
            CompletableFuture<Void> write = CompletableFuture.runAsync(
                    () -> server.execute("INSERT INTO shop.gate SELECT GET_LOCK('gate', 300)"));
            Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> someoneIs("User lock"));
            try (Running running = backup.start().until(() -> someoneIs("Waiting for backup lock"))) {
                server.execute(statements);
                gate.execute("DO RELEASE_LOCK('gate')");
                write.join();
                running.await().expectExit(0);
            }
        }
    }

    private static boolean someoneIs(String state) {
        return server.column("SELECT state FROM information_schema.processlist").contains(state);
    }

    private Command shell(String script, Repo repo) {
        return Command.shell(script).in(folder).env(repo.environment()).env("LIFEBOAT_REPO", repo.location());
    }

    private static byte[] mariabackup(String option) {
        return Command.of(Tools.program("mariabackup"), server, "--backup", "--stream=xbstream", option)
                .succeed()
                .stdoutBytes();
    }

    private static Path restore(RepositorySettings settings, String name, Path datadir) {
        Core.restore(
                settings,
                name,
                new Restore.IntoDatadir(datadir),
                RestoreOptions.builder().build(),
                () -> {},
                Job.silent());
        return datadir;
    }
}
