package dev.lifeboat.it.nightly;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One profile for several hosts, the commands around a backup, and the view of it all. */
class FleetIT {
    private final Path folder = Scratch.folder();
    private final Path fleet = folder.resolve("fleet");
    private final Path config = folder.resolve("lifeboat.toml");
    private final Database server = Servers.mariadb();

    @BeforeEach
    void create() {
        server.execute("CREATE DATABASE shard", "CREATE TABLE shard.t AS SELECT 1 AS n");
    }

    @AfterEach
    void drop() {
        server.dropSchemas("shard");
    }

    @Test
    void statusShowsEveryHostAlsoOneThatNeverRanOrIsOutOfReach() throws IOException {
        configure("hosts = ['127.0.0.1:%1$d', 'localhost:%1$d', '127.0.0.1:1']".formatted(server.port())
                + """

                [repositories.gone]
                location = "s3://gone"
                s3-endpoint = "%s"
                s3-region = "us-east-1"
                s3-access-key = "key"
                s3-secret-key-command = "echo secret"

                [profiles.lost]
                repository = "gone"
                """.formatted(Loopback.url(Loopback.freePort())));
        assertThat(lifeboat("backup", "--profile", "shards").expectExit(2).stderr())
                .contains("serves 3 hosts");
        lifeboat("backup", "--profile", "shards/0").expectExit(0);
        lifeboat("backup", "--profile", "shards/localhost:" + server.port()).expectExit(0);

        Path metrics = folder.resolve("status.prom");
        JsonNode lines = lifeboat("status", "--all-profiles", "--json", "--metrics-file", metrics)
                .expectExit(4)
                .json();
        assertThat(lines.valueStream().map(line -> line.get("profile").asText() + " " + line.get("healthy")))
                .containsExactlyInAnyOrder(
                        "shards/127.0.0.1:1 false",
                        "shards/127.0.0.1:%d true".formatted(server.port()),
                        "shards/localhost:%d true".formatted(server.port()),
                        "lost false");
        assertThat(lines.toString()).contains("There is no complete backup.", "Cannot list s3://gone");
        assertThat(Files.readAllLines(metrics))
                .filteredOn(line -> line.startsWith("lifeboat_status_healthy"))
                .hasSize(4)
                .filteredOn(line -> line.endsWith(" 1"))
                .hasSize(2);

        assertThat(Lifeboat.succeed("status", "-r", folder, "--max-age", "1h")
                        .stdout()
                        .lines())
                .hasSize(3)
                .last()
                .asString()
                .startsWith("ok")
                .contains("localhost_" + server.port(), "shards");
        assertThat(Lifeboat.run("status", "-r", folder, "--max-age", "1ms")
                        .expectExit(4)
                        .stdout())
                .contains("FAILED", "the limit is");
        assertThat(Lifeboat.succeed("list", "-r", folder).stdout())
                .contains(fleet + "/localhost_" + server.port())
                .doesNotContain("No backups");
        Lifeboat.run("status", "-r", Scratch.folder()).expectExit(4);
    }

    @Test
    void commandsRunAroundABackupAndOnlyFailuresCallTheWebhook() throws IOException {
        try (Hook hook = new Hook()) {
            configure("""
                    webhook = "%s"
                    webhook-on = "failure"
                    before = "echo before"
                    after = 'echo "after $LIFEBOAT_BACKUP_STATUS $LIFEBOAT_BACKUP_EXIT_CODE $LIFEBOAT_BACKUP_NAME$LIFEBOAT_BACKUP_ERROR"'
                    """.formatted(hook.url()));
            List<Object> backup = List.of("backup", "--profile", "shards", server, "--json", "--name");
            Result good = lifeboat(backup, "good").expectExit(0);
            assertThat(good.stderr()).containsSubsequence("before", "Saving rows", "after success 0 good");
            assertThat(good.json().get("name").asText()).isEqualTo("good");
            assertThat(hook.calls).isEmpty();

            assertThat(lifeboat(backup, "never", "--before", "exit 7")
                            .expectExit(1)
                            .stderr())
                    .contains("after failure 1 The --before command exited 7.");
            assertThat(fleet.resolve("never")).doesNotExist();
            assertThat(lifeboat(backup, "stored", "--after", "exit 8")
                            .expectExit(3)
                            .stderr())
                    .contains("exited 8");
            assertThat(fleet.resolve("stored.manifest.json")).exists();
            assertThat(hook.calls)
                    .extracting(call -> call.get("status").asText())
                    .containsExactly("failure", "inexact");
        }
    }

    private void configure(String more) throws IOException {
        Files.writeString(config, """
                [servers.shard]
                user = "root"
                protocol = "tcp"
                no-defaults = true

                [repositories.fleet]
                location = "fleet"

                [profiles.shards]
                server = "shard"
                repository = "fleet"
                databases = "shard"
                """ + more);
    }

    private Result lifeboat(Object... parts) {
        return Lifeboat.command(parts).env("LIFEBOAT_CONFIG", config).run();
    }
}
