package dev.lifeboat.it.nightly;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class DrillIT {
    private static final String[] SHOP = {
        "CREATE DATABASE drill_shop",
        "CREATE TABLE drill_shop.orders (id INT PRIMARY KEY, customer VARCHAR(20), KEY (customer))",
        "INSERT INTO drill_shop.orders VALUES (1, 'alice'), (2, 'bob'), (3, 'carol')",
        "CREATE DEFINER = 'absent'@'%' SQL SECURITY INVOKER VIEW drill_shop.recent AS SELECT * FROM drill_shop.orders WHERE id > 1"
    };

    private final Repo repo = Repo.folder();
    private final Path work = Scratch.folder();

    @Test
    void logicalBackupIsProvenUntilItsRowsAreAltered() throws Exception {
        Database server = Servers.mysql();
        try {
            server.execute(SHOP);
            Lifeboat.succeed("backup", repo, server, "--database", "drill_shop", "--name", "monday");
        } finally {
            server.dropSchemas("drill_shop");
        }

        JsonNode passed = drill(
                        Product.MYSQL,
                        "--json",
                        "--assert",
                        "SELECT COUNT(*) = 2 FROM drill_shop.recent",
                        "--assert",
                        "SELECT @@skip_replica_start AND @@event_scheduler = 'OFF'")
                .expectExit(0)
                .json();
        assertThat(passed.get("rows").asInt()).isEqualTo(3);
        assertThat(passed.get("tables").asInt()).isEqualTo(1);
        assertThat(passed.get("recoveryTime").asDouble()).isPositive();
        assertThat(Lifeboat.succeed("list", repo, "--json")
                        .json()
                        .at("/0/lastProven")
                        .isTextual())
                .isTrue();

        forge("monday", "tables/000001/000001.tsv.zst", rows -> rows.replace("bob", "eve"));
        Lifeboat.succeed("verify", repo, "monday");
        assertThat(drill(Product.MYSQL).expectExit(4).stderr()).contains("drill_shop.orders");
        assertThat(Lifeboat.succeed("list", repo, "--json")
                        .json()
                        .at("/0/lastProven")
                        .isTextual())
                .isFalse();
        assertThat(Lifeboat.run("check", repo, "--max-drill-age", "1d")
                        .expectExit(4)
                        .stderr())
                .contains("The last drill, of monday, failed.");
    }

    @Test
    void physicalDrillChecksEveryTableAndRunsNoEventsOrReplication() throws IOException {
        Path masterInfo = Scratch.folder().resolve("master.info");
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=8M")) {
            server.execute(SHOP);
            server.execute(
                    "CREATE TABLE drill_shop.legacy (id INT PRIMARY KEY, note CHAR(8), KEY (note)) ENGINE = MyISAM",
                    "INSERT INTO drill_shop.legacy VALUES (1, 'original')",
                    "FLUSH TABLES",
                    "CREATE EVENT drill_shop.purge_all ON SCHEDULE EVERY 1 SECOND DO DELETE FROM drill_shop.orders");
            // The index now disagrees with the row, and every checksum of the backup will be right.
            Path rows = server.datadir().resolve("drill_shop/legacy.MYD");
            Files.writeString(rows, Files.readString(rows, ISO_8859_1).replace("original", "tampered"), ISO_8859_1);
            Lifeboat.succeed("backup", repo, server, "--physical");
            // MariaDB's backup program leaves this file out, whereas MySQL keeps the same settings in a table.
            server.execute(
                    "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d".formatted(Loopback.HOST, server.port()));
            Files.copy(server.datadir().resolve("master.info"), masterInfo);
        }

        JsonNode failed = drill(
                        Product.MARIADB,
                        "--json",
                        "--server-option=--master-info-file=" + masterInfo,
                        "--assert",
                        "SHOW SLAVE STATUS",
                        "--assert",
                        "SELECT COUNT(*) = 3 FROM drill_shop.orders",
                        "--assert",
                        "SELECT @@event_scheduler = 'OFF' AND @@skip_networking",
                        "--assert",
                        "SELECT id < 3 FROM drill_shop.orders",
                        "--assert",
                        "SELECT MAX(id) FROM drill_shop.orders WHERE id > 9",
                        "--assert",
                        "SELECT 1 FROM drill_shop.orders WHERE id > 9",
                        "--assert",
                        "SELECT 1 FROM drill_shop.absent")
                .expectExit(4)
                .json();
        assertThat(failed.get("faults")).singleElement().asString().contains("drill_shop.legacy");
        assertThat(failed.get("assertions").findValuesAsText("problem"))
                // A replica that is set up gives a row, and its first column is empty only while it is not running.
                .startsWith("it gave ''", "null", "null", "it gave '0'", "it gave NULL", "it gave no row")
                .last()
                .asString()
                .contains("doesn't exist");
        assertThat(failed.get("recorded").asBoolean()).isFalse();
        assertThat(repo.path().resolve("_events").resolve(failed.get("name").asText()))
                .isDirectoryContaining("glob:**/disproven_*");
    }

    @Test
    void onlyAFaultOfTheBackupIsRecordedAgainstIt() throws IOException {
        Path folder = Scratch.folder();
        Path keys = Files.writeString(folder.resolve("keys"), "1;" + "ab".repeat(32) + "\n");
        try (DatabaseServer server = DatabaseServer.start(
                Product.MARIADB,
                "--innodb-log-file-size=8M",
                "--plugin-load-add=file_key_management",
                "--file-key-management-filename=" + keys)) {
            server.execute(
                    "CREATE DATABASE vault",
                    "CREATE TABLE vault.t (id INT) ENCRYPTED=YES SELECT 42 id",
                    "SET GLOBAL innodb_log_checkpoint_now = ON");
            Lifeboat.succeed("backup", repo, server, "--physical", "--name", "monday");
        }
        drill(Product.MARIADB, "--assert", "SELECT id = 42 FROM vault.t").expectExit(0);

        drill(Product.MARIADB, "--server-option=--no-such-option").expectExit(1);
        drill(Product.MARIADB, "--prepare-option=--no-such-option").expectExit(1);
        drill(Product.MARIADB, "--assert", "SELEKT 1").expectExit(4);
        assertThat(drill(Product.MARIADB, "--server-option=--skip-file-key-management")
                        .expectExit(1)
                        .stderr())
                .contains("not the backup's");
        // No file may grow past 4 MiB, as on a disk that fills up.
        Command.shell("trap '' XFSZ; ulimit -f 4096; lifeboat drill \"$@\"")
                .with(repo, "--work-dir", work)
                .run()
                .expectExit(1);
        Files.writeString(keys, "1;" + "cd".repeat(32) + "\n");
        drill(Product.MARIADB).expectExit(1);
        assertThat(repo.path().resolve("_events/monday")).isDirectoryNotContaining("glob:**/disproven_*");
    }

    @Test
    void aCorruptPageIsRecordedAgainstTheBackup() throws IOException {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=8M")) {
            server.execute(SHOP);
            server.execute("SET GLOBAL innodb_log_checkpoint_now = ON");
            Command.shell("""
                    mariabackup "$@" --backup --target-dir=files
                    cd files
                    printf damage | dd of=drill_shop/orders.ibd bs=1 seek=50000 conv=notrunc
                    mbstream -c $(find * -type f) | lifeboat put monday
                    """)
                    .with(server)
                    .in(Scratch.folder())
                    .env("LIFEBOAT_REPO", repo.location())
                    .succeed();
        }

        drill(Product.MARIADB).expectExit(4);

        assertThat(repo.path().resolve("_events/monday")).isDirectoryContaining("glob:**/disproven_*");
    }

    @Test
    void aDryRunIntoADataDirectoryMakesTheChecksOfTheRun() throws IOException {
        Database server = Servers.mariadb();
        try {
            server.execute(SHOP);
            Lifeboat.succeed("backup", repo, server, "--database", "drill_shop", "--name", "monday");
        } finally {
            server.dropSchemas("drill_shop");
        }
        List<Object> dryRun = List.of("restore", repo, "monday", "--dry-run", "--datadir");

        Path file = Files.createFile(work.resolve("file"));
        assertThat(Lifeboat.run(dryRun, file.resolve("data")).expectExit(5).stderr())
                .contains("is not a folder");
        Files.delete(repo.path().resolve("monday/tables/000001/000001.tsv.zst"));
        assertThat(Lifeboat.run(dryRun, work.resolve("data")).expectExit(4).stderr())
                .contains("is missing");
    }

    @Test
    void whatTheBackupSkippedDoesNotExcuseLosingSomethingElse() throws IOException {
        Database server = Servers.mariadb();
        try {
            server.execute(
                    "CREATE DATABASE drill_late",
                    "SET timestamp = 1000000000",
                    "CREATE EVENT drill_late.once ON SCHEDULE AT '2002-01-01 00:00:00' DISABLE DO DO 0");
            Lifeboat.succeed("backup", repo, server, "--database", "drill_late", "--name", "monday");
        } finally {
            server.dropSchemas("drill_late");
        }
        editManifest("monday", manifest -> manifest.put("skipped", 1));

        Result result = drill(Product.MARIADB, "--json").expectExit(3);
        assertThat(result.stderr()).contains("drill_late.once");
        assertThat(result.json().get("recorded").asBoolean()).isFalse();
    }

    @Test
    void interruptedDrillLeavesNoServerAndNoFiles() {
        Database server = Servers.mariadb();
        try {
            server.execute(SHOP);
            Lifeboat.succeed("backup", repo, server, "--database", "drill_shop");
        } finally {
            server.dropSchemas("drill_shop");
        }
        try (Running drill = Lifeboat.command("drill", repo, "--work-dir", work, "--assert", "SELECT SLEEP(600)")
                .start()) {
            drill.until(() -> drill.stderr().contains("Running assertions"));
            List<ProcessHandle> children = drill.process().descendants().toList();
            drill.signal("TERM").await().expectExit(143);
            assertThat(children)
                    .isNotEmpty()
                    .noneMatch(child -> child.info().command().isPresent());
        }
        assertThat(work).isEmptyDirectory();
    }

    private Result drill(Product product, Object... words) {
        Result result = Lifeboat.command("drill", repo, "latest", "--server-bin", product.bin(), "--work-dir", work)
                .with(words)
                .run();
        assertThat(work).isEmptyDirectory();
        return result;
    }

    /** Alters an object, and rewrites every checksum of a file to match. */
    private void forge(String name, String path, UnaryOperator<String> change)
            throws IOException, NoSuchAlgorithmException {
        Path object = repo.path().resolve(name).resolve(path);
        byte[] before = Files.readAllBytes(object);
        byte[] after;
        try (InputStream text = new ZstdInputStream(Files.newInputStream(object))) {
            after = Zstd.compress(
                    change.apply(new String(text.readAllBytes(), ISO_8859_1)).getBytes(ISO_8859_1));
        }
        Files.write(object, after);

        Path sidecar = repo.path().resolve(name + ".md5");
        Files.writeString(sidecar, Files.readString(sidecar).replace(digest("MD5", before), digest("MD5", after)));
        String sidecarSha256 = digest("SHA-256", Files.readAllBytes(sidecar));
        editManifest(
                name,
                manifest -> manifest.put("sidecarSha256", sidecarSha256)
                        .put("storedBytes", manifest.get("storedBytes").asLong() + after.length - before.length));
    }

    private void editManifest(String name, Consumer<ObjectNode> change) throws IOException {
        Path file = repo.path().resolve(name + ".manifest.json");
        ObjectMapper json = new ObjectMapper();
        ObjectNode manifest = (ObjectNode) json.readTree(file.toFile());
        change.accept(manifest);
        json.writeValue(file.toFile(), manifest);
    }

    private static String digest(String algorithm, byte[] bytes) throws NoSuchAlgorithmException {
        return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(bytes));
    }
}
