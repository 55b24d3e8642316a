package dev.lifeboat.it.repository;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Encrypted backups hide their contents, and come back by the commands of docs/format.md with no help from Lifeboat. */
class EncryptionIT {
    private static DatabaseServer server;
    private static List<String> fingerprint;
    private static Repo repo;
    private static Path ourKey;
    private static Path theirKey;

    @BeforeAll
    static void backUp() {
        repo = Repo.folder();
        ourKey = Scratch.folder().resolve("ours");
        theirKey = ourKey.resolveSibling("theirs");
        String ours = Lifeboat.succeed("keygen", "-o", ourKey).stdout().strip();
        Command.of(Tools.program("age-keygen"), "-o", theirKey).succeed();
        String theirs = Command.of(Tools.program("age-keygen"), "-y", theirKey)
                .succeed()
                .stdout()
                .strip();
        server = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=16M");
        server.execute(
                "CREATE DATABASE hidden_schema",
                "USE hidden_schema",
                "CREATE TABLE hidden_table (id INT PRIMARY KEY, hidden_column TEXT)",
                "INSERT INTO hidden_table SELECT seq, 'hidden_value' FROM seq_1_to_9000",
                "CREATE VIEW hidden_view AS SELECT id FROM hidden_table");
        fingerprint = server.fingerprint("hidden%");
        List<Object> backup = List.of("backup", repo, server, "--recipient", ours, "--recipient", theirs);
        // Uncompressed, so that nothing but the encryption can hide the words.
        Lifeboat.succeed(backup, "--name", "logical", "--database", "hidden_schema", "--compress", "none");
        Lifeboat.succeed(backup, "--name", "physical", "--physical");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void nothingIsStoredInTheClear() throws IOException {
        try (Stream<Path> tree = Files.walk(repo.path())) {
            List<Path> files = tree.filter(Files::isRegularFile).toList();
            assertThat(files).anyMatch(file -> file.toString().endsWith(".tsv.age"));
            for (Path file : files) {
                String content = new String(Files.readAllBytes(file), US_ASCII);
                assertThat((file + content).contains("hidden")).as("%s", file).isFalse();
                assertThat(content.startsWith("age-encryption.org/v1\n")
                                || file.toString().matches(".*(\\.md5|manifest\\.json|started\\.json|/_events/.*)"))
                        .as("%s", file)
                        .isTrue();
            }
        }
    }

    @Test
    void onlyTheContentsNeedAKey() {
        assertThat(Lifeboat.succeed("verify", repo, "physical").stdout()).contains("not decrypted");
        assertThat(Lifeboat.succeed("verify", repo, "logical", "--identity", ourKey)
                        .stdout())
                .contains("intact")
                .doesNotContain("not decrypted");
        assertThat(Lifeboat.succeed("show", repo, "logical").stdout())
                .contains("encrypted")
                .doesNotContain("hidden");
        JsonNode shown = Lifeboat.succeed("show", repo, "logical", "--identity", theirKey, "--json")
                .json();
        assertThat(shown.at("/tables/0/rows").asLong()).isEqualTo(9000);
        assertThat(shown.at("/objects/0/name").asText()).isEqualTo("hidden_view");

        Path stranger = ourKey.resolveSibling("stranger");
        Command.of(Tools.program("age-keygen"), "-o", stranger).succeed();
        Path folder = ourKey.resolveSibling("extracted");
        Result refused = Lifeboat.run("get", repo, "physical", "--identity", stranger, "--extract", folder);
        assertThat(refused.expectExit(5).stderr()).contains("not one of its recipients");
        assertThat(folder).doesNotExist();
    }

    @Test
    void keygenNeverReplacesAKey() throws IOException {
        String key = Files.readString(ourKey);
        Lifeboat.run("keygen", "-o", ourKey).expectExit(5);
        assertThat(ourKey).hasContent(key);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(ourKey)))
                .isEqualTo("rw-------");
    }

    @Test
    void aPhysicalBackupComesBackByHand() throws IOException {
        Path datadir = Scratch.folder().resolve("data dir");
        byHand("physical", ourKey, 1).env("DATADIR", datadir).succeed();
        try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(restored.fingerprint("hidden%")).isNotEmpty().isEqualTo(fingerprint);
        }
        Scratch.delete(datadir);
    }

    @Test
    void aLogicalBackupComesBackByHand() throws IOException {
        server.dropSchemas("hidden%");
        byHand("logical", theirKey, 2).with(server).succeed();
        assertThat(server.fingerprint("hidden%")).isNotEmpty().isEqualTo(fingerprint);
    }

    /** The manual's first script, which unpacks any backup, and then another. */
    private static Command byHand(String name, Path key, int secondScript) throws IOException {
        String page = Files.readString(Tools.ROOT.resolve("docs/format.md"));
        List<String> scripts = Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(page.substring(page.indexOf("## Without Lifeboat")))
                .results()
                .map(block -> block.group(1))
                .toList();
        return Command.of("sh", "-c", scripts.get(0) + scripts.get(secondScript), "sh")
                .env(Map.of("REPO", repo.location(), "NAME", name, "KEY", key.toString()))
                .env("OUT", Scratch.folder());
    }
}
