package dev.lifeboat.it.repository;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Put;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Servers;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class StreamIT {
    private final Repo repo = Repo.folder();

    @Test
    void damageIsExitFourAndNamesTheObject() throws IOException {
        byte[] data = noise(300_000);
        Lifeboat.command("put", repo, "b", "--chunk-size", "64K").stdin(data).succeed();
        Command md5sum = Command.of("md5sum", "-c", "../b.md5").in(repo.path().resolve("b"));
        assertThat(md5sum.succeed().stdout().lines()).hasSize(5);
        Lifeboat.succeed("verify", repo, "b");

        Path flipped = repo.path().resolve("b/stream/00000002.zst");
        byte[] stored = Files.readAllBytes(flipped);
        stored[1000] ^= 1;
        Files.write(flipped, stored);
        md5sum.run().expectExit(1);
        assertThat(Lifeboat.run("get", repo, "b").expectExit(4).stderr()).contains("stream/00000002.zst");

        Files.delete(repo.path().resolve("b/stream/00000004.zst"));
        Result get = Lifeboat.run("get", repo, "b").expectExit(4);
        assertThat(get.stderr()).contains("stream/00000004.zst is missing");
        assertThat(get.stdoutBytes()).isEmpty();
        assertThat(Lifeboat.run("verify", repo, "b").expectExit(4).stdout())
                .contains("00000002.zst does not match", "00000004.zst is missing");
    }

    @Test
    void aCommandsOutputIsKeptOnlyIfItSucceeds() {
        Lifeboat.run("put", repo, "failed", "--", "sh", "-c", "echo half; exit 7")
                .expectExit(1);
        Lifeboat.run("put", repo, "empty").expectExit(4);
        // The shell exits long before its child has written.
        Lifeboat.succeed("put", repo, "late", "--", "sh", "-c", "echo one; (sleep 1; echo \"$0\") &", "--two");

        JsonNode list = Lifeboat.succeed("list", repo, "--json").json();
        assertThat(list.findValuesAsText("state")).containsExactly("incomplete", "incomplete", "complete");
        assertThat(list.get(2).get("unchecked").asBoolean(true)).isFalse();
        assertThat(Instant.parse(list.get(2).get("finished").asText())).isInThePast();
        assertThat(Lifeboat.succeed("get", repo, "latest").stdout()).isEqualTo("one\n--two\n");
    }

    @Test
    void aClosedStandardInputIsNotRead() {
        Result closed = Command.shell("lifeboat put -r \"$REPO\" b <&-")
                .env("REPO", repo.location())
                .run();
        assertThat(closed.expectExit(2).stderr()).contains("Standard input is closed");
        assertThat(repo.path().resolve("b")).doesNotExist();
        Command.shell("lifeboat put -r \"$REPO\" b -- echo data <&- 2>&-")
                .env("REPO", repo.location())
                .succeed();
        assertThat(Lifeboat.succeed("get", repo, "b").stdout()).isEqualTo("data\n");
        Command.shell("lifeboat get -r \"$REPO\" b >&-")
                .env("REPO", repo.location())
                .run()
                .expectExit(1);
    }

    @Test
    void aDumpIsStoredOnlyWithItsFooter() throws IOException {
        Database server = Servers.mariadb();
        try {
            server.execute(
                    "CREATE DATABASE put_dump",
                    "CREATE TABLE put_dump.t SELECT seq, '\\n-- Dump completed\\n' note FROM put_dump.seq_1_to_9000");
            for (String style : List.of("--comments", "--skip-comments", "--compact")) {
                byte[] dump = Command.of(Product.MARIADB.program("mysqldump"), server, style, "put_dump")
                        .succeed()
                        .stdoutBytes();
                byte[] cut = Arrays.copyOf(dump, new String(dump, ISO_8859_1).indexOf("(8000,") + 3);
                put("whole" + style, dump);
                put("packed" + style, gzip(dump));
                assertThatThrownBy(() -> put("cut" + style, cut)).hasMessageContaining("SQL dump that was cut short");
                Lifeboat.command("put", repo, "packed-cut" + style)
                        .stdin(gzip(cut))
                        .run()
                        .expectExit(4);
                assertThat(repo.path().resolve("packed-cut" + style + ".manifest.json"))
                        .doesNotExist();
            }
        } finally {
            server.dropSchemas("put_dump");
        }
        put("typed", "-- notes\nSELECT 1".getBytes(ISO_8859_1));
        byte[] gzipStart = Arrays.copyOf(gzip(new byte[0]), 5);
        put("not-gzip", Arrays.copyOf(gzipStart, 1 << 20));
        assertThatThrownBy(() -> put("cut-gzip", gzipStart)).hasMessageContaining("cut short");
    }

    private void put(String name, byte[] bytes) {
        Put.run(
                new Put.Options(
                        Core.settings(repo), name, Optional.empty(), List.of(), new ByteArrayInputStream(bytes)),
                Job.silent());
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    @Test
    void aKilledBackupIsIncompleteAndLatestPassesOverIt() throws IOException {
        Repo bucket = Servers.gcs().newRepo();
        Lifeboat.command("put", bucket, "good").stdin(noise(100)).succeed();
        try (Running put = Lifeboat.command("put", bucket, "killed", "--chunk-size", "64K")
                .pipeStdin()
                .start()) {
            // More than a pipe holds, so the program has claimed the name and is reading by the time this returns.
            put.stdin().write(noise(1_000_000));
            assertThat(Lifeboat.run("delete", bucket, "killed").expectExit(5).stderr())
                    .contains("still being written");
            put.signal("KILL").await();
        }
        List<String> states = Lifeboat.succeed("list", bucket, "--json").json().findValuesAsText("state");
        // Only Linux lets us know that the writer is dead before its heartbeat goes stale.
        assertThat(states)
                .containsExactly("complete", Files.exists(Path.of("/proc/self/ns/pid")) ? "incomplete" : "running");
        assertThat(Lifeboat.succeed("get", bucket, "latest").stdoutBytes()).isEqualTo(noise(100));
    }

    @Test
    void aSignalStopsTheProducerAndPublishesNothing() {
        try (Running put = Lifeboat.command("put", repo, "b", "--", "sh", "-c", "echo data; echo ready >&2; sleep 600")
                .start()) {
            put.until(() -> put.stderr().contains("ready"));
            List<ProcessHandle> children = put.process().children().toList();
            put.signal("TERM").await().expectExit(143);
            assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
        }
        assertThat(repo.path().resolve("b.manifest.json")).doesNotExist();
        Lifeboat.succeed("delete", repo, "b");
        assertThat(repo.path()).isEmptyDirectory();
    }

    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }
}
