package dev.lifeboat.it.repository;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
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
