package dev.lifeboat.it.nightly;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The program as cron and an operator's terminal meet it. */
class CronIT {
    private static final String PASSWORD = "pa ss'$word";
    private static final String IN_A_TERMINAL =
            "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    private static final Database SERVER = Servers.mariadb();

    private final Path folder = Scratch.folder();
    private final Path metrics = folder.resolve("lifeboat.prom");
    private final Repo repo = Repo.folder();

    @BeforeAll
    static void createData() {
        SERVER.execute(
                "CREATE DATABASE cron_shop",
                "CREATE TABLE cron_shop.orders (id INT PRIMARY KEY, note CHAR(32))",
                "INSERT INTO cron_shop.orders SELECT seq, MD5(seq) FROM cron_shop.seq_1_to_20000",
                "CREATE USER cron_user IDENTIFIED BY 'pa ss''$word'",
                "GRANT ALL ON *.* TO cron_user");
    }

    @AfterAll
    static void dropData() {
        SERVER.execute("DROP DATABASE cron_shop", "DROP USER cron_user");
    }

    @Test
    void goodNightIsSilentAndABadOneRaisesTheAlarm() throws IOException {
        try (Hook hook = new Hook()) {
            hook.statuses.add(503);
            Result good = nightly(hook, "backup", "--quiet").succeed();
            assertThat(good.stdout() + good.stderr()).isEmpty();
            assertThat(hook.calls).hasSize(2);
            assertThat(hook.last().get("status").asText()).isEqualTo("success");
            assertThat(hook.last().at("/result/rows").asInt()).isEqualTo(20_000);
            String lastSuccess = metric("last_success_timestamp_seconds", "backup");
            assertThat(Long.parseLong(lastSuccess)).isPositive();
            assertThat(Long.parseLong(metric("last_run_stored_bytes", "backup")))
                    .isPositive();

            Result bad =
                    nightly(hook, "backup", "--verbose", "-pwrong-password").run();
            assertThat(bad.exitCode()).isNotZero();
            assertThat(hook.last().get("status").asText()).isEqualTo("failure");
            assertThat(hook.last().get("exitCode").asInt()).isEqualTo(bad.exitCode());
            assertThat(bad.stderr() + hook.last())
                    .contains("cron_user")
                    .doesNotContain("wrong-password", "secret-token");

            hook.statuses.add(404);
            Result check = nightly(hook, "check", "--quiet", "--series", "odd \"\\ series")
                    .run()
                    .expectExit(4);
            assertThat(check.stderr())
                    .contains("no complete backup", "Warning: Could not call the webhook", "404")
                    .doesNotContain("secret-token");
            nightly(hook, "check", "--quiet").succeed();

            assertThat(metric("last_run_success", "check")).isEqualTo("1");
            assertThat(metric("last_run_success", "backup")).isEqualTo("0");
            assertThat(metric("last_success_timestamp_seconds", "backup")).isEqualTo(lastSuccess);
            Command.of(Tools.program("promtool"), "check", "metrics")
                    .stdin(metrics)
                    .succeed();
        }
    }

    @Test
    void overlappingRunIsRefusedAndNoLockOutlivesItsHolder() throws IOException {
        try (Hook hook = new Hook()) {
            try (Running first = slowBackup(hook, "killed")) {
                assertThat(nightly(hook, "backup").run().expectExit(5).stderr()).contains("killed", "still running");
                first.signal("KILL").await();
            }
            for (Map.Entry<String, Integer> signal :
                    Map.of("TERM", 143, "INT", 130).entrySet()) {
                try (Running next = slowBackup(hook, signal.getKey())) {
                    assertThat(next.signal(signal.getKey())
                                    .await()
                                    .expectExit(signal.getValue())
                                    .stderr())
                            .contains("Interrupted");
                    assertThat(hook.last().get("exitCode").asInt()).isEqualTo(signal.getValue());
                }
            }
            JsonNode pruned = nightly(hook, "prune", "--json").succeed().json();
            assertThat(pruned.get("backups"))
                    .hasSize(3)
                    .allMatch(backup -> backup.at("/reasons/0").asText().equals("abandoned"));
            try (Stream<Path> left = Files.walk(repo.path())) {
                assertThat(left.filter(Files::isRegularFile)).isEmpty();
            }
        }
    }

    @Test
    void terminalAsksForThePasswordAndDrawsABarWhileOutputIsPiped() throws IOException {
        Path screen = folder.resolve("screen");
        Path result = folder.resolve("result.json");
        Command backup = Lifeboat.command(
                        "backup", repo, "-h", Loopback.HOST, "-P", SERVER.port(), "-u", "cron_user", "-p")
                .with("--database", "cron_shop", "--limit-rate", "300K", "--json")
                .under("python3", "-c", IN_A_TERMINAL, "sh", "-c", "\"$@\" > \"$0\" < /dev/null", result);
        try (Running running = backup.stdout(screen).pipeStdin().start()) {
            running.until(() -> screen.toFile().length() > 0);
            running.stdin().write((PASSWORD + "\n").getBytes(UTF_8));
            running.stdin().flush();
            running.await().expectExit(0);
        }
        assertThat(Files.readString(screen))
                .startsWith("Enter password: ")
                .contains("\r\033[K", "%")
                .doesNotContain(PASSWORD);
        assertThat(new ObjectMapper().readTree(result.toFile()).get("rows").asInt())
                .isEqualTo(20_000);
    }

    @Test
    void quickCommandsLoadNothingHeavy() throws IOException {
        assertThat(classesLoadedBy("--version"))
                .contains("dev.lifeboat.cli.Main")
                .doesNotContain("picocli", "amazon", "com.azure", "com.google", "javafx");
        assertThat(classesLoadedBy("--help"))
                .contains("picocli")
                .doesNotContain("amazon", "com.azure", "com.google", "javafx");
        assertThat(classesLoadedBy("list", "-r", folder))
                .contains("Repository")
                .doesNotContain("amazon", "com.azure", "com.google", "javafx", "tomlj");
    }

    private String classesLoadedBy(Object... words) throws IOException {
        Path log = Scratch.folder().resolve("classes");
        Lifeboat.command(words).javaOptions("-Xlog:class+load:file=" + log).succeed();
        // Leave out where each came from: that is a path, and may hold any word.
        return Files.readString(log).replaceAll(" source: .*", "");
    }

    private Running slowBackup(Hook hook, String name) throws IOException {
        return nightly(hook, "backup", "--name", name, "--limit-rate", "1K")
                .start()
                .until(() -> Files.exists(repo.path().resolve(name + "/started.json")));
    }

    private Command nightly(Hook hook, Object... words) throws IOException {
        Path config = folder.resolve("lifeboat.toml");
        if (Files.notExists(config)) {
            Files.writeString(folder.resolve("password"), PASSWORD + "\n");
            Files.writeString(config, """
                    [servers.main]
                    host = "%s"
                    port = %d
                    user = "cron_user"
                    password-file = "password"

                    [repositories.nearby]
                    location = "%s"

                    [profiles.nightly]
                    server = "main"
                    repository = "nearby"
                    databases = ["cron_shop"]
                    keep-daily = 7
                    max-age = "26h"
                    metrics-file = "lifeboat.prom"
                    webhook-env = "HOOK"
                    """.formatted(Loopback.HOST, SERVER.port(), repo));
        }
        return Lifeboat.command(words)
                .with("--profile", "nightly")
                .env("LIFEBOAT_CONFIG", config)
                .env("HOOK", hook.url());
    }

    private String metric(String name, String command) throws IOException {
        String sample = "lifeboat_%s{command=\"%s\",profile=\"nightly\",series=\"\"} ".formatted(name, command);
        return Files.readAllLines(metrics).stream()
                .filter(line -> line.startsWith(sample))
                .findFirst()
                .orElseThrow()
                .substring(sample.length());
    }
}
